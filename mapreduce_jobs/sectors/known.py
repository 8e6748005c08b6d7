"""The list of sectors. The steps know of a sector only through it."""

from mapreduce_jobs.sectors.cannabis.sector import CANNABIS
from mapreduce_jobs.sectors.common.sector import Sector

SECTORS: list[Sector] = [
    CANNABIS,
]
DEFAULT = CANNABIS  # for a row that names none, as in runs of format 1


def sector_named(name: str) -> Sector:
    return next(sector for sector in SECTORS if sector.name == name)
