"""How a table travels through the shuffle: as a compressed Arrow stream, in base64 where it must be a line of text."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from leafly_crawler.schema.arrays import no_values

COMPACT = pa.Codec("zstd", compression_level=1)
QUICK = pa.Codec("zstd", compression_level=-5)  # half as large again, in half the time; either codec reads both
_WHOLE_SCHEMA = b"schema"
_SIZE_BYTES = 8


class BatchProtocol:
    """An mrjob protocol: a text key, a tab, and an encoded table that stays encoded until a stage needs it."""

    def read(self, line: bytes) -> tuple[str, bytes]:
        key, _, payload = line.partition(b"\t")
        return key.decode(), a2b_base64(payload)

    def write(self, key: str, payload: bytes) -> bytes:
        return key.encode() + b"\t" + b2a_base64(payload, newline=False)


def encode(table: pa.Table, codec: pa.Codec = COMPACT) -> bytes:
    """Columns that hold only nulls, as most do, travel as their names and types."""
    filled = table.select([n for n, column in enumerate(table.columns) if n == 0 or column.null_count < len(column)])
    filled = filled.replace_schema_metadata({_WHOLE_SCHEMA: table.schema.serialize().to_pybytes()})
    measure = pa.MockOutputStream()  # a buffer that grew as it was filled would be copied often
    _write(filled, measure)
    stream = pa.allocate_buffer(measure.size())
    _write(filled, pa.FixedSizeBufferWriter(stream))
    return b"".join([len(stream).to_bytes(_SIZE_BYTES), codec.compress(stream)])


def decode(payload: bytes) -> pa.Table:
    stream = COMPACT.decompress(memoryview(payload)[_SIZE_BYTES:], int.from_bytes(payload[:_SIZE_BYTES]))
    filled = pa.ipc.open_stream(stream).read_all()
    schema, types = _schema(filled.schema.metadata[_WHOLE_SCHEMA])
    columns, empty = dict(zip(filled.column_names, filled.columns, strict=True)), no_values(len(filled))
    return pa.Table.from_arrays([columns[n] if n in columns else empty(kind) for n, kind in types], schema=schema)


def _write(table: pa.Table, sink: pa.NativeFile) -> None:
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)


@lru_cache(maxsize=64)
def _schema(serialized: bytes) -> tuple[pa.Schema, list[tuple[str, pa.DataType]]]:
    schema = pa.ipc.read_schema(pa.py_buffer(serialized))
    return schema, list(zip(schema.names, schema.types, strict=True))


class Stored(NamedTuple):
    """A batch on this machine's disk. The local shuffle sorts these notes, and the batches stay where they are."""

    key: str
    path: str
    start: int
    size: int

    def read(self) -> bytes:
        with Path(self.path).open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)


def store(pairs: Iterable[tuple[str, bytes]], path: Path) -> list[Stored]:
    with path.open("wb") as file:
        stored = []
        for key, payload in pairs:
            stored.append(Stored(key, str(path), file.tell(), len(payload)))
            file.write(payload)
        return stored
