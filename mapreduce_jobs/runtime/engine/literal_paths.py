"""mrjob takes every local path for a pattern, and so finds nothing in a folder named like "menus [old]"."""

import glob
from collections.abc import Iterable

from mrjob.fs.local import LocalFilesystem


class LiteralPaths(LocalFilesystem):  # type: ignore[misc]
    def ls(self, path: str) -> Iterable[str]:
        return list(super().ls(_escaped(path)))

    def exists(self, path: str) -> bool:
        return bool(super().exists(_escaped(path)))

    def rm(self, path: str) -> None:
        super().rm(glob.escape(path))


def _escaped(path: str) -> str:
    return glob.escape(path).replace("[*]", "*")  # mrjob itself uses a star, for the files of all tasks
