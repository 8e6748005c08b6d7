"""For readers of a run: its sectors, and the columns and tables that apply to them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.known import DEFAULT, SECTORS


def sectors_of(manifest: Mapping[str, Any]) -> list[Sector]:
    """The sectors that a processed run has rows of. A run with no rows, or of format 1, has the default one."""
    rows = (manifest.get("process") or {}).get("sectors") or {}
    return [sector for sector in SECTORS if rows.get(sector.name)] or [DEFAULT]


def columns_that_apply(names: Iterable[str], sectors: Sequence[Sector]) -> list[str]:
    """These columns of products, less those that only other sectors fill."""
    every, own = ({column.name for sector in some for column in sector.columns} for some in (SECTORS, sectors))
    return [name for name in names if name in own or name not in every]


def tables_that_apply(names: Iterable[str], sectors: Sequence[Sector]) -> list[str]:
    """These tables, less those that only other sectors fill."""
    every, own = ({table.name for sector in some for table in sector.measures.tables} for some in (SECTORS, sectors))
    return [name for name in names if name in own or name not in every]
