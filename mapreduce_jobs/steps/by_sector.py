"""Give each row to its sector, and put the results back in the rows' order."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, filtered, taken
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.known import DEFAULT, SECTORS

SECTOR_NAMES = [sector.name for sector in SECTORS]


def sector_names(rows: pa.Table) -> pa.Array:
    """Each row's sector: the default where the table names no known one."""
    return pa.array([sector.name for sector in SECTORS]).take(_codes(rows))


def split_by_sector(rows: pa.Table) -> list[tuple[Sector, pa.Table]]:
    """Each sector that has rows, with its rows. A table with no rows is the default sector's."""
    codes = _codes(rows)
    present = np.flatnonzero(np.bincount(codes)).tolist()
    if len(present) < 2:
        return [(SECTORS[present[0]] if present else DEFAULT, rows)]
    return [(SECTORS[code], filtered(rows, codes == code)) for code in present]


def rejoined(rows: pa.Table, parts: list[pa.Table]) -> pa.Table:
    """Tables made row for row from `split_by_sector(rows)`, as one. A column that a part lacks is null there."""
    if len(parts) == 1:
        return parts[0]
    return taken(pa.concat_tables(parts, promote_options="default"), _codes(rows).argsort(kind="stable").argsort())


def column_by_sector(rows: pa.Table, compute: Callable[[Sector, pa.Table], pa.Array]) -> pa.ChunkedArray:
    return rejoined(rows, [pa.table({"value": compute(*part)}) for part in split_by_sector(rows)])["value"]


def _codes(rows: pa.Table) -> Codes:
    named = rows["sector"].cast(pa.string()) if "sector" in rows.column_names else pa.nulls(len(rows), pa.string())
    codes = pc.index_in(named, pa.array([sector.name for sector in SECTORS]))
    return np.asarray(codes.fill_null(SECTORS.index(DEFAULT)), np.int64)
