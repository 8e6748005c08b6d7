"""A filled sheet's rows, in any usual format, and the list of what could not be read in it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.storage.any_table import format_of, read_any_table
from leafly_crawler.storage.delimited import (
    HEADER_SEARCH_ROWS,
    Row,
    encoding_advice,
    find_header,
    header_key,
    read_lines,
    split_lines,
)
from leafly_crawler.storage.workbook import read_sheets
from leafly_crawler.study.validate.fields import ID, column_named

MAX_BYTES = 200 * 2**20
SHOWN_PROBLEMS = 25
ITEM, CODER, COLUMN, VALUE, SETTLED = "item", "coder", "column", "value", "settled"
_OWN_HEADERS = {name: name for name in (ITEM, CODER, COLUMN, VALUE, SETTLED)} | {
    "field": COLUMN,
    "variable": COLUMN,
    "newvalue": VALUE,
    "correctedvalue": VALUE,
    "correction": VALUE,
}


@dataclass(frozen=True)
class Grid:
    path: Path
    sheet: str | None  # named only where the workbook has several with listings
    header: list[str]
    names: list[str | None]  # what each header means, if anything
    rows: list[Row]

    def __str__(self) -> str:
        return f"{self.path}, sheet {self.sheet}" if self.sheet else str(self.path)

    @property
    def is_long(self) -> bool:
        return COLUMN in self.names and (VALUE in self.names or SETTLED in self.names)

    @property
    def unknown_headers(self) -> list[str]:
        return [
            header.strip() for header, name in zip(self.header, self.names, strict=True) if header.strip() and not name
        ]

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        for number, cells in self.rows:
            padded = [*cells, *[""] * (len(self.names) - len(cells))]
            record = {name: cell for name, cell in zip(self.names, padded, strict=False) if name}
            record[ID] = (
                record[ID].strip().removeprefix('="').removesuffix('"')
                if record[ID].startswith('="')
                else record[ID].strip()
            )
            if _meaning(record[ID]) != ID:  # the header again, where two files were pasted together
                yield number, record


class Problems(list[str]):
    def add(self, grid: Grid, row: int, column: str, text: str, why: object) -> None:
        self.append(f"{grid}, row {row}, column {column}: {text.strip()[:60]!r} {why}.")

    def refuse(self, advice: str) -> None:
        if self:
            more = [f"And {len(self) - SHOWN_PROBLEMS:,} more."] * (len(self) > SHOWN_PROBLEMS)
            raise InputError("\n".join([*self[:SHOWN_PROBLEMS], *more, advice]))


def read_grids(path: Path, is_wanted: Callable[[str], bool], encoding: str | None = None) -> list[Grid]:
    """Each sheet that has a listing_id column. A column that `is_wanted` may appear only once."""
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB. Keep only the rows that were coded or corrected.")
    grids, sheets = [], list(_sheets(path, encoding))
    if not any(cell.strip() for _, rows in sheets for _, cells in rows for cell in cells):
        raise InputError(f"{path} is empty.")
    for title, rows in sheets:
        at, _ = find_header([cells for _, cells in rows[:HEADER_SEARCH_ROWS]], _is_known)
        if rows and ID in (names := [_meaning(header) for header in rows[at][1]]):
            grids.append(Grid(path, title, rows[at][1], names, rows[at + 1 :]))
            for name in filter(None, names):
                if names.count(name) > 1 and (name in (ID, COLUMN, VALUE, SETTLED) or is_wanted(name)):
                    raise InputError(f"{path} has two columns for {name}. Rename or delete the one that is not meant.")
    if not grids:
        raise InputError(f"{path} has no {ID} column, so its rows cannot be tied to listings.")
    return grids if len(grids) > 1 else [Grid(path, None, grids[0].header, grids[0].names, grids[0].rows)]


def _sheets(path: Path, encoding: str | None) -> Iterator[tuple[str | None, list[Row]]]:
    """read_any_table would blank a typed None or an Excel error, and here those are not an empty cell."""
    advice = encoding_advice(encoding) if encoding else "Save it as a workbook, or as CSV UTF-8."
    kind = format_of(path, str(path), encoding or "utf-8", advice)
    if kind == "workbook":
        yield from ((sheet.title, list(sheet.rows)) for sheet in read_sheets(path, str(path)))
    elif kind == "text":
        yield None, list(split_lines(read_lines(path, encoding or "utf-8", advice), _is_known, path)[1])
    else:
        table = read_any_table(path, _is_known, encoding)
        yield None, [(0, table.header), *table.rows]


def _meaning(header: str) -> str | None:
    return _OWN_HEADERS.get(header_key(header)) or column_named(header) if len(header) < 80 else None


def _is_known(header: str) -> bool:
    return _meaning(header) is not None
