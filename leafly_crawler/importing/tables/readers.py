"""A file of any format as the tables that it holds."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.choices import Choices
from leafly_crawler.importing.tables.grid import BATCH_ROWS, MAX_COLUMNS, Batch, Grid, batches_of
from leafly_crawler.importing.tables.layout import Layout
from leafly_crawler.importing.tables.records import Record, flat_rows
from leafly_crawler.importing.tables.request import Reject, TableFile, TableOptions
from leafly_crawler.storage.any_table import NotATable, format_of, stata_records
from leafly_crawler.storage.cell_text import cell_text
from leafly_crawler.storage.delimited import Row, encoding_advice, read_lines, split_lines
from leafly_crawler.storage.json_values import read_values
from leafly_crawler.storage.workbook import read_sheets

_TABLE_ENDINGS = {"", ".csv", ".tsv", ".txt", ".tab", ".dat", ".json", ".jsonl", ".ndjson", ".jl", ".gz"}
_CLAIMS = {".xlsx": "an xlsx workbook", ".parquet": "Parquet", ".json": "JSON", ".jsonl": "JSON Lines"}

Values = Callable[[Reject], Iterator[tuple[int, Any]]]


@dataclass(frozen=True)
class Reader:
    file: TableFile
    options: TableOptions
    choices: Choices
    reject: Reject
    note: Callable[[str], None]

    def grids(self) -> Iterator[Grid]:
        """Each table's rows must be read before the next is asked for."""
        name, encoding = self.file.name, self.options.encoding
        suffix = PurePath(name).suffix.lower()
        try:
            kind = format_of(self.file.path, name, encoding, encoding_advice(encoding))
        except InputError as error:
            if suffix in _TABLE_ENDINGS or suffix in _CLAIMS or not self.file.in_folder:
                raise
            raise NotATable(str(error) if isinstance(error, NotATable) else f"{name} is not a table.") from None
        if kind == "Parquet":
            yield self._parquet()
        elif kind == "workbook":
            yield from self._workbook()
        elif kind == "Stata":
            yield self._from_records(kind, lambda _: enumerate(stata_records(self.file.path, name), 1))
        elif kind == "JSON":
            yield self._from_records("JSON", self._json)
        elif suffix in _CLAIMS and self.file.path.stat().st_size:
            raise InputError(
                f"{name} is not {_CLAIMS[suffix]}, by how it begins. If it is CSV, end its name with .csv."
            )
        else:
            separator, rows = split_lines(self._lines(), self.choices.is_known, name)
            yield from self._laid_out(name, "TSV" if separator == "\t" else "CSV", rows, None, separator)

    def _lines(self) -> Iterator[str]:
        encoding = self.options.encoding
        return read_lines(self.file.path, encoding, encoding_advice(encoding), self.file.name)

    def _workbook(self) -> Iterator[Grid]:
        for sheet in read_sheets(self.file.path, self.file.name, self.options.sheet):
            name = f"{self.file.name}, sheet {sheet.title}"
            if sheet.is_hidden and not self.options.sheet:
                self.note(f"{name} is hidden, and was not read. To read it, name it with --sheet.")
            else:
                yield from self._laid_out(name, "workbook", sheet.rows, sheet.title, "")

    def _laid_out(self, name: str, kind: str, rows: Iterator[Row], sheet: str | None, separator: str) -> Iterator[Grid]:
        layout = Layout(name, rows, self.choices, self.reject, is_text=bool(separator))
        if layout.rows_above:
            self.note(f"{name}: the header is in row {layout.header_row}. The rows above it were skipped.")
        for header, fitted in layout.tables():
            batches = batches_of(fitted, has_figures=not separator)
            yield Grid(name, kind, header, batches, sheet, separator, layout.sections)

    def _json(self, reject: Reject) -> Iterator[tuple[int, Any]]:
        def bad_line(number: int, line: str, reason: str) -> None:
            reject(self.file.name, number, reason, line)

        header = None
        for number, value in read_values(self._lines(), self.file.name, bad_line):
            if isinstance(value, list) and number == 1 and all(isinstance(cell, str) for cell in value):
                header = value
            elif isinstance(value, list) and header and len(value) == len(header):
                yield number, dict(zip(header, value, strict=True))
            else:
                yield number, value

    def _parquet(self) -> Grid:
        def batches() -> Iterator[Batch]:
            start = 1
            stored = file.iter_batches(BATCH_ROWS, use_threads=False)
            with ThreadPoolExecutor(1) as reader:  # the next batch is unpacked while this one is worked on
                coming = reader.submit(next, stored, None)
                while (batch := coming.result()) is not None:
                    coming = reader.submit(next, stored, None)
                    yield pa.arange(start, start + len(batch)), batch.columns
                    start += len(batch)

        def values(_: Reject) -> Iterator[tuple[int, Any]]:
            return enumerate((row for batch in file.iter_batches(BATCH_ROWS) for row in batch.to_pylist()), 1)

        file = pq.ParquetFile(self.file.path, pre_buffer=False, buffer_size=2**20)
        if any("struct<" in str(kind) for kind in file.schema_arrow.types):
            return self._from_records("Parquet", values)
        return Grid(self.file.name, "Parquet", file.schema_arrow.names, batches())

    def _from_records(self, kind: str, values: Values) -> Grid:
        """The file is read twice, since any record may bring a new key."""

        def records(reject: Reject) -> Iterator[tuple[int, Record]]:
            for number, value in values(reject):
                if isinstance(value, dict):
                    yield from ((number, row) for row in flat_rows(value))
                else:
                    reject(self.file.name, number, "the item is not a JSON object", value)

        keys: Record = {}
        for _, record in records(lambda *_: None):
            keys |= record
            if len(keys) > MAX_COLUMNS:
                break
        rows = ((number, [cell_text(record.get(key)) for key in keys]) for number, record in records(self.reject))
        return Grid(self.file.name, kind, list(map(cell_text, keys)), batches_of(rows, has_figures=True))
