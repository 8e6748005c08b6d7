# moved
from mapreduce_jobs.stats.intervals import FEWEST_STORES as FEWEST_STORES
