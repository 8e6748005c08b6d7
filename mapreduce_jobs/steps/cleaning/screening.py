# moved
from mapreduce_jobs.steps.rejects import MAX_CHARACTERS as MAX_CHARACTERS
from mapreduce_jobs.steps.rejects import split_duplicates as split_duplicates
from mapreduce_jobs.steps.rejects import split_unusable as split_unusable
