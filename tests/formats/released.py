"""Small run folders that release 0.1.0 wrote, in format 1."""

import tarfile
from pathlib import Path

from leafly_crawler.storage.run import Run


def released_run(name, folder, archive="format_1_finished.tar.xz"):
    """`crawled` is three practice stores, processed. `imported` is a table of three rows, processed and exported."""
    with tarfile.open(Path(__file__).with_name(archive)) as packed:
        packed.extractall(folder, filter="data")
    return Run(folder / name)
