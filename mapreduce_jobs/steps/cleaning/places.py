# moved
from mapreduce_jobs.steps.cleanup import clean_stores as clean_stores
