# moved
from mapreduce_jobs.sectors.cannabis.lexicon import CATEGORIES as CATEGORIES
