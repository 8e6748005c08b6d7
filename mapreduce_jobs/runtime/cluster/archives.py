"""The two archives that tasks run from: this project's code, and the libraries that it imports.

They are tar files, unpacked on each node, because Python cannot load compiled libraries from a zip.
"""

import sys
import tarfile
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

from leafly_crawler.errors import InputError

CODE_ROOT = Path(__file__).parents[3]  # a checkout, or site-packages
PACKAGES = ("leafly_crawler", "mapreduce_jobs")
SUFFIXES = (".tar.gz", ".tgz")

LIBRARIES = ("filelock", "ftfy", "mrjob", "numpy", "pyarrow", "rapidfuzz")
DROPPED_FROM_PYTHON = {"standard-distutils": (3, 12), "standard-pipes": (3, 13)}  # mrjob imports them unannounced
UNUSED_FOLDERS = {"..", "include", "tests"}  # scripts, C headers and the libraries' own tests

# The jobs import this before any compiled library, whose own error would not name the cause.
_GUARD = """import sys
if sys.version_info[:2] != ({0}, {1}):
    sys.exit("The archive from `leafly pack` needs Python {0}.{1}, and this node runs %d.%d. " % sys.version_info[:2]
             + "Pack it again with the nodes' version, or set python_bin in mrjob.conf.")
"""


def pack_code(archive: Path) -> None:
    """Both packages, with the built-in word lists."""
    files = (path for package in PACKAGES for path in (CODE_ROOT / package).rglob("*") if path.is_file())
    _pack(((path, path.relative_to(CODE_ROOT)) for path in files if "__pycache__" not in path.parts), archive)


def pack_dependencies(archive: Path) -> dict[str, str]:
    """The libraries as installed here, so that nodes run the same versions. Returns each one's version."""
    if archive.exists() and not _is_ours(archive):
        raise InputError(f"{archive} is in the way, and is not an archive from `leafly pack`. Give another name.")
    restored = [name for name, version in DROPPED_FROM_PYTHON.items() if sys.version_info >= version]
    libraries = {library.name: library for library in _with_requirements([*LIBRARIES, *restored])}
    files = (
        (Path(file.locate()), Path(file))
        for library in libraries.values()
        for file in library.files or []
        if UNUSED_FOLDERS.isdisjoint(file.parts)
    )
    archive.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".packing-", dir=archive.parent) as folder:
        (guard := Path(folder, "leafly_packed_for.py")).write_text(_GUARD.format(*sys.version_info), "utf-8")
        _pack([*files, (guard, Path(guard.name))], draft := Path(folder, archive.name))
        draft.replace(archive)
    return {name: library.version for name, library in libraries.items()}


def _is_ours(archive: Path) -> bool:
    try:
        with tarfile.open(archive) as tar:
            first = tar.next()
    except (tarfile.TarError, OSError, EOFError):
        return False
    return first is not None and first.name.startswith(LIBRARIES[0]) and (first.uid, first.uname) == (0, "")


def _with_requirements(names: Iterable[str]) -> Iterator[Distribution]:
    for library in map(distribution, names):
        yield library
        needs = map(Requirement, library.requires or [])
        yield from _with_requirements(n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""}))


def _pack(files: Iterable[tuple[Path, Path]], archive: Path) -> None:
    with tarfile.open(archive, "w:gz", compresslevel=1, dereference=True) as tar:
        for source, name in files:
            tar.add(source, name, filter=_for_anyone)


def _for_anyone(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Nodes unpack and read as other users, and may not know this one."""
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode |= 0o444
    return member
