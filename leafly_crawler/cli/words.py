"""`leafly words`"""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import quoted, switch_of
from leafly_crawler.storage.folder import Folder
from mapreduce_jobs.api import USER_TABLES, copy_built_in


def command(folder: Annotated[Path, typer.Argument(help="A new folder for the copies.")]) -> None:
    """Copy the built-in word lists and tables of rules, for you to edit."""
    Folder(folder, "set of word lists").claim()
    copies = copy_built_in(folder)
    print(*copies, sep="\n")
    places = {copy.name: copy for copy in copies}
    tables = [f"{switch_of(name)} {quoted(places[table.built_in.name])}" for name, table in USER_TABLES.items()]
    print(f"Edit them, then: leafly process RUN --words {quoted(folder)}", *tables)
