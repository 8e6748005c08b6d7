"""`leafly merge`."""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.crawl.merge import merge
from leafly_crawler.crawl.status import summary
from leafly_crawler.storage.run import EXIT_CODES


def command(
    folders: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Every worker's or shard's folder.")],
    out: Annotated[Path, typer.Option(metavar="RUN", help="A new folder for the joined run.")],
    same_crawl: Annotated[
        bool, typer.Option("--same-crawl", help="Join shards that have no common --crawl-id and were begun far apart.")
    ] = False,
) -> None:
    """Join the folders of a crawl made with --queue or --shard into one run."""
    manifest = merge(folders, out, same_crawl)
    print(summary(manifest, out))
    raise typer.Exit(EXIT_CODES[manifest.status])
