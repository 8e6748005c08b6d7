# moved
from mapreduce_jobs.steps.correction import EXTRACTED as EXTRACTED
from mapreduce_jobs.steps.correction import SOURCE_COLUMNS as SOURCE_COLUMNS
from mapreduce_jobs.steps.correction import UNIT_PRICES as UNIT_PRICES
