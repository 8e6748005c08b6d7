"""The sectors. Each is known by its one line here, and other code reaches it only through SECTORS."""

from mapreduce_jobs.sectors.cannabis.sector import CANNABIS as CANNABIS
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.nicotine.sector import NICOTINE as NICOTINE

SECTORS = [imported for imported in list(globals().values()) if isinstance(imported, Sector)]
DEFAULT = CANNABIS  # for a row that nothing places


def sector_named(name: str) -> Sector:
    return next(sector for sector in SECTORS if sector.name == name)
