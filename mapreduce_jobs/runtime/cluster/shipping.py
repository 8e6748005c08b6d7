# moved
from mapreduce_jobs.runtime.cluster.runner import ShippingRunner as ShippingRunner
from mapreduce_jobs.runtime.cluster.runner import failure as failure
from mapreduce_jobs.runtime.cluster.runner import prepare_cluster as prepare_cluster
from mapreduce_jobs.runtime.cluster.runner import progress as progress
