"""A table as its file holds it, before anything is known of its columns."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.sections import Sections
from leafly_crawler.schema.columns import COUNT, TEXT
from leafly_crawler.storage.cell_text import Figure, cell_text
from leafly_crawler.storage.delimited import Row

BATCH_ROWS = 8_192
MAX_COLUMNS = 2_000
STORED = "\ue000"  # ends a stored number such as 23.125, which as text could also be 23,125

Batch = tuple[pa.Array, list[pa.Array]]  # row numbers, and an array a column


@dataclass(frozen=True)
class Grid:
    name: str  # the file's, with any sheet
    kind: str  # such as CSV, or Shopify export
    headers: list[str]
    batches: Iterator[Batch]
    sheet: str | None = None
    separator: str = ""  # "" where the file stores numbers as numbers
    sections: Sections | None = None  # only a table that people lay out has headings
    meant: dict[int, str] = field(default_factory=dict)  # columns that the table's shape explains; "" is none of ours


def batches_of(rows: Iterable[Row], *, has_figures: bool) -> Iterator[Batch]:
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
        flat, width = pa.array(_marked(cells) if has_figures else cells, pa.large_string()), len(cells) // len(numbers)
        yield pa.array(numbers, COUNT), [flat.take(pa.arange(n, len(flat), width)).cast(TEXT) for n in range(width)]


def _marked(cells: Iterable[str]) -> list[str]:
    return [cell + STORED if type(cell) is Figure and cell[-4:-3] == "." else cell for cell in cells]


def as_cells(values: pa.Array) -> pa.Array:
    """A column of any type as text."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        texts = pc.if_else(pc.is_nan(values), None, values).cast(TEXT)
        return pc.replace_substring_regex(texts, r"(\.\d{3})$", rf"\1{STORED}")
    if pa.types.is_nested(values.type) or "binary" in str(values.type):
        return pa.array(map(cell_text, values.to_pylist()), TEXT)
    return values.cast(TEXT)
