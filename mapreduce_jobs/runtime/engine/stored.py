"""Batches on this machine's disk. A shuffle sorts the notes of where they lie, and the batches stay where they are."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Stored(NamedTuple):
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
        return [Stored(key, str(path), file.tell(), file.write(payload)) for key, payload in pairs]
