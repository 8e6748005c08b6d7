"""Choose each row's sector, and give each sector its rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, filtered, map_distinct, taken, with_columns
from mapreduce_jobs.sectors.common.sector import Marks, Sector, Signs
from mapreduce_jobs.sectors.common.siblings import OTHER_SHOP, SHOP_KIND
from mapreduce_jobs.sectors.known import DEFAULT, SECTORS

SECTOR_NAMES = [sector.name for sector in SECTORS]

ELSEWHERE = ""  # among the usual sectors, the key for every store that has no entry
_HEAD = [
    *("dispensary_id", "source_file", "platform", "sector"),
    *("name", "variant", "brand", "category", "subcategory", "thc", "thc_unit", "strain_name"),
]

ReadInput = Callable[[list[str]], Iterable[pa.Table]]  # these columns of the whole input, in batches
_Votes = defaultdict[str, Counter[str]]  # by store, then by sector or by kind of shop


class Stores(NamedTuple):
    """What all the rows of each store show together."""

    sectors: dict[str, str]  # the usual one, for rows that do not show their own
    kinds: dict[str, str]  # of shop, for the stores where some row shows its sector


def with_sectors(rows: pa.Table, usual: Mapping[str, str], words: Path | None = None) -> pa.Table:
    """The rows with `sector` filled: as stated, else by their own words, else as is `usual` in their store."""
    stores, positions = distinct(stores_of(rows))
    elsewhere = usual.get(ELSEWHERE, DEFAULT.name)
    presumed = np.array([usual.get(store, elsewhere) for store in stores.to_pylist()], object)[positions]
    chosen = presumed.copy()
    for name, signs in _signs(words).items():
        own, default = signs.shown(rows, presumed == name)
        chosen[own], chosen[default] = name, DEFAULT.name
    return with_columns(rows, {"sector": pc.coalesce(_stated(rows), pa.array(chosen, pa.string()))})


def with_shop_kinds(rows: pa.Table, kinds: Mapping[str, str]) -> pa.Table:
    return with_columns(rows, {SHOP_KIND: map_distinct(stores_of(rows), kinds.get)})


def survey_stores(read: ReadInput, words: Path | None = None) -> Stores:
    """A store's usual sector is the one that most of its rows lean to. One whose rows say nothing follows the input.

    It is counted once, before any task starts, so that the way the rows are divided cannot change it.
    """
    votes: _Votes = defaultdict(Counter)
    points: _Votes = defaultdict(Counter)
    for rows in read(_HEAD):
        _count(votes, points, rows, {name: signs.leanings(rows) for name, signs in _signs(words).items()})
    if silent := [store for store, counts in votes.items() if not counts.total()]:
        for rows in read([*_HEAD, "description", "attributes"]):
            rows = rows.filter(pc.is_in(stores_of(rows), pa.array(silent)))
            everywhere = np.ones(len(rows), bool)
            _count(votes, points, rows, {name: signs.shown(rows, everywhere) for name, signs in _signs(words).items()})
    elsewhere = _winner(sum(votes.values(), Counter()))
    winners = {store: _winner(counts) for store, counts in votes.items() if counts.total()}
    kinds = dict.fromkeys(winners, OTHER_SHOP)
    kinds |= {store: kind for store, own in points.items() for kind, total in own.items() if total > 0}
    usual = {store: name for store, name in winners.items() if name != elsewhere}
    return Stores(usual | {ELSEWHERE: elsewhere}, kinds)


def _count(votes: _Votes, points: _Votes, rows: pa.Table, marks: Mapping[str, tuple[Marks, Marks]]) -> None:
    """`marks` has, for each sector with signs, the rows that lean to it and those that lean to the default."""
    stores, positions = distinct(stores_of(rows))

    def add(totals: _Votes, name: str, values: Marks | Codes) -> None:
        for store, total in zip(stores.to_pylist(), np.bincount(positions, values, len(stores)).tolist(), strict=True):
            totals[store][name] += int(total)

    own = (pc.if_else(is_own, name, None) for name, (is_own, _) in marks.items())
    default = (pc.if_else(is_default, DEFAULT.name, None) for _, is_default in marks.values())
    leaning = pc.coalesce(_stated(rows), *own, *default)
    for sector in SECTORS:
        leans = np.asarray(pc.equal(leaning, sector.name).fill_null(False))
        add(votes, sector.name, leans)
        if kind := sector.shop_kind:
            add(points, kind.name, kind.points(rows, leans, np.asarray(leaning.is_valid()) & ~leans))


def _winner(counts: Counter[str]) -> str:
    return max([DEFAULT.name, *sorted(counts)], key=counts.__getitem__)


def stores_of(rows: pa.Table) -> pa.ChunkedArray:
    """Rows that name no store count as one store for each file."""
    file = pc.binary_join_element_wise("file:", rows["source_file"].fill_null(""), "")
    return pc.coalesce(rows["dispensary_id"], file)


def _stated(rows: pa.Table) -> pa.ChunkedArray:
    named = pc.ascii_lower(pc.ascii_trim_whitespace(rows["sector"]))
    return pc.if_else(pc.is_in(named, pa.array([sector.name for sector in SECTORS])), named, None)


@cache
def _signs(words: Path | None) -> dict[str, Signs]:
    return {sector.name: sector.signs(sector.word_lists.texts(words)) for sector in SECTORS if sector.signs}


# Work on each sector's rows, and put the results back in the rows' order.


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
