"""A file of an import, and what became of it."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from leafly_crawler.sources.public_addresses import public_file_name

# `skipped` holds no listings. `refused` may hold some that could not be read, and `partly_read` lost some.
Outcome = Literal["read", "partly_read", "unpacked", "skipped", "refused"]


class Refused(Exception):
    """A file cannot be read, or read further. The message follows the file's name, and quotes none of its content."""


@dataclass(slots=True)
class Input:
    name: str  # what the user knows it as, such as menus.zip/north.json
    path: Path  # where its bytes are, unpacked
    is_named: bool = False  # on the command line, and not found in a folder or an archive
    is_unpacked: bool = False  # `path` is a scratch copy
    folder: str = ""  # the name of the folder that holds a named file
    sha256: str | None = None
    size: int | None = None
    outcome: Outcome | None = None
    detail: str = ""
    rows: int = 0

    def __post_init__(self) -> None:
        names = (text.encode(errors="replace").decode() for text in (self.name, self.folder))
        self.name, self.folder = map(public_file_name, names)

    def measure(self) -> None:
        with self.path.open("rb") as file:
            self.sha256, self.size = hashlib.file_digest(file, "sha256").hexdigest(), file.tell()

    def settle(self, outcome: Outcome, detail: str) -> "Input":
        self.outcome, self.detail = outcome, detail
        return self

    def discard(self) -> None:
        if self.is_unpacked:
            self.path.unlink(missing_ok=True)

    @property
    def explanation(self) -> str:
        return self.detail if self.name in self.detail else f"{self.name}: {self.detail.rstrip('.')}."

    def account(self) -> dict[str, Any]:
        return {
            "file": self.name,
            "sha256": self.sha256,
            "bytes": self.size,
            "outcome": self.outcome,
            "detail": self.detail,
            "rows": self.rows,
        }
