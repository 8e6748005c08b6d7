"""The options for a user's own files, which `leafly process` and `leafly run` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Run


@dataclass
class Importing:
    column: Annotated[list[str] | None, typer.Option(help="Map one of our columns to your header, as name=Title.")] = (
        None
    )
    encoding: Annotated[str, typer.Option(help="Encoding of your text files, such as cp1252.")] = "utf-8"
    sheet: Annotated[str | None, typer.Option(help="The sheet of your workbook to read.")] = None
    decimal: Annotated[
        str | None, typer.Option(help="Your files' decimal mark, . or , where they leave it in doubt.")
    ] = None

    def read(self, files: list[Path], run: Run) -> None:
        from leafly_crawler.importing.importer import import_tables

        import_tables(files, run, _mapping(self.column or []), self.encoding, self.sheet, self.decimal)
        manifest = run.read_manifest()
        for source, names in manifest["headers"].items():
            if renamed := [f"{header} as {name}" for header, name in names.items() if header != name]:
                more = f", and {len(renamed) - 12} more that manifest.json lists" if len(renamed) > 12 else ""
                print(f"{source}: read {', '.join(renamed[:12])}{more}")
        for warning in manifest["warnings"]:
            print(f"Note: {warning}")


def _mapping(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if not all(pair.partition("=")[:2]):
            raise InputError(f"--column {pair!r} should be our column, =, and your header, such as name=Title.")
    return {ours.strip(): theirs for ours, _, theirs in (pair.partition("=") for pair in pairs)}
