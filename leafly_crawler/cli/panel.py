"""`leafly panel`"""

import sys
from contextlib import redirect_stdout
from enum import StrEnum
from inspect import signature
from io import StringIO
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.cli.importing import Importing
from leafly_crawler.cli.option_groups import Given, switches, taking
from leafly_crawler.cli.processing import Processing
from leafly_crawler.errors import InputError, quoted
from leafly_crawler.storage.run import Run
from leafly_crawler.study.panel.folder import Panel


class Period(StrEnum):
    day = "day"
    week = "week"
    month = "month"


@taking(importing=signature(Importing), processing=Processing.options())
def command(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="RUN... | PATH...", help="A run for each wave, or your own dated files.")
    ],
    out: Annotated[Path, typer.Option(help="The panel's folder.")],
    importing: Given,
    processing: Given,
    by: Annotated[
        Period | None, typer.Option(case_sensitive=False, help="With your own files: one wave's length.")
    ] = None,
) -> None:
    """Follow listings through many waves: presence, entries, exits, price changes and a price index."""
    from leafly_crawler.publish.report.page import write_report
    from leafly_crawler.study.panel.overview import summary_lines
    from leafly_crawler.study.panel.tables import build_panel
    from leafly_crawler.study.panel.waves import in_order, open_wave

    _check(inputs, by, importing | processing)
    panel = Panel(out)
    with panel.undone_if_empty(), panel.locked("panel"), panel.scratch() as drafts:
        if by:
            _from_files(inputs, by, Importing(**importing), Processing.of(processing), panel, drafts)
        else:
            build_panel(in_order([open_wave(path) for path in inputs]), panel, drafts)
    print(*summary_lines(panel), sep="\n")
    print(f"Wrote {', '.join(f'{name}.parquet' for name in panel.read_manifest().tables)} in {out}")
    print(f"Report: {write_report(panel)}")
    if panel.exports.exists():
        print(f"Made from the earlier panel, and now out of date: {panel.exports}")
    print(f"Next: leafly export {quoted(out)} --format dta")


def _check(inputs: list[Path], by: Period | None, options: Given) -> None:
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    runs = [path for path in inputs if Run(path).is_run()]
    if by and runs:
        raise InputError(f"{runs[0]} is a run, which is one wave. Leave out --by, or give the dated files themselves.")
    if not by and (own := [path for path in inputs if path not in runs]):
        raise InputError(
            f"{own[0]} is not a run's folder. If its rows have dates, say how long a wave is: --by day, week or month. "
            f"If it is one wave, make a run of it first: leafly process {quoted(own[0])} --out RUN"
        )
    if options.keys() & {"corrections", "drop_corrections"}:
        raise InputError("Corrections belong to a run. Process each wave as a run, correct it, and give the runs.")
    if not by and options:
        raise InputError(f"Only your own files take {switches(options)}. Runs are used as they were processed.")


def _from_files(
    files: list[Path], by: Period, importing: Importing, jobs: Processing, panel: Panel, drafts: Path
) -> None:
    from leafly_crawler.study.panel.periods import Periods
    from leafly_crawler.study.panel.tables import build_panel

    whole = Run(drafts / "import")
    with redirect_stdout(StringIO()) as said:
        importing.read(files, whole, every_capture=True)
    # The import's advice to make a panel has been taken.
    print(*(line for line in said.getvalue().splitlines() if "leafly panel" not in line), "", sep="\n")
    periods, waves = Periods(whole, by.value), []
    for wave in periods.waves(drafts):
        waves.append(wave)
        if sys.stderr.isatty():
            print(f"Processing wave {len(waves)} of {len(periods.starts)}", end="\r", file=sys.stderr)
        with redirect_stdout(StringIO()):
            jobs.process(wave.run)
    build_panel(waves, panel, drafts, periods)
