"""Correct one listing: put in the given values, work out what follows, and rewrite its evidence."""

from typing import Any

from mapreduce_jobs.sectors.common.coding import Edit, coding_of
from mapreduce_jobs.sectors.common.found import DERIVED, Evidence
from mapreduce_jobs.sectors.known import SECTORS, sector_named
from mapreduce_jobs.steps.corrections.trail import trail
from mapreduce_jobs.steps.products import FEATURE_COLUMNS

Row = dict[str, Any]

# The source's own values that may be corrected. The rules read such a listing again.
SOURCE_COLUMNS = ("sector", "brand", "price", "sale_price", "currency", "is_medical")
UNIT_PRICES = {name for sector in SECTORS for name in coding_of(sector).unit_prices}
EXTRACTED = (*(column.name for column in FEATURE_COLUMNS if column.name not in UNIT_PRICES), "strain_type")


def edited(ruled: Row, row: Row, given: Row, lines: list[Evidence]) -> Row:
    """The corrected row. `lines` is changed to be its evidence."""
    coding = coding_of(sector_named(row["sector"]))
    stated = {line.column for line in lines if line.origin != DERIVED}
    edit = Edit(row, row | {name: given[name] for name in given if name != "sale_price"}, set(given), stated)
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
