from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.storage.run import Run


def command(folder: Annotated[Path, typer.Argument(metavar="RUN", help="A processed run's folder.")]) -> None:
    """Write RUN/report.html: one page of findings that opens offline."""
    from leafly_crawler.publish.report.page import write_report
    from leafly_crawler.storage.provenance import cautions

    run = Run(folder)
    path = write_report(run)
    print(*cautions(run.read_manifest()), f"Wrote {path}", sep="\n")
