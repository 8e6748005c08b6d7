# moved
from mapreduce_jobs.summaries.observations import analysis_form as analysis_form
from mapreduce_jobs.summaries.observations import folded as folded
from mapreduce_jobs.summaries.observations import has_real_price as has_real_price
