# moved
from mapreduce_jobs.sectors.cannabis.lexicon import LISTS as LISTS
from mapreduce_jobs.sectors.cannabis.lexicon import WORD_LISTS as WORD_LISTS
