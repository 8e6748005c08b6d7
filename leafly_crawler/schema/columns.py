"""How a column is declared. Arrow schemas, the data dictionary and export labels all come from these declarations."""

import dataclasses
from collections.abc import Iterable
from datetime import datetime
from types import NoneType, UnionType
from typing import Any, get_args

import pyarrow as pa

from leafly_crawler.schema.sharing import Shown

TEXT = pa.string()
NUMBER = pa.float64()
COUNT = pa.int64()
YES_NO = pa.bool_()
TIME = pa.timestamp("us", tz="UTC")
WORDS = pa.list_(pa.string())

_ARROW_TYPES: dict[object, pa.DataType] = {
    str: TEXT,
    float: NUMBER,
    int: COUNT,
    bool: YES_NO,
    datetime: TIME,
    list[str]: WORDS,
}


@dataclasses.dataclass(frozen=True)
class Column:
    name: str
    type: pa.DataType
    meaning: str
    unit: str = ""
    required: bool = False
    shared: Shown | None = None  # text is left out of what is shared, unless this says which values may be shown

    @property
    def is_shared(self) -> bool:
        wordless = (pa.types.is_floating, pa.types.is_integer, pa.types.is_boolean, pa.types.is_temporal)
        return self.shared is not None or any(test(self.type) for test in wordless)


@dataclasses.dataclass(frozen=True)
class Table:
    name: str
    meaning: str
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()  # the columns that identify a row, and by which the table is sorted

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def arrow(self) -> pa.Schema:
        return arrow_schema(self.columns)

    def of_rows(self, rows: list[dict[str, Any]]) -> pa.Table:
        """Sorted by the key."""
        return pa.Table.from_pylist(rows, self.arrow).sort_by([(name, "ascending") for name in self.key])

    def conform(self, rows: pa.Table, *, fill: bool = True) -> pa.Table:
        """The declared columns in order, then any others that `rows` has. With `fill`, an absent one is null."""
        present, declared = set(rows.column_names), set(self.names)
        columns = {
            c.name: rows[c.name].cast(c.type) if c.name in present else pa.nulls(len(rows), c.type)
            for c in self.columns
            if fill or c.name in present
        }
        return pa.table(columns | {name: rows[name] for name in rows.column_names if name not in declared})


def arrow_schema(columns: Iterable[Column]) -> pa.Schema:
    return pa.schema([(column.name, column.type) for column in columns])


def column(meaning: str, unit: str = "", *, required: bool = False, shared: Shown | None = None) -> Any:
    """Declare a record's field as a column. It defaults to null, so that validation can name what is missing."""
    declared = {"meaning": meaning, "unit": unit, "required": required, "shared": shared}
    return dataclasses.field(default=None, metadata=declared)


def columns_of(record: type) -> tuple[Column, ...]:
    return tuple(Column(f.name, _arrow_type(f.type), **f.metadata) for f in dataclasses.fields(record))


def _arrow_type(annotation: object) -> pa.DataType:
    if isinstance(annotation, UnionType):
        (annotation,) = (member for member in get_args(annotation) if member is not NoneType)
    return _ARROW_TYPES[annotation]
