"""An Excel workbook in which text is always text.

XlsxWriter, which makes the coders' sheets, takes a table cell by cell, and needs five times as long for an export.
"""

from collections.abc import Iterator
from datetime import date
from math import ceil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from rustpy_xlsxwriter import write_worksheets

from leafly_crawler.errors import LeaflyError
from leafly_crawler.publish.exports.flat import FlatTable, type_name
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, TIME

SHEET_ROWS = 1_048_575  # below the header
CELL_CHARACTERS = 32_767  # in UTF-16, where an emoji is two
EXACT_INTEGERS = 10**15
FIRST_DAY = date(1900, 3, 1)  # Excel has no dates before 1900, and counts a 29 February in it

_CELL_TYPES = {"integer": COUNT, "number": NUMBER, "datetime": TIME, "date": pa.date32()}


def write_xlsx(flat: FlatTable, path: Path) -> list[str]:
    """Rows that one sheet cannot hold go on in the next: products, products_2..."""
    name, sheet_count = flat.table.name[:28], max(1, ceil(flat.rows / SHEET_ROWS))
    titles = [name, *(f"{name}_{n}" for n in range(2, sheet_count + 1))]
    as_text = _columns_beyond_excel(flat)
    kinds = [TEXT if c.name in as_text else _CELL_TYPES.get(type_name(c.type), c.type) for c in flat.table.columns]
    schema = pa.schema(zip(flat.table.names, kinds, strict=True))
    cut: list[str] = []

    def batches(start: int) -> Iterator[pa.RecordBatch]:
        for arrays in flat.batches(start, start + SHEET_ROWS):
            cells = [values.cast(kind, safe=False) for values, kind in zip(arrays, kinds, strict=True)]
            yield pa.record_batch([_fitted(each, cut) if each.type == TEXT else each for each in cells], schema)

    sheets = [
        (title, pa.RecordBatchReader.from_batches(schema, batches(n * SHEET_ROWS))) for n, title in enumerate(titles)
    ]
    try:
        write_worksheets(
            sheets,
            str(path),
            freeze_panes={"general": {"row": 1}},
            datetime_format="yyyy-mm-dd hh:mm:ss",
            bold_headers=True,
            column_width={"general": 19},
        )
    except BaseException as error:
        # A full disk comes as any of these. Rust's panic has no class to import.
        if not (isinstance(error, RuntimeError | ValueError) or type(error).__name__ == "PanicException"):
            raise
        raise LeaflyError(f"{path.name} could not be written: {error}") from None
    notes = []
    if sheet_count > 1:
        notes.append(f"{path.name} has more rows than a sheet holds. Its sheets are {', '.join(titles)}.")
    if cut:
        notes.append(f"{path.name}: {len(cut):,} texts were cut to fit a cell. CSV and Stata keep them whole.")
    return notes


def _columns_beyond_excel(flat: FlatTable) -> set[str]:
    """Long integers would lose digits, and early dates their value, so such a column is written as text."""
    names = [column.name for column in flat.table.columns if type_name(column.type) in ("integer", "date", "datetime")]
    found = set()
    for arrays in flat.only(names).batches() if names else []:
        for name, values in zip(names, arrays, strict=True):
            if pa.types.is_integer(values.type):
                beyond = pc.greater_equal(pc.abs(values.cast(NUMBER, safe=False)), float(EXACT_INTEGERS))
            else:
                beyond = pc.less(values.cast(pa.date32(), safe=False), FIRST_DAY)
            if beyond.true_count:
                found.add(name)
    return found


def _fitted(texts: pa.Array, cut: list[str]) -> pa.Array:
    if (pc.max(pc.binary_length(texts)).as_py() or 0) <= CELL_CHARACTERS:
        return texts
    whole = texts.to_pylist()
    fitted = [text and text.encode("utf-16-le")[: 2 * CELL_CHARACTERS].decode("utf-16-le", "ignore") for text in whole]
    cut += [text[:20] for text, original in zip(fitted, whole, strict=True) if text != original]
    return pa.array(fitted, TEXT)
