# moved
from mapreduce_jobs.sectors.common.words import WordLists as WordLists
