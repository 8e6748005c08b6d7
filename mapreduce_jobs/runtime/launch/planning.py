# moved
from mapreduce_jobs.runtime.launcher import make_plan as make_plan
