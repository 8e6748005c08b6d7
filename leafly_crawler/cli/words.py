"""`leafly words`"""

import shutil
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import quoted
from leafly_crawler.storage.folder import Folder


def command(folder: Annotated[Path, typer.Argument(help="A new folder for the copies.")]) -> None:
    """Copy the built-in word lists and dose limits, for you to edit."""
    from mapreduce_jobs.sectors.cannabis.word_lists import copy_words
    from mapreduce_jobs.steps.summaries.limits import builtin_limits_path

    Folder(folder, "set of word lists").claim()
    copies = copy_words(folder)
    limits = folder / builtin_limits_path().name
    if not limits.exists():
        shutil.copyfile(builtin_limits_path(), limits)
    print(*copies, limits, sep="\n")
    print(f"Edit them, then: leafly process RUN --words {quoted(folder)} --dose-limits {quoted(limits)}")
