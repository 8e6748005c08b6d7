"""The options for a user's own files, which `leafly process` and `leafly run` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.cli.option_groups import pairs_of
from leafly_crawler.storage.manifest import ImportManifest
from leafly_crawler.storage.run import Run
from mapreduce_jobs.api import PRODUCTS, SECTOR_NAMES, commonest_sector, known_labels, stated_columns

_ONE_VALUE = "One value holds for all the files of a run."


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

        columns = pairs_of(
            _numbered_descriptions(self.column or []), "--column", "your header, such as name=Title", _ONE_VALUE
        )
        units = pairs_of(self.unit, "--unit", "its unit, such as price=cents", _ONE_VALUE)
        values = pairs_of(self.set, "--set", "its value, such as state=NM", _ONE_VALUE)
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
