"""Limits on what a file may unpack to. Each is far above what saved menus need."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import RawIOBase
from typing import Any

from leafly_crawler.importing.files.inputs import Refused
from leafly_crawler.storage.json_values import DEEPEST_JSON, TOO_DEEP

MB = 10**6
LARGEST_REPLY = 100 * MB
DEEPEST_ARCHIVE = 4
MOST_MEMBERS = 500_000
GREATEST_RATIO = 200  # menus pack to between a fifth and a fortieth of their size
ALWAYS_ALLOWED = 250 * MB
BYTES_PER_MEMBER = 10  # a file's name and place take more than this, unless archives repeat within one another
MEMBERS_ALWAYS_ALLOWED = 1_000

_LEVELS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}


class OverAllowance(Refused):
    """It stops the outermost archive, since all those inside share its allowance."""


@dataclass
class Allowance:
    """What one file on disk may still unpack to, with all the archives inside it."""

    size: int
    most_members: int
    members: int = 0

    @classmethod
    def of(cls, packed_size: int) -> "Allowance":
        members = min(MOST_MEMBERS, max(MEMBERS_ALWAYS_ALLOWED, packed_size // BYTES_PER_MEMBER))
        return cls(max(ALWAYS_ALLOWED, GREATEST_RATIO * packed_size), members)

    def check(self, size: int, members: int = 0) -> None:
        if size > self.size:
            raise OverAllowance(
                f"it unpacks to over {GREATEST_RATIO} times its size. Unpack it yourself, if that is right"
            )
        if self.members + members > self.most_members:
            raise OverAllowance(
                f"it holds over {self.most_members:,} files, which is the limit for an archive of its size. "
                "Unpack it yourself, if that is right"
            )

    def spend(self, size: int, members: int = 0) -> None:
        self.check(size, members)
        self.size -= size
        self.members += members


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


def json_events(file: Any) -> Any:
    """ijson's events. It spells out each one's path, so its memory grows with the square of the depth."""
    import ijson

    def checked() -> Iterator[tuple[str, Any]]:
        depth = 0
        for event in ijson.basic_parse(file, use_float=True):
            if (depth := depth + _LEVELS.get(event[0], 0)) > DEEPEST_JSON:
                raise Refused(f"it {TOO_DEEP}")
            yield event

    return ijson.parse(checked())


def too_large() -> Refused:
    return Refused(
        f"it is a single JSON value or page of over {LARGEST_REPLY // MB} MB. "
        "Save it as JSON Lines, with one reply or one product on each line"
    )
