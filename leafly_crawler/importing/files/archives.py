"""Unpack zip, gzip and tar files, one member at a time."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any
from uuid import uuid4

from leafly_crawler.importing.files.inputs import Input, Refused
from leafly_crawler.importing.files.limits import DEEPEST_ARCHIVE, Allowance, Metered, OverAllowance
from leafly_crawler.importing.full_disk import is_failed_write
from leafly_crawler.storage.folder import HIDDEN

# What the standard library raises for a damaged archive, a password, or a method of packing that it lacks.
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
IS_A_RUN = "it is a run's folder. To import a run's rows, name its tables/products.parquet"

Member = tuple[Input, Callable[[], Any]]  # the file to be, and how to open its bytes


def unpacked(file: Input, scratch: Path, allowance: Allowance | None = None, depth: int = 0) -> Iterator[Input]:
    """The file, and after an archive all that it holds. An archive's own account is settled when it ends."""
    try:
        file.measure()
        kind = _kind(file.path)
    except DAMAGE as error:
        yield file.settle("refused", _cause(error))
        return
    yield file.settle("unpacked", kind) if kind else file
    if kind is None:
        return
    allowance = allowance or Allowance.of(file.size or 0)
    held: list[Input] = []
    try:
        if depth >= DEEPEST_ARCHIVE:
            raise Refused(f"it lies inside {DEEPEST_ARCHIVE} other archives. Unpack the outer ones first")
        for member, opener in _MEMBERS[kind](file, allowance):
            member.path, member.is_unpacked = scratch / uuid4().hex, True
            if member.outcome is None:
                _copy(opener, member, allowance)
            for each in [member] if member.outcome else unpacked(member, scratch, allowance, depth + 1):
                held.append(each)
                yield each
    except OverAllowance as error:
        if depth:
            raise
        file.settle("refused", str(error))
        for each in (each for each in held if each.outcome is None):  # tables, which are read after the walk
            each.settle("refused", "its archive is over a limit").discard()
    except Refused as error:
        file.settle("refused", str(error))
    except DAMAGE as error:
        if is_failed_write(error):
            raise
        file.settle("refused", _cause(error))
    finally:
        file.discard()


def _kind(path: Path) -> str | None:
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
            if is_failed_write(error):
                raise
            member.settle("refused", _cause(error))


def _gzip_members(file: Input, _: Allowance) -> Iterator[Member]:
    """The one file inside keeps its name, and is as much the user's choice as the packed file was."""
    yield replace(file, outcome=None, detail="", sha256=None, size=None), partial(gzip.open, file.path)


def _zip_members(file: Input, allowance: Allowance) -> Iterator[Member]:
    with zipfile.ZipFile(file.path) as archive:
        entries = sorted((entry for entry in archive.infolist() if not entry.is_dir()), key=lambda e: e.filename)
        allowance.check(sum(entry.file_size for entry in entries))
        allowance.spend(0, len(entries))
        runs = _runs([entry.filename for entry in entries])
        for entry in entries:
            member = _member(file, entry.filename, runs)
            if entry.flag_bits & 1:
                member.settle("refused", "it needs a password. Unpack the archive yourself, and name the folder")
            yield member, partial(archive.open, entry)


def _tar_members(file: Input, allowance: Allowance) -> Iterator[Member]:
    with tarfile.open(file.path, "r:") as archive:
        entries = [entry for entry in archive if not entry.isdir()]
        allowance.spend(0, len(entries))
        runs = _runs([entry.name for entry in entries])
        for entry in entries:
            member = _member(file, entry.name, runs)
            if not entry.isfile():
                member.settle("skipped", "it is a link or a device, and not a file")
            yield member, partial(archive.extractfile, entry)


_MEMBERS = {"gzip": _gzip_members, "zip": _zip_members, "tar": _tar_members}


def _runs(names: list[str]) -> tuple[str, ...]:
    return tuple(name.removesuffix(f"{HIDDEN}/kind") for name in names if name.endswith(f"{HIDDEN}/kind"))


def _member(archive: Input, name: str, runs: tuple[str, ...]) -> Input:
    """A member's name is only ever shown. Its bytes go to a scratch file with a name of ours."""
    parts = [part for part in PurePosixPath(name.replace("\\", "/")).parts if part not in ("/", "..")]
    member = Input("/".join([archive.name, *parts]), archive.path, folder=archive.folder)
    if name.startswith(runs):
        return member.settle("skipped", "it is part of a run's folder")
    return member.settle("skipped", "it is hidden") if any(map(is_hidden, parts)) else member


def is_hidden(name: str) -> bool:
    """Besides dot files, what macOS adds to a zip and the lock files of an open workbook."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"it cannot be opened: {error.strerror}"
    return "it is packed, and is damaged or cut short. Copy or download it again"
