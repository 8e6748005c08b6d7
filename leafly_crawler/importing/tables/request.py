"""What the reader of tables is given, and what it says of each file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Reject = Callable[[str, int, str, object], None]  # the file's name, the row, the reason, the record


@dataclass(frozen=True)
class TableFile:
    path: Path  # where its bytes are, unpacked
    name: str  # what the user knows it as, such as menus.zip/north.csv
    in_folder: bool = False  # it was found in a folder or an archive, and may be there for another purpose


@dataclass(frozen=True)
class TableOptions:
    columns: dict[str, str] = field(default_factory=dict)  # --column: our name, and a header or a position
    units: dict[str, str] = field(default_factory=dict)  # --unit: our name, and the unit of its bare figures
    encoding: str = "utf-8"
    sheet: str | None = None
    decimal: str | None = None
    stated: frozenset[str] = frozenset()  # the columns that --set fills afterwards


@dataclass(frozen=True)
class Account:
    """`not_listings` is a file of some other kind; `refused` holds listings, but is damaged or can be read two ways."""

    name: str
    outcome: Literal["read", "not_listings", "refused"]
    detail: str  # what it was read as, or whole sentences that name the file, the cause and the way forward
    rows: int = 0
