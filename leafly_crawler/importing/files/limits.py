"""Limits on what a file may unpack to. Each is far above what saved menus need."""

from dataclasses import dataclass
from io import RawIOBase
from typing import Any

from leafly_crawler.importing.files.inputs import Refused

MB = 10**6
LARGEST_REPLY = 100 * MB
DEEPEST_ARCHIVE = 4
MOST_MEMBERS = 500_000
GREATEST_RATIO = 200  # menus pack to between a fifth and a fortieth of their size
ALWAYS_ALLOWED = 250 * MB


@dataclass
class Allowance:
    """What one file on disk may still unpack to, with all the archives inside it."""

    size: int
    members: int = MOST_MEMBERS

    @classmethod
    def of(cls, packed_size: int) -> "Allowance":
        return cls(max(ALWAYS_ALLOWED, GREATEST_RATIO * packed_size))

    def check(self, size: int, members: int = 0) -> None:
        if size > self.size:
            raise Refused(f"it unpacks to over {GREATEST_RATIO} times its size. Unpack it yourself, if that is right")
        if members > self.members:
            raise Refused(f"it holds over {MOST_MEMBERS:,} files. Unpack it yourself, if that is right")

    def spend(self, size: int, members: int = 0) -> None:
        self.check(size, members)
        self.size -= size
        self.members -= members


class Metered(RawIOBase):
    """A stream of unpacked bytes that stops at the allowance, whatever size its archive declared."""

    def __init__(self, stream: Any, allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._stream.read1(len(buffer))
        self._allowance.spend(len(chunk))
        buffer[: len(chunk)] = chunk
        return len(chunk)


def too_large() -> Refused:
    return Refused(
        f"it is a single JSON value or page of over {LARGEST_REPLY // MB} MB. "
        "Save it as JSON Lines, with one reply or one product on each line"
    )
