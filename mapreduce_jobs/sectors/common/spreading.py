# moved
from mapreduce_jobs.sectors.common.features import has_blurb as has_blurb
from mapreduce_jobs.sectors.common.features import read_distinct as read_distinct
from mapreduce_jobs.sectors.common.features import spread as spread
