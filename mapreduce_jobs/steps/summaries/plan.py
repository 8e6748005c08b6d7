# moved
from mapreduce_jobs.summaries.plan import buckets_for as buckets_for
from mapreduce_jobs.summaries.plan import joined as joined
from mapreduce_jobs.summaries.plan import slices as slices
from mapreduce_jobs.summaries.plan import summarise as summarise
