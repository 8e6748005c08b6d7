# moved
from mapreduce_jobs.sectors.nicotine.lexicon import WORD_LISTS as WORD_LISTS
