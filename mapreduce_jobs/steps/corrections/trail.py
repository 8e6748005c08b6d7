# moved
from mapreduce_jobs.steps.correction import CORRECTION as CORRECTION
from mapreduce_jobs.steps.correction import FOLLOWS as FOLLOWS
from mapreduce_jobs.steps.correction import listing_mark as listing_mark
from mapreduce_jobs.steps.correction import value_before as value_before
