"""Records as Arrow tables and as Parquet."""

from collections.abc import Sequence
from operator import attrgetter

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.schema.columns import Table


def to_table(table: Table, records: Sequence[object]) -> pa.Table:
    """Typed by the declaration and never by the values, so that every part has one schema."""
    if not records:
        return table.arrow.empty_table()
    columns = zip(*map(attrgetter(*table.names), records), strict=True)
    arrays = [pa.array(values, column.type) for column, values in zip(table.columns, columns, strict=True)]
    return pa.Table.from_arrays(arrays, schema=table.arrow)


def to_parquet(rows: pa.Table) -> bytes:
    if not len(rows):
        return b""
    written = pa.BufferOutputStream()
    pq.write_table(rows, written, compression="zstd", write_statistics=False)
    return bytes(written.getvalue())


def from_parquet(content: bytes) -> pa.Table:
    return pq.ParquetFile(pa.BufferReader(content)).read(use_threads=False)
