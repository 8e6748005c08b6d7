"""`leafly process`"""

from inspect import signature
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.cli.importing import Importing
from leafly_crawler.cli.option_groups import Given, switches, taking
from leafly_crawler.cli.processing import Processing
from leafly_crawler.errors import InputError, quoted
from leafly_crawler.storage.run import Run


@taking(importing=signature(Importing), processing=Processing.options())
def command(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="RUN | PATH...", help="A run's folder, or your own files and folders.")
    ],
    importing: Given,
    processing: Given,
    out: Annotated[Path | None, typer.Option(help="With your own files: the run folder to write.")] = None,
) -> None:
    """Clean listings, extract features, match products and summarise, into RUN/tables."""
    jobs = Processing.of(processing)
    run, files = _run_and_files(inputs, out)
    if importing and not files:
        raise InputError(f"Only your own files take {switches(importing)}, and {run.path} is a run's folder.")
    with run.undone_if_empty(), run.locked("process"), jobs.getting_ready(files):
        if files:
            Importing(**importing).read(files, run)
        jobs.process(run)
    if older := [str(path) for path in (run.report, run.exports) if path.exists()]:
        print(f"Made from the earlier tables, and now out of date: {', '.join(older)}")
    print(f"Next: leafly report {quoted(run.path)}, or leafly export {quoted(run.path)} --format csv")


def _run_and_files(inputs: list[Path], out: Path | None) -> tuple[Run, list[Path]]:
    for path in inputs:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    if not any(Run(path).is_run() for path in inputs):
        if out is None:
            if Run(inputs[0]).manifest_path.exists():
                Run(inputs[0]).read_manifest()  # says what is wrong with it
            raise InputError(f"Say where the results go: leafly process {quoted(inputs[0])} --out output/my-run")
        return Run(out), inputs
    if len(inputs) > 1:
        raise InputError("Give one run's folder, or your own files. `leafly merge` joins the folders of one crawl.")
    run = Run(inputs[0])
    run.read_manifest()
    if out and out.resolve() != run.path.resolve():
        raise InputError(f"A run's tables go into its own folder, {run.tables}. Leave out --out.")
    return run, []
