"""Which reducer gets a row. The answer is the same in every process, which Python's hash() is not."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, taken


def by_hash(keys: pa.Array | pa.ChunkedArray, buckets: int) -> Codes:
    """Rows with equal keys meet in one bucket. Integers are taken to be hashes already."""
    if keys.type == pa.int64():
        return np.asarray(keys, np.int64) % buckets
    values, positions = distinct(keys)
    hashes = np.array([crc32(value or b"") for value in values.cast(pa.binary()).to_pylist()], np.int64)
    return (hashes % buckets)[positions]


def by_range(keys: pa.ChunkedArray, boundaries: list[str]) -> Codes:
    """Buckets in key order, so that sorting each bucket sorts the whole table."""
    values, positions = distinct(keys)
    merged = pa.concat_arrays([pa.array(boundaries, pa.string()), values])
    order = pc.sort_indices(merged).to_numpy()
    passed = np.empty(len(merged), np.int64)
    passed[order] = np.cumsum(order < len(boundaries))
    return passed[len(boundaries) :][positions]


def split(rows: pa.Table, buckets: Codes) -> Iterator[tuple[int, pa.Table]]:
    """Each bucket that has rows, with its rows in their present order."""
    rows, start = taken(rows, np.argsort(buckets.astype(np.uint16), kind="stable")), 0
    for bucket, size in enumerate(np.bincount(buckets).tolist()):
        if size:
            yield bucket, rows.slice(start, size)
        start += size
