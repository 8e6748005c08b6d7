# moved
from mapreduce_jobs.runtime.engine.wire import Stored as Stored
from mapreduce_jobs.runtime.engine.wire import store as store
