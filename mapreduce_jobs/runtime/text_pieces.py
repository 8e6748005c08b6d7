"""Cut a local text file into pieces that tasks read for themselves, which spares mrjob's serial copy of it."""

import json
from collections.abc import Iterator
from pathlib import Path

PIECE_BYTES = 1 << 20


def name_pieces(path: Path) -> Iterator[str]:
    for start in range(0, path.stat().st_size, PIECE_BYTES):
        yield json.dumps([str(path.resolve()), start, start + PIECE_BYTES])


def read_piece(name: str) -> bytes:
    """The whole lines that begin within the piece."""
    path, start, end = json.loads(name)
    with Path(path).open("rb") as file:
        if start:
            file.seek(start - 1)
            file.readline(end - start + 1)
        if file.tell() >= end:
            return b""
        text = file.read(end - file.tell())
        return text if text.endswith(b"\n") else text + file.readline()
