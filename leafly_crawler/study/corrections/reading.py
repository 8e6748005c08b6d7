"""Read a file of corrections: a row for each value, or a wide sheet with a row for each listing."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from leafly_crawler.errors import InputError
from leafly_crawler.study.validate.amounts import Unreadable
from leafly_crawler.study.validate.answers import NOT_STATED, Silence, is_empty, read_answer
from leafly_crawler.study.validate.fields import FORM, ID, SECTOR, Codebook, column_named
from leafly_crawler.study.validate.grids import COLUMN, SETTLED, VALUE, Grid, Problems, read_grids
from leafly_crawler.study.validate.listings import MARK, Listing, Listings
from mapreduce_jobs.steps.corrections.applying import EXTRACTED, SOURCE_COLUMNS, UNIT_PRICES

MOST_CORRECTIONS = 200_000
CORRECTABLE = (*SOURCE_COLUMNS, *EXTRACTED)
_ADVICE = "No correction was applied. Mend the file, and give it again."
_REMARKS = {"note", "notes", "comment", "comments", "reason", "potency_fields"}


class Entry(NamedTuple):
    grid: Grid
    row: int
    key: str
    column: str
    text: str
    may_be_copied: bool  # from the run's own table, and so a correction only where it differs


class Correction(NamedTuple):
    listing_id: str
    column: str
    value: Any
    mark: str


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
        problems.refuse(_ADVICE)
        return cls(path, entries, notes)

    def corrections(self, listings: Listings, earlier: set[tuple[str, str]]) -> list[Correction]:
        """`earlier` has the listings and columns that this file corrected when it was last given."""
        problems, book = Problems(), listings.codebook
        found = listings.find(
            {entry.key for entry in self.entries}, ["price", *{entry.column for entry in self.entries}]
        )
        values: dict[tuple[str, str], Any] = {}
        for entry in sorted(self.entries, key=lambda entry: entry.column != SECTOR):  # it decides the allowed words
            grid, row, key, column, text, _ = entry
            if key not in found:
                problems.add(grid, row, ID, key, "is not a listing of this run")
                continue
            try:
                value = _value(entry, values.get((key, SECTOR)) or found[key][SECTOR], book)
            except Unreadable as error:
                problems.add(grid, row, column, text, error)
                continue
            copied = [listings.uncorrected(found[key]), *[found[key]] * ((key, column) not in earlier)]
            if isinstance(value, Silence) or (
                entry.may_be_copied and any(_is_same(value, each, column) for each in copied)
            ):
                continue
            if values.setdefault((key, column), value) != value:
                problems.add(grid, row, column, text, f"is not what an earlier row gives for {key}")
        _check_sales(values, found, problems, self.path)
        Problems(dict.fromkeys(problems)).refuse(_ADVICE)
        if len(values) > MOST_CORRECTIONS:
            raise InputError(f"{self.path} has over {MOST_CORRECTIONS:,} corrections. Change the word lists instead.")
        return [Correction(key, column, value, found[key][MARK]) for (key, column), value in values.items()]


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
    for number, record in grid.records():
        for column in (column for column in columns if not is_empty(record[column])):
            yield Entry(grid, number, record[ID], column, record[column], is_export or column in SOURCE_COLUMNS)


def _value(entry: Entry, sector: str, book: Codebook) -> Any:
    if not (question := book.question(sector, entry.column)):
        if entry.text.strip().casefold() in (NOT_STATED, "n/a", "no"):
            return Silence.EMPTY
        raise Unreadable(f"is for a {sector} listing, which has no {entry.column}; correct its sector too")
    value = read_answer(entry.text, question)
    if value is None and entry.column in (FORM, SECTOR):
        raise Unreadable(f"leaves the listing with no {entry.column}")
    return value


def _is_same(value: Any, listing: Listing, column: str) -> bool:
    present = listing[column]
    if isinstance(value, str) and isinstance(present, str) and column != "brand":
        return value.casefold() == present.casefold()
    return bool(value == present or (value in (None, []) and present in (None, [])))


def _check_sales(
    values: Mapping[tuple[str, str], Any], found: Mapping[str, Listing], problems: Problems, path: Path
) -> None:
    for (key, column), sale in values.items():
        if (
            column == "sale_price"
            and sale
            and (price := values.get((key, "price"), found[key]["price"]))
            and sale > price
        ):
            problems.append(f"{path}: the sale_price of {key}, {sale:g}, is above its price, {price:g}.")


def _why_not(header: str) -> str:
    if (column := column_named(header)) in UNIT_PRICES:
        return "is worked out from the price and the amount; correct those"
    if column:
        return f"cannot be corrected; the extracted columns can, and {', '.join(SOURCE_COLUMNS)}"
    return "is not a column of products" + "".join(f"; {name} is" for name in _likest(header))


def _likest(header: str) -> list[str]:
    return difflib.get_close_matches(header.strip().casefold(), CORRECTABLE, 1, 0.75)
