"""`leafly words`"""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import quoted
from leafly_crawler.storage.folder import Folder


def command(folder: Annotated[Path, typer.Argument(help="A new folder for the copies.")]) -> None:
    """Copy the built-in word lists and dose limits, for you to edit."""
    from mapreduce_jobs.steps.user_files import copy_built_in

    Folder(folder, "set of word lists").claim()
    print(*copy_built_in(folder), sep="\n")
    limits = folder / "dose_limits.csv"
    print(f"Edit them, then: leafly process RUN --words {quoted(folder)} --dose-limits {quoted(limits)}")
