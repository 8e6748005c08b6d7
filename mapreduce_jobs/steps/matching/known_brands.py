# moved
from mapreduce_jobs.steps.matching.brands import Brand as Brand
from mapreduce_jobs.steps.matching.brands import words_of as words_of
