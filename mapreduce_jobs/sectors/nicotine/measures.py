"""What the summaries say of nicotine products."""

from mapreduce_jobs.sectors.common.measures import Measures

MEASURES = Measures()
