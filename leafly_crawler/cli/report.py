from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.provenance import scope_limits
from leafly_crawler.publish.results import open_results
from leafly_crawler.storage.run import Run


def command(
    folder: Annotated[Path, typer.Argument(metavar="RUN", help="A processed run's folder, or a panel's.")],
    shareable: Annotated[
        bool, typer.Option("--shareable", help="Leave the stores' text and the names of files out of the page.")
    ] = False,
) -> None:
    """Write RUN/report.html: one page of findings that opens offline."""
    from leafly_crawler.publish.report.page import write_report

    results = open_results(folder)
    path = write_report(results.folder, shareable)
    limits = scope_limits(results.folder.read_manifest()) if isinstance(results.folder, Run) else []
    without = ", without the text of any store" if shareable else ""
    print(*results.cautions, *limits, f"Wrote {path}{without}", sep="\n")
