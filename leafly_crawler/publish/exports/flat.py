"""A finished table as rows of plain cells, which every export format can hold."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.schema.columns import TEXT, WORDS, Column, Table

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

Derivation = tuple[str, Callable[[pa.Array], pa.Array]]  # a column of the file, and what is made from it


@dataclass(frozen=True)
class FlatTable:
    table: Table
    file: pq.ParquetFile
    users_columns: frozenset[str] = frozenset()
    derived: dict[str, Derivation] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return int(self.file.metadata.num_rows)

    def only(self, names: Iterable[str]) -> "FlatTable":
        kept = set(names)
        return replace(self, table=replace(self.table, columns=tuple(c for c in self.table.columns if c.name in kept)))

    def batches(self, start: int = 0, stop: int | None = None) -> Iterator[list[pa.Array]]:
        makers = [self.derived.get(name, (name, flat_values)) for name in self.table.names]
        stop, position = self.rows if stop is None else stop, 0
        for batch in self.file.iter_batches(BATCH_ROWS, columns=list(dict(makers))):
            wanted = batch[max(0, start - position) : max(0, stop - position)]
            position += len(batch)
            if len(wanted):
                yield [make(wanted[source]) for source, make in makers]
            if position >= stop:
                return


def open_flat(path: Path, table: Table) -> FlatTable:
    file = pq.ParquetFile(path, pre_buffer=False)
    columns = declared_columns(file.schema_arrow, table)
    users_columns = frozenset(column.name for column in columns if column not in table.columns)
    return FlatTable(replace(table, columns=tuple(map(_flat_column, columns))), file, users_columns)


def declared_columns(schema: pa.Schema, table: Table) -> list[Column]:
    """The file decides the type: in a run of an earlier format, a user's column may bear a name that is ours now."""
    types = dict(zip(schema.names, schema.types, strict=True))
    # Compared and not looked up, as a list's type has another hash once it is read from Parquet.
    declared = {column.name: column for column in table.columns if types.get(column.name) == column.type}
    return [declared.get(each.name) or _carried(each) for each in schema]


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


def _carried(carried: pa.Field) -> Column:
    return Column(carried.name, carried.type, f"From the imported table: {carried.name}.")


def _flat_column(column: Column) -> Column:
    if not pa.types.is_list(column.type):
        return column
    return replace(column, type=TEXT, meaning=f"{column.meaning} Several are joined by semicolons.")


def flat_values(values: pa.Array) -> pa.Array:
    if pa.types.is_list(values.type):
        return pc.binary_join(values.cast(WORDS), ";")
    if pa.types.is_floating(values.type):
        return pc.if_else(pc.is_finite(values), values, None)
    return values.cast(TEXT) if type_name(values.type) == "string" else values
