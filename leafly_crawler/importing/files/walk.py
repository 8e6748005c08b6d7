"""Every file under the paths that the user named, in an order that does not depend on the disk."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from leafly_crawler.importing.files.archives import IS_A_RUN, is_hidden, unpacked
from leafly_crawler.importing.files.inputs import Input
from leafly_crawler.importing.full_disk import is_failed_write
from leafly_crawler.storage.folder import HIDDEN
from leafly_crawler.storage.run import Run


def walk(paths: Sequence[Path], scratch: Path) -> Iterator[Input]:
    """One with an outcome is only to be accounted for. The caller settles the others, and may discard them."""
    named = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (a link keeps its own name)
    top = Path(os.path.commonpath([path.parent for path in named]))
    pending, seen = [(path, True) for path in reversed(named)], set()
    while pending:
        path, is_named = pending.pop()
        folder = top.name if is_named and path.is_file() else ""
        found = Input(path.relative_to(top).as_posix(), path, is_named, folder=folder)
        try:
            if not is_named and is_hidden(path.name):
                yield found.settle("skipped", "it is hidden")
            elif (real := path.resolve(strict=True)) in seen:
                yield found.settle("skipped", "it was reached twice, and is read once")
            elif path.is_file():
                seen.add(real)
                yield from unpacked(found, scratch)
            elif not path.is_dir():
                yield found.settle("skipped", "it is not a file")
            elif (path / HIDDEN).is_dir() or Run(path).is_run():
                yield found.settle("skipped", IS_A_RUN)
            else:
                seen.add(real)
                pending += [(inner, False) for inner in sorted(path.iterdir(), reverse=True)]
        except (OSError, RuntimeError) as error:  # RuntimeError is for a loop of links
            if is_failed_write(error):
                raise
            yield found.settle("refused", f"it cannot be opened: {getattr(error, 'strerror', None) or error}")
