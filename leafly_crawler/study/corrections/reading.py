"""Read a file of corrections: a row for each value, or a wide sheet with a row for each listing."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from leafly_crawler.errors import InputError
from leafly_crawler.study.validate.answers import NOT_STATED, is_empty
from leafly_crawler.study.validate.fields import ID, column_named
from leafly_crawler.study.validate.grids import COLUMN, SETTLED, VALUE, Grid, Problems, read_grids
from mapreduce_jobs.steps.corrections.editing import EXTRACTED, SOURCE_COLUMNS, UNIT_PRICES

CORRECTABLE = (*SOURCE_COLUMNS, *EXTRACTED)
ADVICE = "No correction was applied. Mend the file, and give it again."
_REMARKS = {"note", "notes", "comment", "comments", "reason", "potency_fields"}


class Entry(NamedTuple):
    grid: Grid
    row: int
    key: str
    column: str
    text: str
    may_be_copied: bool  # from the run's own table, and so a correction only where it differs


@dataclass(frozen=True)
class CorrectionsFile:
    path: Path
    entries: list[Entry]
    notes: list[str]

    @classmethod
    def read(cls, path: Path) -> "CorrectionsFile":
        """Checks all that can be checked without the run."""
        problems, notes = Problems(), list[str]()
        grids = read_grids(path, CORRECTABLE.__contains__)
        entries = [
            e
            for grid in grids
            for e in (_long(grid, problems, notes) if grid.is_long else _wide(grid, problems, notes))
        ]
        problems.refuse(ADVICE)
        return cls(path, entries, notes)


def _long(grid: Grid, problems: Problems, notes: list[str]) -> Iterator[Entry]:
    """An empty value takes the rules' value away, but an empty cell in a list of disagreements is not yet settled."""
    unsettled = 0
    for number, record in grid.records():
        text, column = record[SETTLED if SETTLED in record else VALUE], column_named(record[COLUMN])
        if not (record[ID] or record[COLUMN].strip() or text.strip()):
            continue
        if SETTLED in record and is_empty(text):
            unsettled += 1
        elif column in CORRECTABLE and column:
            yield Entry(grid, number, record[ID], column, NOT_STATED if is_empty(text) else text, False)
        else:
            problems.add(grid, number, COLUMN, record[COLUMN], _why_not(record[COLUMN]))
    if unsettled:
        notes.append(f"Rows of {grid} that are not settled, and change nothing: {unsettled:,}.")


def _wide(grid: Grid, problems: Problems, notes: list[str]) -> Iterator[Entry]:
    columns = [name for name in CORRECTABLE if name in grid.names]
    is_export = "product_id" in grid.names or "flags" in grid.names or len(UNIT_PRICES & set(grid.names)) > 1
    for header in grid.unknown_headers:
        if not is_export and _likest(header):
            problems.append(f"{grid}: the heading {header!r} {_why_not(header)}.")
    if not columns and not problems:
        raise InputError(f"{grid} needs the columns listing_id, column and value, or columns such as form or net_g.")
    unread = [h.strip() for h, name in zip(grid.header, grid.names, strict=True) if name not in (ID, *columns)]
    if unread := [header for header in unread if header and header.casefold() not in _REMARKS]:
        notes.append(
            f"Columns of {grid} that were not applied: {', '.join(unread[:12])}{' and more' * (len(unread) > 12)}."
        )
    if any(is_empty(record[column]) for _, record in grid.records() for column in columns):
        notes.append(f"The empty cells of {grid} change nothing. Type {NOT_STATED} to take a value away.")
    for number, record in grid.records():
        for column in (column for column in columns if not is_empty(record[column])):
            yield Entry(grid, number, record[ID], column, record[column], is_export or column in SOURCE_COLUMNS)


def _why_not(header: str) -> str:
    if (column := column_named(header)) in UNIT_PRICES:
        return "is worked out from the price and the amount; correct those"
    if column:
        return f"cannot be corrected; the extracted columns can, and {', '.join(SOURCE_COLUMNS)}"
    return "is not a column of products" + "".join(f"; {name} is" for name in _likest(header))


def _likest(header: str) -> list[str]:
    return difflib.get_close_matches(header.strip().casefold(), CORRECTABLE, 1, 0.75)
