"""The list of sectors. The steps know of a sector only through it."""

from mapreduce_jobs.sectors.cannabis.sector import CANNABIS
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.nicotine.sector import NICOTINE

SECTORS: list[Sector] = [
    CANNABIS,
    NICOTINE,
]
DEFAULT = CANNABIS  # for a row that nothing places


def sector_named(name: str) -> Sector:
    return next(sector for sector in SECTORS if sector.name == name)
