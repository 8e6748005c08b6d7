"""CSV, TSV, JSON Lines, xlsx and Parquet files as streams of Arrow batches."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.headers import MAX_COLUMNS, TYPES, Field, Headers
from leafly_crawler.importing.tables.workbook import product_sheets
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, TIME, WORDS
from leafly_crawler.storage.delimited import HEADER_SEARCH_ROWS, find_header, find_separator, read_lines, read_rows

BATCH_ROWS = 8_192
ENCODING_ADVICE = "Text is read as UTF-8 unless --encoding says otherwise: try --encoding cp1252 or --encoding utf-16."

Batch = tuple[pa.Array, list[pa.Array]]  # row numbers, and an array a field
Rows = Iterable[tuple[int, list[Any]]]


@dataclass(frozen=True)
class Source:
    """One table: a file, or a sheet of a workbook."""

    name: str
    fields: list[Field]
    batches: Iterator[Batch]
    separator: str = ""


@dataclass(frozen=True)
class Reader:
    headers: Headers
    encoding: str
    sheet: str | None
    reject: Callable[[str, int, str, object], None]  # source, row, reason, record
    warn: Callable[[str], None]

    def sources(self, path: Path) -> Iterator[Source]:
        match path.suffix.lower():
            case ".parquet" | ".pq":
                yield self._parquet(path)
            case ".jsonl" | ".ndjson" | ".json":
                yield self._json_lines(path)
            case ".xlsx" | ".xlsm":
                for title, header, rows in product_sheets(path, self.headers, self.sheet, self.warn):
                    yield self._from_values(f"{path}, sheet {title}", header, rows)
            case ".xls" | ".ods" | ".numbers" | ".dta" | ".sav" | ".rds" | ".zip" | ".gz":
                raise InputError(f"{path}: {path.suffix} is not read. Use CSV, TSV, xlsx, JSON Lines or Parquet.")
            case _:
                yield self._delimited(path)

    def _delimited(self, path: Path) -> Source:
        lines = read_lines(path, self.encoding, ENCODING_ADVICE)
        first_lines = list(islice(lines, HEADER_SEARCH_ROWS))
        if "\0" in "".join(first_lines[:1]):
            raise InputError(f"{path} is not {self.encoding.upper()} text. {ENCODING_ADVICE}")
        separator = find_separator(first_lines, self.headers.is_known)
        rows = read_rows(chain(first_lines, lines), separator, path)
        top = list(islice(rows, HEADER_SEARCH_ROWS))
        if not top:
            raise InputError(f"{path} is empty.")
        position, _ = find_header([cells for _, cells in top], self.headers.is_known)
        fields = self.headers.fields(top[position][1], str(path))
        if position:
            self.warn(f"{path}: the header is on line {top[position][0]}. The lines above it were skipped.")
        batches = self._batches(str(path), len(fields), chain(top[position + 1 :], rows))
        unguarded = ((numbers, list(map(_without_formula_guard, arrays))) for numbers, arrays in batches)
        return Source(str(path), fields, unguarded, separator)

    def _json_lines(self, path: Path) -> Source:
        def records() -> Iterator[tuple[int, str, dict[str, Any] | None]]:
            for number, line in enumerate(read_lines(path, self.encoding, ENCODING_ADVICE), 1):
                if line.strip():
                    yield number, line, _json_object(line)

        keys: dict[str, Any] = {}
        for number, line, record in records():
            if not keys and line.lstrip().startswith("["):
                raise InputError(f"{path}, line {number}: this is a JSON array. JSON Lines has one object a line.")
            keys |= record or {}
            if len(keys) > MAX_COLUMNS:
                break
        if not keys:
            raise InputError(f"{path} is not JSON Lines: none of its lines is a JSON object.")

        def rows() -> Rows:
            for number, line, record in records():
                if record is None:
                    self.reject(str(path), number, "the line is not a JSON object", line)
                else:
                    yield number, list(map(record.get, keys))

        return self._from_values(str(path), list(map(_text, keys)), rows())

    def _parquet(self, path: Path) -> Source:
        def batches() -> Iterator[Batch]:
            start = 1
            for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
                yield pa.arange(start, start + len(batch)), list(map(_plain_array, batch.columns, fields))
                start += len(batch)

        file = pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20)
        fields = self.headers.fields(file.schema_arrow.names, str(path))
        return Source(str(path), fields, batches())

    def _from_values(self, name: str, header: list[str], rows: Rows) -> Source:
        fields = self.headers.fields(header, name)
        numeric = {n for n, field in enumerate(fields) if field.column and TYPES[field.column] == NUMBER}
        texts = (
            (number, [_figure(cell) if n in numeric else _text(cell) for n, cell in enumerate(cells)])
            for number, cells in rows
        )
        return Source(name, fields, self._batches(name, len(fields), texts))

    def _batches(self, name: str, width: int, rows: Rows) -> Iterator[Batch]:
        def fitted() -> Rows:
            for number, cells in rows:
                if len(cells) == width:
                    yield number, cells
                elif any(map(str.strip, cells[width:])):
                    self.reject(name, number, f"the row has {len(cells)} cells and the header {width}", cells)
                else:
                    yield number, (cells + [""] * width)[:width]

        stream = iter(fitted())
        while chunk := list(islice(stream, BATCH_ROWS)):
            numbers, records = zip(*chunk, strict=True)
            yield pa.array(numbers, COUNT), [pa.array(cells, TEXT) for cells in zip(*records, strict=True)]


def _without_formula_guard(cells: pa.Array) -> pa.Array:
    """Drop the apostrophe that keeps a spreadsheet from running a cell, as in our own CSV exports."""
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, r"^'('*\s*[=+@-])", r"\1")


def _json_object(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line, parse_constant=lambda _: None)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _text(value: object) -> str:
    match value:
        case str():
            return value if value.isascii() else value.encode(errors="replace").decode()  # half an emoji
        case None:
            return ""
        case float():
            return repr(value).removesuffix(".0")
        case list() | dict():
            return _text(json.dumps(value, ensure_ascii=False, default=str))
        case _:
            return str(value)


def _figure(value: object) -> str:
    """A stored number is spelt so that it has one reading: 1.250 as text could be 1,250."""
    text = _text(value)
    return text + "0" if isinstance(value, float) and re.search(r"\.\d{3}$", text) else text


def _plain_array(values: pa.Array, field: Field) -> pa.Array:
    """A Parquet column as text, unless its type is the one wanted or, in a carried column, a simple one."""
    values = values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
    kind, wanted = values.type, TYPES.get(field.column or "")
    is_number = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)
    if pa.types.is_floating(kind):
        values = pc.if_else(pc.is_nan(values), None, values)
    if is_number and (wanted == NUMBER or (wanted is None and not pa.types.is_integer(kind))):
        return values if kind == NUMBER else values.cast(TEXT).cast(NUMBER)  # by way of text, a float32 23.1 is 23.1
    if pa.types.is_timestamp(kind) and wanted in (TIME, None):
        return values.cast(TIME, safe=False)
    if kind == wanted or (wanted is None and (is_number or kind in (WORDS, pa.bool_(), pa.date32()))):
        return values
    if pa.types.is_nested(kind) or pa.types.is_floating(kind) or "binary" in str(kind):
        return pa.array(map(_text, values.to_pylist()), TEXT)
    return values.cast(TEXT)
