# moved
from mapreduce_jobs.summaries.tables import ONLY_WHEN_FILLED as ONLY_WHEN_FILLED
from mapreduce_jobs.summaries.tables import SUMMARY_TABLES as SUMMARY_TABLES
