"""Correct a bucket's listings once the rules have read them, before they are matched and summarised."""

import json
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.evidence import EVIDENCE
from mapreduce_jobs.sectors.common.coding import Coding, Edit, coding_of
from mapreduce_jobs.sectors.common.found import DERIVED, Evidence
from mapreduce_jobs.sectors.common.unit_prices import unit_prices
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.known import SECTORS, sector_named
from mapreduce_jobs.steps.by_sector import split_by_sector
from mapreduce_jobs.steps.cleaning.listings import clean_listings
from mapreduce_jobs.steps.corrections.trail import listing_mark, trail
from mapreduce_jobs.steps.features import add_features
from mapreduce_jobs.steps.products import FEATURE_COLUMNS

Row = dict[str, Any]

# The source's own values that may be corrected. The rules read such a listing again.
SOURCE_COLUMNS = ("sector", "brand", "price", "sale_price", "currency", "is_medical")
UNIT_PRICES = {name for sector in SECTORS for name in coding_of(sector).unit_prices}
EXTRACTED = (*(column.name for column in FEATURE_COLUMNS if column.name not in UNIT_PRICES), "strain_type")

_PRICE_FLAGS = {"placeholder_price", "implausible_price", "placeholder_sale_price", "sale_above_price"}


def with_corrections(
    listings: pa.Table, products: pa.Table, evidence: pa.Table, path: Path, words: Mapping[str, Words]
) -> tuple[pa.Table, pa.Table]:
    """`products` and `evidence` are what the rules made of `listings`. `path` holds {id: {mark: {column: value}}}."""
    places, given = _corrected(listings, _load(path))
    if not places:
        return products, evidence
    reread, read_lines = add_features(_with_source_values(listings.take(places), given), words)
    lines: defaultdict[str, list[Evidence]] = defaultdict(list)
    for line in read_lines.to_pylist():
        lines[line.pop("listing_id")].append(Evidence(**line))
    rows = [
        _edited(ruled, row, own, lines[row["listing_id"]])
        for ruled, row, own in zip(products.take(places).to_pylist(), reread.to_pylist(), given, strict=True)
    ]
    changed = with_columns(reread, _columns(rows, products.schema, [*EXTRACTED, "flags"]))
    priced = [_priced(coding_of(sector), own, lines) for sector, own in split_by_sector(changed)]
    is_kept = np.ones(len(products), bool)
    is_kept[places] = False
    evidence = EVIDENCE.conform(evidence)
    kept_lines = evidence.filter(pc.invert(pc.is_in(evidence["listing_id"], changed["listing_id"])))
    new_lines = [{"listing_id": key, **line._asdict()} for key, own in lines.items() for line in own]
    return (
        pa.concat_tables([products.filter(is_kept), *priced], promote_options="default"),
        pa.concat_tables([kept_lines, pa.Table.from_pylist(new_lines, EVIDENCE.arrow)]),
    )


@lru_cache(maxsize=1)
def _load(path: Path) -> dict[str, dict[str, Row]]:
    return dict(json.loads(path.read_bytes()))


def _corrected(listings: pa.Table, corrections: Mapping[str, Mapping[str, Row]]) -> tuple[list[int], list[Row]]:
    places = [at for at, key in enumerate(listings["listing_id"].to_pylist()) if key in corrections]
    named = listings.select(["listing_id", "name", "description"]).take(pa.array(places, pa.int64())).to_pylist()
    given = [corrections[row["listing_id"]].get(listing_mark(row["name"], row["description"])) for row in named]
    return [at for at, own in zip(places, given, strict=True) if own], [own for own in given if own]


def _columns(rows: list[Row], schema: pa.Schema, names: list[str]) -> dict[str, pa.Array]:
    return {name: pa.array([row[name] for row in rows], schema.field(name).type) for name in names}


def _with_source_values(listings: pa.Table, given: list[Row]) -> pa.Table:
    names = [*SOURCE_COLUMNS, "flags"]
    rows = [row | own for row, own in zip(listings.select(names).to_pylist(), given, strict=True)]
    checked = clean_listings(pa.table(_columns(rows, listings.schema, ["price", "sale_price"])))
    for row, own, prices in zip(rows, given, checked.select(["sale_price", "flags"]).to_pylist(), strict=True):
        if own.keys() & {"price", "sale_price"}:
            row |= prices | {"flags": prices["flags"] + [flag for flag in row["flags"] if flag not in _PRICE_FLAGS]}
    return with_columns(listings, _columns(rows, listings.schema, names))


def _edited(ruled: Row, row: Row, given: Row, lines: list[Evidence]) -> Row:
    """The corrected row. `lines` is changed to be its evidence."""
    coding = coding_of(sector_named(row["sector"]))
    stated = {line.column for line in lines if line.origin != DERIVED}
    edit = Edit(row, row | {name: given[name] for name in given if name in EXTRACTED}, set(given), stated)
    if edit.changed("form"):
        edit.derive("sub_form", None, "form was corrected")
    coding.follow(edit)
    for column, forms in coding.applies.items() if edit.changed("form") else ():
        if edit.values["form"] not in forms:
            edit.derive(column, None, f"does not apply to {edit.values['form']}")
    values = edit.values
    lines[:] = [
        line
        for line in lines
        if line.column not in {*given, *UNIT_PRICES} and not edit.changed(*{line.column} & set(row))
    ]
    for column in (*SOURCE_COLUMNS, *EXTRACTED):
        if column in given or values[column] != ruled[column]:
            working = None if column in given else edit.workings.get(column, "read again after a correction")
            lines += trail(column, ruled[column], values[column], working)
    settled = {flag for flag, columns in coding.doubts.items() if given.keys() & columns}
    return values | {"flags": [flag for flag in values["flags"] if flag not in settled]}


def _priced(coding: Coding, rows: pa.Table, lines: defaultdict[str, list[Evidence]]) -> pa.Table:
    columns, evidence = unit_prices(rows, coding.unit_prices)
    keys = rows["listing_id"].to_pylist()
    for line in (line for table in evidence for line in table.to_pylist()):
        lines[keys[line.pop("row")]].append(Evidence(**line))
    return with_columns(rows, columns)
