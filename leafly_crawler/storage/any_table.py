"""A user's small table, such as a licence list, in any usual format, as a header and rows of text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from leafly_crawler.errors import InputError
from leafly_crawler.storage.cell_text import cell_text
from leafly_crawler.storage.delimited import (
    HEADER_SEARCH_ROWS,
    MISSING,
    IsKnown,
    Row,
    encoding_advice,
    find_header,
    read_lines,
    split_lines,
)
from leafly_crawler.storage.json_values import read_values
from leafly_crawler.storage.workbook import read_sheets

Format = Literal["Parquet", "workbook", "Stata", "JSON", "text"]

_NOT_READ = {".numbers", ".sav", ".sas7bdat", ".rds", ".rdata", ".pdf", ".doc", ".docx"}
_SIGNATURES: dict[bytes, Format] = {b"PAR1": "Parquet", b"PK\x03\x04": "workbook", b"\xd0\xcf\x11\xe0": "workbook"}


class NotATable(InputError):
    """The file is of another kind altogether."""


@dataclass(frozen=True)
class PlainTable:
    header: list[str]
    rows: list[Row]  # each with its line, sheet row or place from 1, and at least as many cells as the header
    sheet: str | None = None


def format_of(path: Path, name: str, encoding: str = "utf-8", advice: str = "Save it as UTF-8.") -> Format:
    """By content, as a file's ending often lies."""
    try:
        with path.open("rb") as file:
            signature = file.read(4)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    suffix = Path(name).suffix.lower()
    if suffix in _NOT_READ or signature.startswith(b"\x1f\x8b"):
        raise NotATable(f"{name}: {suffix} is not read as a table. Save it as CSV, xlsx, JSON or Parquet.")
    if suffix == ".dta":
        return "Stata"
    if signature in _SIGNATURES:
        return _SIGNATURES[signature]
    opening = ""
    for line in read_lines(path, encoding, advice, name):
        if len(opening := opening + line.strip()[:200]) > 20:
            break
    if re.match(r"<(?:[!?]|[a-z][\w:-]*(?:[\s>/]|$))", opening, re.I):
        raise NotATable(f"{name} is HTML or XML, not a table. If a spreadsheet opens it, save it from there as CSV.")
    return "JSON" if re.match(r'\{\s*["}]|\[\s*[\[\]{]', opening) else "text"


def read_any_table(path: Path, is_known: IsKnown, encoding: str | None = None, sheet: str | None = None) -> PlainTable:
    """The header is the row with the most known cells, on the best sheet, or else the first row.

    Only empty rows and those above the header are left out. Cells are trimmed, and null, #N/A and the like are "".
    Pass `encoding` if the command has --encoding, and a refusal will point to it.
    """
    name, advice = str(path), encoding_advice(encoding) if encoding else "Save it as UTF-8."
    kind = format_of(path, name, encoding or "utf-8", advice)
    lines = read_lines(path, encoding or "utf-8", advice)
    if kind == "workbook":
        tables = [_below_header(list(each.rows), is_known, each.title) for each in read_sheets(path, name, sheet)]
        table = max(tables, key=lambda each: (sum(map(is_known, each.header)), bool(each.rows)))
    elif kind == "text":
        table = _below_header(list(split_lines(lines, is_known, name)[1]), is_known)
    else:
        if kind == "Stata":
            records = list(stata_records(path, name))
        else:
            records = _parquet_records(path) if kind == "Parquet" else _json_records(lines, name)
        keys = list({key: None for record in records for key in record})
        table = PlainTable(keys, [(n, [cell_text(r.get(key)) for key in keys]) for n, r in enumerate(records, 1)])
    if not table.header:
        raise InputError(f"{name} is empty.")
    width = len(table.header)
    rows = [(number, [*map(_plain, cells), *[""] * (width - len(cells))]) for number, cells in table.rows]
    return PlainTable(list(map(_plain, table.header)), rows, table.sheet)


def _below_header(rows: list[Row], is_known: IsKnown, sheet: str | None = None) -> PlainTable:
    position, _ = find_header([cells for _, cells in rows[:HEADER_SEARCH_ROWS]], is_known)
    return PlainTable(rows[position][1] if rows else [], rows[position + 1 :], sheet)


def _plain(cell: str) -> str:
    text = re.sub(r'^="(.*)"$', r"\1", cell.strip())
    return "" if text in MISSING else text


def _parquet_records(path: Path) -> list[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return list(pq.ParquetFile(path).read().to_pylist())
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def stata_records(path: Path, name: str) -> Iterator[dict[str, Any]]:
    """A value that has a label is its label, as Stata shows it."""
    import pyreadstat

    try:
        columns, facts = pyreadstat.read_dta(str(path), output_format="dict")
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        raise InputError(f"Cannot read {name} as a Stata file: {error}. Export it as CSV.") from None
    for column, labels in facts.variable_value_labels.items():
        columns[column] = [labels.get(value, value) for value in columns[column]]
    for column, kind in facts.readstat_variable_types.items():
        if kind == "float":  # which holds 23.1 as 23.100000381
            columns[column] = [float(f"{v:.7g}") if isinstance(v, float) else v for v in columns[column]]
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


def _json_records(lines: Iterator[str], name: str) -> list[dict[str, Any]]:
    def refuse(number: int, _: str, reason: str) -> None:
        raise InputError(f"{name}, line {number}: {reason}.")

    values = [value for _, value in read_values(lines, name, refuse)]
    if len(values) == 1 and isinstance(values[0], dict):  # a list that is wrapped in an object
        lists = [each for each in values[0].values() if isinstance(each, list) and each and isinstance(each[0], dict)]
        values = max(lists, key=len, default=values)
    if not all(isinstance(value, dict) for value in values):
        raise InputError(f"{name} is JSON, but not a list of objects.")
    return values
