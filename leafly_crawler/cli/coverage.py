"""`leafly coverage`"""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError
from leafly_crawler.provenance import cautions
from leafly_crawler.storage.run import Run

Values = list[str] | None


def command(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A processed run's folder.")],
    licences: Annotated[Path, typer.Option("--licences", "--licenses", help="The state's list of licences, a table.")],
    column: Annotated[Values, typer.Option(help="Map one of our columns to the list's header, as name=DBA.")] = None,
    active: Annotated[Values, typer.Option(help="A status that counts as active. Repeat it for each.")] = None,
    kind: Annotated[Values, typer.Option(help="A kind of licence that counts as a store. Repeat it for each.")] = None,
    state: Annotated[str | None, typer.Option(help="The list's state, where it does not say.")] = None,
    as_of: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], help="Leave out licences that expired before this day.")
    ] = None,
    encoding: Annotated[str, typer.Option(help="Encoding of a text file, such as cp1252.")] = "utf-8",
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook to read.")] = None,
) -> None:
    """Match a run's stores to a state's licence list, and give the share of active licences that it holds."""
    from leafly_crawler.study.coverage.licences import Choices
    from leafly_crawler.study.coverage.measure import measure_coverage
    from leafly_crawler.study.coverage.summary import summary_lines

    run = Run(folder)
    choices = Choices(_mapping(column or []), active or (), kind or (), state, as_of and as_of.date(), encoding, sheet)
    record, coverage = measure_coverage(run, licences, choices)
    print(*summary_lines(record, coverage), *cautions(run.read_manifest()), sep="\n")
    print(f"Wrote {' and '.join(str(run.tables / f'{name}.parquet') for name in record.tables)}")
    if older := [str(path) for path in (run.report, run.exports) if path.exists()]:
        print(f"Made before this, and now out of date: {', '.join(older)}")


def _mapping(pairs: list[str]) -> dict[str, str]:
    for pair in pairs:
        if not all(pair.partition("=")[:2]):
            raise InputError(f"--column {pair!r} should be our column, =, and the list's header, such as name=DBA.")
    return {ours.strip(): theirs for ours, _, theirs in (pair.partition("=") for pair in pairs)}
