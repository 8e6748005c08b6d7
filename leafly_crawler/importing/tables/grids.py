"""A file of any format as the tables that it holds, in batches, before anything is known of their columns."""

from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.importing.inputs import Input
from leafly_crawler.importing.tables.cells import STORED, as_cells
from leafly_crawler.importing.tables.headers import Choices
from leafly_crawler.importing.tables.layout import Layout, Sections, SetAside
from leafly_crawler.importing.tables.option_lists import Record
from leafly_crawler.importing.tables.records import Flattener
from leafly_crawler.schema.columns import COUNT, TEXT
from leafly_crawler.tabular.cells import Row, StoredNumber, cell_text
from leafly_crawler.tabular.delimited import split_lines
from leafly_crawler.tabular.files import Format, NotATable, format_of, stata_records
from leafly_crawler.tabular.json_values import read_values
from leafly_crawler.tabular.text import read_lines
from leafly_crawler.tabular.workbooks import read_sheets

BATCH_ROWS = 8_192
MAX_COLUMNS = 2_000

Batch = tuple[pa.Array, list[pa.Array]]  # row numbers, and an array a column
_Values = Callable[[SetAside], Iterator[tuple[int, Any]]]

_CLAIMS = {".xlsx": "an xlsx workbook", ".parquet": "Parquet", ".json": "JSON", ".jsonl": "JSON Lines"}
_TABLE_ENDINGS = {"", ".csv", ".tsv", ".txt", ".tab", ".dat", ".ndjson", ".jl", ".gz", *_CLAIMS}


@dataclass(eq=False)
class Log:
    """What there is to say of one sheet or file. It is passed on only if that turns out to hold listings."""

    name: str  # the file's, with any sheet
    notes: list[str] = field(default_factory=list)
    rejects: list[tuple[int, str, object]] = field(default_factory=list)

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")

    def reject(self, row: int, reason: str, record: object) -> None:
        self.rejects.append((row, reason, record))


@dataclass(frozen=True)
class Grid:
    log: Log
    kind: str  # such as CSV, or Shopify export
    headers: list[str]
    batches: Iterator[Batch]
    sheet: str | None = None
    separator: str = ""  # "" where the file stores numbers as numbers
    sections: Sections | None = None  # only a table that people lay out has headings
    meant: dict[int, str] = field(default_factory=dict)  # columns that the table's shape explains; "" is none of ours
    of_options: Collection[str] = ()  # the headers of lists that were split, an item to each option

    @property
    def name(self) -> str:
        return self.log.name

    def rows(self) -> Iterator[tuple[int, list[str | None]]]:
        for numbers, arrays in self.batches:
            columns = (as_cells(values).to_pylist() for values in arrays)
            yield from ((number, cells) for number, *cells in zip(numbers.to_pylist(), *columns, strict=True))


def batches_of(rows: Iterable[Row], *, has_stored_numbers: bool) -> Iterator[Batch]:
    """The rows must be of one length."""
    stream = iter(rows)
    while True:
        numbers: list[int] = []
        cells: list[str] = []  # one flat list is far quicker to convert, and to collect, than a list for each row
        for number, row in islice(stream, BATCH_ROWS):
            numbers.append(number)
            cells += row
        if not numbers:
            return
        if has_stored_numbers:
            cells = [cell + STORED if type(cell) is StoredNumber and cell[-4:-3] == "." else cell for cell in cells]
        flat, width = pa.array(cells, pa.large_string()), len(cells) // len(numbers)
        yield pa.array(numbers, COUNT), [flat.take(pa.arange(n, len(flat), width)).cast(TEXT) for n in range(width)]


@dataclass(frozen=True)
class GridReader:
    file: Input
    choices: Choices
    note: Callable[[str], None]  # for what holds whether or not a sheet has listings

    def grids(self) -> Iterator[Grid]:
        """Each table's rows must be read before the next is asked for."""
        path, name = self.file.path, self.file.name
        match self._format():
            case "Parquet":
                yield self._parquet()
            case "workbook":
                yield from self._workbook()
            case "Stata":
                yield self._from_records("Stata", lambda _: enumerate(stata_records(path, name), 1))
            case "JSON":
                yield self._from_records("JSON", self._json)
            case "text":
                separator, rows = split_lines(self._lines(), self.choices.is_known, name)
                yield from self._laid_out(name, "TSV" if separator == "\t" else "CSV", rows, None, separator)

    def _format(self) -> Format:
        path, name = self.file.path, self.file.name
        suffix = PurePath(name).suffix.lower()
        try:
            kind = format_of(path, name, self.choices.options.encoding)
        except InputError as error:
            if self.file.is_named or suffix in _TABLE_ENDINGS or isinstance(error, NotATable):
                raise
            raise NotATable(f"{name} is not a table.") from None
        if kind == "text" and suffix in _CLAIMS and path.stat().st_size:
            claim = _CLAIMS[suffix]
            raise InputError(f"{name} is not {claim}, by how it begins. If it is CSV, end its name with .csv.")
        return kind

    def _lines(self) -> Iterator[str]:
        return read_lines(self.file.path, self.file.name, self.choices.options.encoding)

    def _workbook(self) -> Iterator[Grid]:
        chosen = self.choices.options.sheet
        for sheet in read_sheets(self.file.path, self.file.name, chosen):
            name = f"{self.file.name}, sheet {sheet.title}"
            if sheet.is_hidden and not chosen:
                self.note(f"{name} is hidden, and was not read. To read it, name it with --sheet.")
            else:
                yield from self._laid_out(name, "workbook", sheet.rows, sheet.title, "")

    def _laid_out(self, name: str, kind: str, rows: Iterator[Row], sheet: str | None, separator: str) -> Iterator[Grid]:
        log = Log(name)
        layout = Layout(name, rows, self.choices, log.reject, is_text=bool(separator))
        if layout.rows_above:
            self.note(f"{name}: the header is in row {layout.header_row}. The rows above it were skipped.")
        for header, fitted in layout.tables():
            batches = batches_of(fitted, has_stored_numbers=not separator)
            yield Grid(log, kind, header, batches, sheet, separator, layout.sections)

    def _json(self, reject: SetAside) -> Iterator[tuple[int, Any]]:
        header = None
        for number, value in read_values(self._lines(), self.file.name, lambda n, line, why: reject(n, why, line)):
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

        def values(_: SetAside) -> Iterator[tuple[int, Any]]:
            return enumerate((row for batch in file.iter_batches(BATCH_ROWS) for row in batch.to_pylist()), 1)

        file = pq.ParquetFile(self.file.path, pre_buffer=False, buffer_size=2**20)
        if any("struct<" in str(kind) for kind in file.schema_arrow.types):
            return self._from_records("Parquet", values)
        return Grid(Log(self.file.name), "Parquet", file.schema_arrow.names, batches())

    def _from_records(self, kind: str, values: _Values) -> Grid:
        """The file is read twice, since any record may bring a new key."""
        log, flattener = Log(self.file.name), Flattener(self.choices.meanings)

        def records(reject: SetAside) -> Iterator[tuple[int, Record]]:
            for number, value in values(reject):
                if isinstance(value, dict):
                    yield from ((number, row) for row in flattener.rows(value))
                else:
                    reject(number, "the item is not a JSON object", value)

        keys: Record = {}
        for _, record in records(lambda *_: None):
            keys |= record
            if len(keys) > MAX_COLUMNS:
                break
        rows = ((number, [cell_text(record.get(key)) for key in keys]) for number, record in records(log.reject))
        return Grid(log, kind, list(map(cell_text, keys)), batches_of(rows, has_stored_numbers=True))
