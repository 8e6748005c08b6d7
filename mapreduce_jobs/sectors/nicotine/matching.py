"""What makes two nicotine listings the same product."""

from mapreduce_jobs.sectors.common.matching import Matching

MATCHING = Matching()
