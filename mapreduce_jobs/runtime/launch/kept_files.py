# moved
from mapreduce_jobs.runtime.kept_files import kept_table as kept_table
