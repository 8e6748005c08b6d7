"""Small operations on Arrow columns that the stages share."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Codes = NDArray[np.int64]

_LARGEST_CODE = np.iinfo(np.int64).max


def whole(column: pa.ChunkedArray) -> pa.Array:
    """As `column.combine_chunks`, which copies even a single chunk."""
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def distinct(column: pa.ChunkedArray | pa.Array) -> tuple[pa.Array, Codes]:
    """The distinct values, null among them, and each row's position in them."""
    if len(column) and column.null_count == len(column):
        return pa.nulls(1, column.type), np.zeros(len(column), np.int64)
    if isinstance(column, pa.ChunkedArray):
        column = whole(column)
    encoded = pc.dictionary_encode(column, null_encoding="encode")
    return encoded.dictionary, encoded.indices.to_numpy().astype(np.int64)


def distinct_rows(rows: pa.Table) -> tuple[pa.Table, Codes]:
    """The distinct rows, in order of their first column's values as these appear, and each row's position in them."""
    codes, size = np.zeros(len(rows), np.int64), 1
    for column in rows.columns:
        if column.null_count < len(column):
            values, positions = distinct(column)
            if size * len(values) > _LARGEST_CODE:
                present, codes = np.unique(codes, return_inverse=True)
                size = len(present)
            codes, size = codes * len(values) + positions, size * len(values)
    _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
    return taken(rows, first), codes


def map_distinct(column: pa.ChunkedArray | pa.Array, function: Callable[[Any], str | None]) -> pa.Array:
    """Apply a function to a column, calling it once for each distinct value. Null stays null."""
    values, positions = distinct(column)
    results = [None if value is None else function(value) for value in values.to_pylist()]
    return pa.array(results, pa.string()).take(positions)


def is_among(column: pa.ChunkedArray, values: pa.Array | pa.ChunkedArray) -> NDArray[np.bool_]:
    """As `pc.is_in`, which would look up every row of a dictionary column and not just its dictionary."""
    if not pa.types.is_dictionary(column.type):
        return np.asarray(pc.is_in(column, values))
    marks = [pc.is_in(chunk.dictionary, values).take(chunk.indices) for chunk in column.chunks]
    return np.asarray(pa.chunked_array(marks, pa.bool_()).fill_null(False))


def with_columns(rows: pa.Table, columns: dict[str, pa.Array]) -> pa.Table:
    """The table with these columns replaced or added."""
    return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | columns)


def taken(rows: pa.Table, positions: Codes | pa.Array) -> pa.Table:
    """As `rows.take`, with no work for the many columns that a source leaves empty."""
    positions = pa.array(positions)
    return _each_filled(rows, len(positions), lambda column: column.take(positions))


def filtered(rows: pa.Table, marks: NDArray[np.bool_] | pa.Array | pa.ChunkedArray) -> pa.Table:
    """As `rows.filter`, likewise. No mark may be null."""
    count, marks = int(np.count_nonzero(marks)), pa.array(np.asarray(marks, bool))
    return rows if count == len(rows) else _each_filled(rows, count, lambda column: column.filter(marks))


def combined(rows: pa.Table) -> pa.Table:
    """As `rows.combine_chunks`, likewise."""
    return _each_filled(rows, len(rows), whole)


def no_values(length: int) -> Callable[[pa.DataType], pa.Array]:
    """Gives a column of nulls of any type. Those of one type share their memory."""
    return cache(partial(pa.nulls, length))


def _each_filled(rows: pa.Table, length: int, change: Callable[[pa.ChunkedArray], pa.Array]) -> pa.Table:
    empty = no_values(length)
    columns = [empty(column.type) if column.null_count == len(column) else change(column) for column in rows.columns]
    return pa.Table.from_arrays(columns, schema=rows.schema)
