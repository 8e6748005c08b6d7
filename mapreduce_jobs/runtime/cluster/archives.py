"""The two archives that tasks run from: this project's code, and the libraries that it imports.

They are tar files, unpacked on each node, because Python cannot load compiled libraries from a zip.
"""

import sys
import tarfile
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

from leafly_crawler.storage.files import replacing

CODE_ROOT = Path(__file__).parents[3]  # a checkout, or site-packages
PACKAGES = ("leafly_crawler", "mapreduce_jobs")
SUFFIXES = (".tar.gz", ".tgz")

LIBRARIES = ("filelock", "ftfy", "mrjob", "numpy", "pyarrow", "rapidfuzz")
DROPPED_FROM_PYTHON = {"standard-distutils": (3, 12), "standard-pipes": (3, 13)}  # mrjob imports them unannounced
UNUSED_FOLDERS = {"..", "include", "tests"}  # scripts, C headers and the libraries' own tests


def pack_code(archive: Path) -> None:
    """Both packages, with the built-in word lists."""
    files = (path for package in PACKAGES for path in (CODE_ROOT / package).rglob("*") if path.is_file())
    _pack(((path, path.relative_to(CODE_ROOT)) for path in files if "__pycache__" not in path.parts), archive)


def pack_dependencies(archive: Path) -> dict[str, str]:
    """The libraries as installed here, so that nodes run the same versions. Returns each one's version."""
    restored = [name for name, version in DROPPED_FROM_PYTHON.items() if sys.version_info >= version]
    libraries = {library.name: library for library in _with_requirements([*LIBRARIES, *restored])}
    files = (
        (Path(file.locate()), Path(file))
        for library in libraries.values()
        for file in library.files or []
        if UNUSED_FOLDERS.isdisjoint(file.parts)
    )
    _pack(files, archive)
    return {name: library.version for name, library in libraries.items()}


def _with_requirements(names: Iterable[str]) -> Iterator[Distribution]:
    for library in map(distribution, names):
        yield library
        needs = map(Requirement, library.requires or [])
        yield from _with_requirements(n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""}))


def _pack(files: Iterable[tuple[Path, Path]], archive: Path) -> None:
    with replacing(archive) as draft, tarfile.open(draft, "w:gz", compresslevel=1, dereference=True) as tar:
        for source, name in files:
            tar.add(source, name, filter=_for_anyone)


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Nodes unpack and read as other users, and may not know this one."""
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode |= 0o444
    return member
