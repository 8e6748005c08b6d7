"""The record of the files that this program wrote in a folder, with their checksums."""

import hashlib
import json
import threading
from contextlib import suppress
from pathlib import Path

# In place of a checksum, for a file that changes in place, such as the ledger.
CHANGING = "changing"
# In place of a checksum that nothing recorded. Such a file may have been edited, so it is never overwritten.
UNCHECKED = "unchecked"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Journal:
    """A line is added before each file is put in place, so after a kill the file has one of its last two checksums."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._files: dict[str, tuple[str, ...]] = {}
        self._bytes_read = 0
        self._reading = threading.Lock()

    def files(self) -> dict[str, tuple[str, ...]]:
        """Each file's last two checksums, the newest first, by its path within the folder."""
        with self._reading, suppress(FileNotFoundError, NotADirectoryError), self.path.open("rb") as file:
            file.seek(self._bytes_read)  # other processes may have added lines
            for line in file:
                if line.endswith(b"\n"):
                    self._bytes_read += len(line)
                    self._apply(line)
        return self._files

    def record(self, checksums: dict[str, str | None]) -> None:
        """None records that the file was removed."""
        lines = "".join(f"{json.dumps(entry)}\n" for entry in checksums.items())
        with self.path.open("ab") as file:
            file.write(f"\n{lines}".encode())  # the first break ends a line that a full disk cut short

    def _apply(self, line: bytes) -> None:
        with suppress(ValueError):
            name, newest = json.loads(line)
            if newest is None:
                self._files.pop(name, None)
            else:
                self._files[name] = (newest, *self._files.get(name, ())[:1])
