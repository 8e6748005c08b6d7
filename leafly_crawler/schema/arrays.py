"""Small operations on Arrow columns that the stages share."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int64]


def distinct(column: pa.ChunkedArray | pa.Array) -> tuple[pa.Array, Codes]:
    """The distinct values, null among them, and each row's position in them."""
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)


def distinct_rows(rows: pa.Table) -> tuple[pa.Table, Codes]:
    """The distinct rows, and each row's position in them."""
    codes = first = np.zeros(len(rows), np.int64)
    for column in rows.columns:
        values, positions = distinct(column)
        _, first, codes = np.unique(codes * len(values) + positions, return_index=True, return_inverse=True)
    return rows.take(first), codes


def map_distinct(column: pa.ChunkedArray | pa.Array, function: Callable[[Any], str | None]) -> pa.Array:
    """Apply a function to a column, calling it once for each distinct value. Null stays null."""
    values, positions = distinct(column)
    results = [None if value is None else function(value) for value in values.to_pylist()]
    return pa.array(results, pa.string()).take(positions)


def with_columns(rows: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """The table with these columns replaced or added."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def taken(rows: pa.Table, positions: Codes | pa.Array) -> pa.Table:
    """As `rows.take`, with no work for the many columns that a source leaves empty."""
    empty = cache(partial(pa.nulls, len(positions)))
    columns = [empty(c.type) if c.null_count == len(c) else c.take(positions) for c in rows.columns]
    return pa.Table.from_arrays(columns, schema=rows.schema)
