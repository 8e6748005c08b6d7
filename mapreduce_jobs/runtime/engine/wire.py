"""How a table travels through the shuffle: as one line of text, a compressed Arrow stream in base64."""

from binascii import a2b_base64, b2a_base64

import pyarrow as pa

_ZSTD = pa.Codec("zstd", compression_level=1)


class BatchProtocol:
    """An mrjob protocol: a text key, a tab, and an encoded table that stays encoded until a stage needs it."""

    def read(self, line: bytes) -> tuple[str, bytes]:
        key, _, payload = line.partition(b"\t")
        return key.decode(), payload

    def write(self, key: str, payload: bytes) -> bytes:
        return key.encode() + b"\t" + payload


def pack(table: pa.Table) -> tuple[bytes, int]:
    """The compressed stream, and its size before."""
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    stream = sink.getvalue()
    return _ZSTD.compress(stream, asbytes=True), len(stream)


def unpack(packed: bytes, size: int) -> pa.Table:
    return pa.ipc.open_stream(_ZSTD.decompress(packed, size)).read_all()


def encode(table: pa.Table) -> bytes:
    packed, size = pack(table)
    return b"%d " % size + b2a_base64(packed, newline=False)


def decode(payload: bytes) -> pa.Table:
    size, _, packed = payload.partition(b" ")
    return unpack(a2b_base64(packed), int(size))
