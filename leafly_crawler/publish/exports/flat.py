"""A finished table as rows of plain cells, which every export format can hold."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import TEXT, WORDS, Column, Table
from mapreduce_jobs.steps.tables import TABLES

BATCH_ROWS = 8_192

CODEBOOK = Table(
    "codebook",
    "One row a column of an exported table.",
    (
        Column("table", TEXT, "The table."),
        Column("column", TEXT, "The column's name in this export."),
        Column("type", TEXT, "string, number, integer, boolean, date or datetime (UTC)."),
        Column("unit", TEXT, "Unit of measure."),
        Column("meaning", TEXT, "What the column holds."),
    ),
)


@dataclass(frozen=True)
class FlatTable:
    table: Table
    file: pq.ParquetFile

    @property
    def rows(self) -> int:
        return int(self.file.metadata.num_rows)

    def batches(self) -> Iterator[list[pa.Array]]:
        for batch in self.file.iter_batches(BATCH_ROWS):
            yield list(map(_flat_values, batch.columns))


def open_flat(path: Path) -> FlatTable:
    try:
        file = pq.ParquetFile(path, pre_buffer=False)
    except pa.ArrowInvalid:
        raise InputError(f"{path} is damaged. Make it again with: leafly process {path.parent.parent}") from None
    table = TABLES[path.stem]
    declared = {column.name: column for column in table.columns}
    columns = (declared.get(field.name) or _carried(field) for field in file.schema_arrow)
    return FlatTable(replace(table, columns=tuple(map(_flat_column, columns))), file)


def codebook(tables: list[Table]) -> FlatTable:
    rows = [
        dict(zip(CODEBOOK.names, (t.name, c.name, type_name(c.type), c.unit or None, c.meaning), strict=True))
        for t in tables
        for c in t.columns
    ]
    buffer = pa.BufferOutputStream()
    pq.write_table(pa.Table.from_pylist(rows, CODEBOOK.arrow), buffer)
    return FlatTable(CODEBOOK, pq.ParquetFile(pa.BufferReader(buffer.getvalue())))


def type_name(kind: pa.DataType) -> str:
    """The type's name in a Frictionless table schema."""
    tests = {
        "number": pa.types.is_floating,
        "integer": pa.types.is_integer,
        "boolean": pa.types.is_boolean,
        "datetime": pa.types.is_timestamp,
        "date": pa.types.is_date,
    }
    return next((name for name, test in tests.items() if test(kind)), "string")


def _carried(field: pa.Field) -> Column:
    return Column(field.name, field.type, f"From the imported table: {field.name}.")


def _flat_column(column: Column) -> Column:
    if column.type != WORDS:
        return column
    return replace(column, type=TEXT, meaning=f"{column.meaning} Several are joined by semicolons.")


def _flat_values(values: pa.Array) -> pa.Array:
    if pa.types.is_list(values.type):
        return pc.binary_join(values, ";")
    if pa.types.is_floating(values.type):
        return pc.if_else(pc.is_finite(values), values, None)
    return values.cast(TEXT) if type_name(values.type) == "string" else values
