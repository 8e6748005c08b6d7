# moved
from mapreduce_jobs.steps.cleanup import clean_listings as clean_listings
