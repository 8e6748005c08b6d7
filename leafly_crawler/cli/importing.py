"""The options for a user's own files, which `leafly process` and `leafly run` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError
from leafly_crawler.storage.manifest import ImportManifest
from leafly_crawler.storage.run import Run
from mapreduce_jobs.api import PRODUCTS, SECTOR_NAMES, commonest_sector, known_labels, stated_columns


@dataclass
class Importing:
    column: Annotated[
        list[str] | None,
        typer.Option(
            help="Map one of our columns to your header, as name=Title or puffs=Hits. description may be repeated."
        ),
    ] = None
    encoding: Annotated[str, typer.Option(help="Encoding of your text files, such as cp1252.")] = "utf-8"
    sheet: Annotated[str | None, typer.Option(help="The sheet of your workbook to read.")] = None
    decimal: Annotated[
        str | None, typer.Option(help="Your files' decimal mark, . or , where they leave it in doubt.")
    ] = None
    unit: Annotated[
        list[str] | None,
        typer.Option(help="The unit of a column's bare figures, as price=cents, thc=fraction or size=g."),
    ] = None
    set: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=VALUE",
            help="State what your files do not, as state=NM, date=2024-05-01, currency=CAD or market=medical.",
        ),
    ] = None

    def read(self, files: list[Path], run: Run, every_capture: bool = False) -> None:
        from leafly_crawler.importing.account import account
        from leafly_crawler.importing.importer import import_tables
        from leafly_crawler.importing.tables.headers import Rules

        columns = _pairs(_numbered_descriptions(self.column or []), "--column", "your header, such as name=Title")
        units = _pairs(self.unit, "--unit", "its unit, such as price=cents")
        values = _pairs(self.set, "--set", "its value, such as state=NM")
        how_read = import_tables(
            files,
            run,
            columns,
            self.encoding,
            self.sheet,
            self.decimal,
            units,
            values,
            every_capture,
            sectors=SECTOR_NAMES,
            computed=PRODUCTS.names,
            rules=Rules(commonest_sector, known_labels, stated_columns),
        )
        manifest = run.read_manifest()
        assert isinstance(manifest, ImportManifest)
        print(*how_read, *account(manifest), sep="\n")


def _numbered_descriptions(pairs: list[str]) -> list[str]:
    """The second becomes description_2, and so on."""
    descriptions = [pair for pair in dict.fromkeys(pairs) if pair.partition("=")[0].strip().lower() == "description"]
    further = {pair: f"description_{n}={pair.partition('=')[2]}" for n, pair in enumerate(descriptions[1:], 2)}
    return [further.get(pair, pair) for pair in pairs]


def _pairs(pairs: list[str] | None, option: str, second: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in pairs or []:
        column, equals, value = pair.partition("=")
        if not (column and equals):
            raise InputError(f"{option} {pair!r} should be our column, =, and {second}.")
        if found.setdefault(column.strip(), value) != value:
            raise InputError(f"{option} names {column} twice. One value holds for all the files of a run.")
    return found
