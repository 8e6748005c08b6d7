"""How a table travels through the shuffle: as one line of text, a compressed Arrow stream in base64."""

from binascii import a2b_base64, b2a_base64
from functools import cache, partial

import pyarrow as pa

_ZSTD = pa.Codec("zstd", compression_level=1)
_WHOLE_SCHEMA = b"schema"


class BatchProtocol:
    """An mrjob protocol: a text key, a tab, and an encoded table that stays encoded until a stage needs it."""

    def read(self, line: bytes) -> tuple[str, bytes]:
        key, _, payload = line.partition(b"\t")
        return key.decode(), payload

    def write(self, key: str, payload: bytes) -> bytes:
        return key.encode() + b"\t" + payload


def encode(table: pa.Table) -> bytes:
    """Columns that hold only nulls, as most do, travel as their names and types."""
    filled = table.select([n for n, column in enumerate(table.columns) if n == 0 or column.null_count < len(column)])
    filled = filled.replace_schema_metadata({_WHOLE_SCHEMA: table.schema.serialize().to_pybytes()})
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, filled.schema) as writer:
        writer.write_table(filled)
    stream = sink.getvalue()
    return b"%d " % len(stream) + b2a_base64(_ZSTD.compress(stream), newline=False)


def decode(payload: bytes) -> pa.Table:
    size, _, packed = payload.partition(b" ")
    filled = pa.ipc.open_stream(_ZSTD.decompress(a2b_base64(packed), int(size))).read_all()
    schema = pa.ipc.read_schema(pa.py_buffer(filled.schema.metadata[_WHOLE_SCHEMA]))
    columns, empty = dict(zip(filled.column_names, filled.columns, strict=True)), cache(partial(pa.nulls, len(filled)))
    return pa.Table.from_arrays(
        [columns[f.name] if f.name in columns else empty(f.type) for f in schema], schema=schema
    )
