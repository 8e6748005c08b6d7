"""`leafly pack`"""

import platform
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError, quoted
from mapreduce_jobs.api import SUFFIXES, pack_dependencies


def command(
    archive: Annotated[Path, typer.Argument(help="The .tar.gz file to write.")] = Path("dependencies.tar.gz"),
) -> None:
    """Pack the libraries that tasks import, for Hadoop or Spark nodes that lack them."""
    if not archive.name.endswith(SUFFIXES):
        raise InputError(f"Nodes unpack an archive by its name, so {archive} must end in .tar.gz.")
    versions = pack_dependencies(archive)
    print(f"{archive}: {archive.stat().st_size / 1e6:.0f} MB with", ", ".join(map(" ".join, versions.items())))
    python = ".".join(platform.python_version_tuple()[:2])
    print(f"It suits nodes with Python {python} on {platform.system()} {platform.machine()}.")
    print(f"Next: leafly process RUN --runner hadoop --dependencies {quoted(archive)}")
