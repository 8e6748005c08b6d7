# moved
from mapreduce_jobs.steps.tables import content_order as content_order
from mapreduce_jobs.steps.tables import finished as finished
