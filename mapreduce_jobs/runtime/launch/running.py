# moved
from mapreduce_jobs.runtime.launcher import Launch as Launch
from mapreduce_jobs.runtime.launcher import all_cores as all_cores
