# moved
from mapreduce_jobs.steps.row_sectors import SECTOR_NAMES as SECTOR_NAMES
from mapreduce_jobs.steps.row_sectors import column_by_sector as column_by_sector
from mapreduce_jobs.steps.row_sectors import rejoined as rejoined
from mapreduce_jobs.steps.row_sectors import sector_names as sector_names
from mapreduce_jobs.steps.row_sectors import split_by_sector as split_by_sector
