"""`leafly export`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.storage.provenance import cautions
from leafly_crawler.storage.run import Run

LARGE_BYTES = 10_000_000


class Format(StrEnum):
    csv = "csv"
    xlsx = "xlsx"
    dta = "dta"


def command(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A processed run's folder.")],
    kind: Annotated[Format, typer.Option("--format", case_sensitive=False, help="CSV, Excel or Stata.")] = Format.csv,
) -> None:
    """Write a run's tables to RUN/exports as CSV, Excel or Stata files, with a codebook."""
    from leafly_crawler.publish.exports.export import export_run

    run = Run(folder)
    if run.table("products").stat().st_size > LARGE_BYTES and kind != Format.csv:
        print("Writing a run of this size takes a few minutes.", flush=True)
    export = export_run(run, kind.value)
    for path, rows in export.rows.items():
        print(f"{rows:>11,} rows  {path}")
    for note in export.notes + cautions(run.read_manifest()):
        print(note)
