"""`leafly replay`."""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.crawl.replay import replay
from leafly_crawler.crawl.status import summary
from leafly_crawler.storage.run import EXIT_CODES, Run


def command(folder: Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")]) -> None:
    """Rebuild RUN/raw from the archive with today's parsers. No request is made."""
    manifest = replay(Run(folder))
    print(summary(manifest, folder))
    raise typer.Exit(EXIT_CODES[manifest.status])
