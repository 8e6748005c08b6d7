"""The files of an import: every one under the paths that the user named, unpacked, and what became of each."""

import errno
import gzip
import hashlib
import lzma
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import RawIOBase
from pathlib import Path, PurePosixPath
from typing import Any, Literal
from uuid import uuid4

from leafly_crawler.sources.addresses import public_file_name
from leafly_crawler.storage.folder import HIDDEN
from leafly_crawler.storage.run import Run

# Each limit is far above what saved menus need.
MB = 10**6
DEEPEST_ARCHIVE = 4
MOST_MEMBERS = 500_000
GREATEST_RATIO = 200  # menus pack to between a fifth and a fortieth of their size
ALWAYS_ALLOWED = 250 * MB
BYTES_PER_MEMBER = 10  # a file's name and place take more than this, unless archives repeat within one another
MEMBERS_ALWAYS_ALLOWED = 1_000

# What the standard library raises for a damaged archive, a password, or a method of packing that it lacks.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

# `skipped` holds no listings. `refused` may hold some that could not be read, and `partly_read` lost some.
Outcome = Literal["read", "partly_read", "unpacked", "skipped", "refused"]


class UnreadableFile(Exception):
    """A file cannot be read, or read further. The message follows the file's name, and quotes none of its content."""


def is_failed_write(error: BaseException) -> bool:
    """An import writes while it reads. A failure to write is no fault of the file that was being read."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


def explained(name: str, detail: str) -> str:
    return detail if name in detail else f"{name}: {detail.rstrip('.')}."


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

    def settle(self, outcome: Outcome, detail: str) -> "Input":
        self.outcome, self.detail = outcome, detail
        return self

    def discard(self) -> None:
        if self.is_unpacked:
            self.path.unlink(missing_ok=True)

    @property
    def explanation(self) -> str:
        return explained(self.name, self.detail)


def walk(paths: Sequence[Path], scratch: Path) -> Iterator[Input]:
    """In an order that does not depend on the disk.

    One with an outcome is only to be accounted for. The caller settles the others, and may discard them.
    """
    named = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    top = Path(os.path.commonpath([path.parent for path in named]))
    pending, seen = [(path, True) for path in reversed(named)], set()
    while pending:
        path, is_named = pending.pop()
        folder = top.name if is_named and path.is_file() else ""
        found = Input(path.relative_to(top).as_posix(), path, is_named, folder=folder)
        try:
            if not is_named and _is_hidden(path.name):
                yield found.settle("skipped", "it is hidden")
            elif (real := path.resolve(strict=True)) in seen:
                yield found.settle("skipped", "it was reached twice, and is read once")
            elif path.is_file():
                seen.add(real)
                yield from _unpacked(found, scratch)
            elif not path.is_dir():
                yield found.settle("skipped", "it is not a file")
            elif (path / HIDDEN).is_dir() or Run(path).is_run():
                advice = "To import a run's rows, name its tables/products.parquet"
                yield found.settle("skipped", f"it is a run's folder. {advice}")
            else:
                seen.add(real)
                pending += [(inner, False) for inner in sorted(path.iterdir(), reverse=True)]
        except (OSError, RuntimeError) as error:  # RuntimeError is for a loop of links
            if is_failed_write(error):
                raise
            yield found.settle("refused", f"it cannot be opened: {getattr(error, 'strerror', None) or error}")


def _is_hidden(name: str) -> bool:
    """Besides dot files, what macOS adds to a zip and the lock files of an open workbook."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


class _OverAllowance(UnreadableFile):
    """It stops the outermost archive, since all those inside share its allowance."""


class Allowance:
    """What one file on disk may still unpack to, with all the archives inside it."""

    def __init__(self, packed_size: int) -> None:
        self._size = max(ALWAYS_ALLOWED, GREATEST_RATIO * packed_size)
        self._most_members = min(MOST_MEMBERS, max(MEMBERS_ALWAYS_ALLOWED, packed_size // BYTES_PER_MEMBER))
        self._members = 0

    def check_size(self, size: int) -> None:
        if size > self._size:
            raise _OverAllowance(
                f"it unpacks to over {GREATEST_RATIO} times its size. Unpack it yourself, if that is right"
            )

    def spend(self, size: int) -> None:
        self.check_size(size)
        self._size -= size

    def count_members(self, members: int) -> None:
        self._members += members
        if self._members > self._most_members:
            raise _OverAllowance(
                f"it holds over {self._most_members:,} files, which is the limit for an archive of its size. "
                "Unpack it yourself, if that is right"
            )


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


_Member = tuple[Input, Callable[[], Any]]  # the file to be, and how to open its bytes


def _unpacked(file: Input, scratch: Path, allowance: Allowance | None = None, depth: int = 0) -> Iterator[Input]:
    """The file, and after an archive all that it holds. An archive's own account is settled when it ends."""
    try:
        with file.path.open("rb") as content:
            file.sha256, file.size = hashlib.file_digest(content, "sha256").hexdigest(), content.tell()
        kind = _kind_of_archive(file.path)
    except DAMAGE as error:
        yield _refuse(file, error)
        return
    if kind is None:
        yield file
        return
    yield file.settle("unpacked", kind)
    allowance = allowance or Allowance(file.size)
    held: list[Input] = []
    try:
        if depth >= DEEPEST_ARCHIVE:
            raise UnreadableFile(f"it lies inside {DEEPEST_ARCHIVE} other archives. Unpack the outer ones first")
        for member, opener in _MEMBERS[kind](file, allowance):
            member.path, member.is_unpacked = scratch / uuid4().hex, True
            if member.outcome is None:
                _copy(opener, member, allowance)
            for each in [member] if member.outcome else _unpacked(member, scratch, allowance, depth + 1):
                held.append(each)
                yield each
    except _OverAllowance as error:
        if depth:
            raise
        file.settle("refused", str(error))
        for each in held:
            if each.outcome is None:  # a table, which is read after the walk
                each.settle("refused", "its archive is over a limit").discard()
    except UnreadableFile as error:
        file.settle("refused", str(error))
    except DAMAGE as error:
        _refuse(file, error)
    finally:
        file.discard()


def _refuse(file: Input, error: Exception) -> Input:
    if is_failed_write(error):
        raise error
    if isinstance(error, OSError) and error.strerror:
        return file.settle("refused", f"it cannot be opened: {error.strerror}")
    return file.settle("refused", "it is packed, and is damaged or cut short. Copy or download it again")


def _kind_of_archive(path: Path) -> str | None:
    with path.open("rb") as file:
        head = file.read(512)
    if head.startswith(b"\x1f\x8b"):
        with gzip.open(path) as inner:
            return None if inner.read(5) == b"WARC/" else "gzip"  # a WARC file is read as a stream
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        with zipfile.ZipFile(path) as archive:
            is_document = not {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}.isdisjoint(archive.namelist())
        return None if is_document else "zip"
    return "tar" if head[257:262] == b"ustar" and b"\0" in head[:257] else None


def _copy(opener: Callable[[], Any], member: Input, allowance: Allowance) -> None:
    with member.path.open("wb") as copy:
        try:
            with opener() as packed:
                shutil.copyfileobj(Metered(packed, allowance), copy)
        except DAMAGE as error:
            _refuse(member, error)


def _gzip_members(file: Input, _: Allowance) -> Iterator[_Member]:
    """The one file inside keeps its name, and is as much the user's choice as the packed file was."""
    yield replace(file, outcome=None, detail="", sha256=None, size=None), partial(gzip.open, file.path)


def _zip_members(file: Input, allowance: Allowance) -> Iterator[_Member]:
    with zipfile.ZipFile(file.path) as archive:
        entries = sorted((entry for entry in archive.infolist() if not entry.is_dir()), key=lambda e: e.filename)
        allowance.check_size(sum(entry.file_size for entry in entries))
        members = _members(file, [entry.filename for entry in entries], allowance)
        for entry, member in zip(entries, members, strict=True):
            if entry.flag_bits & 1:
                member.settle("refused", "it needs a password. Unpack the archive yourself, and name the folder")
            yield member, partial(archive.open, entry)


def _tar_members(file: Input, allowance: Allowance) -> Iterator[_Member]:
    with tarfile.open(file.path, "r:") as archive:
        entries = [entry for entry in archive if not entry.isdir()]
        members = _members(file, [entry.name for entry in entries], allowance)
        for entry, member in zip(entries, members, strict=True):
            if not entry.isfile():
                member.settle("skipped", "it is a link or a device, and not a file")
            yield member, partial(archive.extractfile, entry)


_MEMBERS = {"gzip": _gzip_members, "zip": _zip_members, "tar": _tar_members}


def _members(archive: Input, names: list[str], allowance: Allowance) -> Iterator[Input]:
    """A member's name is only ever shown. Its bytes go to a scratch file with a name of ours."""
    allowance.count_members(len(names))
    runs = tuple(name.removesuffix(f"{HIDDEN}/kind") for name in names if name.endswith(f"{HIDDEN}/kind"))
    for name in names:
        parts = [part for part in PurePosixPath(name.replace("\\", "/")).parts if part not in ("/", "..")]
        member = Input("/".join([archive.name, *parts]), archive.path, folder=archive.folder)
        if name.startswith(runs):
            member.settle("skipped", "it is part of a run's folder")
        elif any(map(_is_hidden, parts)):
            member.settle("skipped", "it is hidden")
        yield member
