# moved
from mapreduce_jobs.runtime.engine.flow import by_hash as by_hash
from mapreduce_jobs.runtime.engine.flow import by_range as by_range
from mapreduce_jobs.runtime.engine.flow import split as split
