"""The one way to write files: start in a new, empty or own folder, and replace or remove only what was written here."""

import hashlib
import json
import os
import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from leafly_crawler.errors import InputError

HIDDEN = ".leafly"
_ELSEWHERE = "Name a new or empty folder."
# In place of a checksum, for a file that changes in place, such as the ledger.
CHANGING = "changing"
# In place of a checksum that nothing recorded. Such a file may have been edited, so it is never overwritten.
UNCHECKED = "unchecked"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Folder:
    path: Path
    kind: str  # what the folder holds, as a noun: one command's folder is not another's to write in

    def claim(self) -> None:
        """Make the folder ours, or refuse it. Every write does this; call it early to refuse before long work."""
        if self._kind_path.exists():
            if (held := self._kind_path.read_text("utf-8")) != self.kind:
                raise InputError(f"{self.path} holds a {held}, and this command writes a {self.kind}. {_ELSEWHERE}")
            return
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, and a folder is needed. {_ELSEWHERE}")
        known = self._recognised()
        if not known and (other := next(self.path.glob("[!.]*"), None)) and not self._kind_path.exists():
            raise InputError(
                f"{self.path} holds files that are not part of a {self.kind}, such as {other.name}. "
                f"Nothing was changed. {_ELSEWHERE}"
            )
        self._hidden.mkdir(parents=True, exist_ok=True)
        self._journal.record(dict(known))
        (draft := self._hidden / uuid4().hex).write_text(self.kind, "utf-8")
        draft.replace(self._kind_path)

    def written(self, within: Path) -> dict[Path, str]:
        """The files that were written under `within` and not removed by this program, with their checksums."""
        prefix = "" if within == self.path else f"{self._name(within)}/"
        return {self.path / name: sums[0] for name, sums in sorted(self._files().items()) if name.startswith(prefix)}

    def is_intact(self, path: Path) -> bool:
        """The file is there, and as this program wrote it."""
        sums = self._files().get(self._name(path), ())
        return bool(sums) and path.is_file() and (sums[0] == CHANGING or checksum(path) in sums)

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder for drafts, on the same disk. One that a killed process left is cleared by the next."""
        self.claim()
        (drafts := self._hidden / "drafts").mkdir(exist_ok=True)
        for left in [path for path in drafts.iterdir() if path.is_dir()]:
            with suppress(Timeout), FileLock(f"{left}.lock", blocking=False):
                _discard(left)
        folder = drafts / uuid4().hex
        with FileLock(f"{folder}.lock"):
            folder.mkdir()
            try:
                yield folder
            finally:
                _discard(folder)

    @contextmanager
    def replacing(self, path: Path) -> Iterator[Path]:
        """Yield a draft to write. It becomes `path` if the block succeeds, so `path` is always whole or absent."""
        with self.scratch() as folder:
            yield folder / path.name
            self.install({path: folder / path.name})

    def install(self, drafts: dict[Path, Path]) -> None:
        """Move each draft from a scratch folder to its place. None is moved if a user's file is in the way of any."""
        self.refuse_if_in_the_way(*drafts)
        for path, draft in drafts.items():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            self._keep_if_changed(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            sums = self._files().get(name := self._name(path), ())
            if len(sums) > 1 and path.exists() and (present := checksum(path)) != sums[0]:
                self._journal.record({name: present})  # the last replacement was killed
            if sums[:1] != (CHANGING,):
                self._journal.record({name: checksum(draft)})
            draft.replace(path)

    def reserve(self, *paths: Path) -> None:
        """Take the names of files that will be changed in place."""
        self.refuse_if_in_the_way(*paths)
        if new := [path for path in paths if self._name(path) not in self._files()]:
            self._journal.record({self._name(path): CHANGING for path in new})
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)

    def remove(self, *paths: Path) -> None:
        """Remove those of the files that this program wrote, and the folders that this leaves empty."""
        self.claim()
        for path in paths:
            if self._name(path) in self._files():
                self._keep_if_changed(path)
                path.unlink(missing_ok=True)
                self._journal.record({self._name(path): None})
                with suppress(OSError):
                    for parent in path.relative_to(self.path).parents[:-1]:
                        (self.path / parent).rmdir()

    def refuse_if_in_the_way(self, *paths: Path) -> None:
        self.claim()
        for path in paths:
            if os.path.lexists(path) and self._name(path) not in self._files():
                raise InputError(f"{path} is in the way, and leafly did not write it. Move it, and try again.")

    @contextmanager
    def locked(self, work: str) -> Iterator[None]:
        """Keep out others doing the same work (crawl, process). The system drops the lock if the holder is killed."""
        self.claim()
        lock = self._locks.setdefault(work, FileLock(self.path / f".{work}.lock"))
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another {work} is writing to {self.path}. Wait for it to end.") from None
        with held:
            yield

    def is_locked(self, work: str) -> bool:
        if not (path := self.path / f".{work}.lock").exists():
            return False
        try:
            with FileLock(path, blocking=False):
                return False
        except Timeout:
            return True
        except OSError:  # a folder that this user may only read
            return False

    @contextmanager
    def undone_if_empty(self) -> Iterator[None]:
        """Leave no new folder behind when the work in the block fails before it has written anything."""
        is_new = not self.path.exists()
        try:
            yield
        finally:
            if is_new and self._kind_path.exists() and not self._files():
                shutil.rmtree(self._hidden, ignore_errors=True)
                with suppress(OSError):
                    for work in self._locks:
                        (self.path / f".{work}.lock").unlink(missing_ok=True)
                    self.path.rmdir()
                del self.__dict__["_journal"]

    def _recognised(self) -> dict[str, str]:
        """Our files in a folder that has no journal, where their names and contents show them to be ours."""
        return {}

    def _files(self) -> dict[str, tuple[str, ...]]:
        if self._kind_path.exists():
            return self._journal.files()
        return {name: (known,) for name, known in self._recognised().items()}

    def _keep_if_changed(self, path: Path) -> None:
        """A file of ours that the user has edited is theirs now."""
        if path.exists() and not self.is_intact(path):
            names = (path.with_name(f"{path.stem}.changed-{number}{path.suffix}") for number in count(1))
            kept = path.rename(next(name for name in names if not os.path.lexists(name)))
            was = "may have been" if self._files().get(self._name(path)) == (UNCHECKED,) else "was"
            print(f"{path} {was} changed after leafly wrote it, so it is kept as {kept.name}.", file=sys.stderr)

    def _name(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    @property
    def _hidden(self) -> Path:
        return self.path / HIDDEN

    @property
    def _kind_path(self) -> Path:
        return self._hidden / "kind"

    @cached_property
    def _journal(self) -> "_Journal":
        return _Journal(self._hidden / "written.jsonl")

    @cached_property
    def _locks(self) -> dict[str, FileLock]:
        return {}


def _discard(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    Path(f"{scratch}.lock").unlink(missing_ok=True)


class _Journal:
    """The files that this program wrote in a folder, with their checksums.

    A line is added before each file is put in place, so after a kill the file has one of its last two checksums.
    """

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
