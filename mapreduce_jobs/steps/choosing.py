# moved
from mapreduce_jobs.steps.row_sectors import ELSEWHERE as ELSEWHERE
from mapreduce_jobs.steps.row_sectors import usual_sectors as usual_sectors
from mapreduce_jobs.steps.row_sectors import with_sectors as with_sectors
