# moved
from mapreduce_jobs.runtime.engine.flow import Plan as Plan
