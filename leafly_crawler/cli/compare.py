"""`leafly compare`"""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.storage.folder import Folder


def command(
    old: Annotated[Path, typer.Argument(help="The earlier run's folder.")],
    new: Annotated[Path, typer.Argument(help="The later run's folder.")],
    out: Annotated[Path, typer.Option(help="The folder for changes.parquet and price_index.parquet.")],
) -> None:
    """List entries, exits and price changes between two runs, with a price index by form."""
    from leafly_crawler.study.panel.comparison import compare, comparison_lines, write_comparison
    from leafly_crawler.study.panel.waves import open_wave

    runs = open_wave(old), open_wave(new)
    folder = Folder(out, "comparison")
    with folder.undone_if_empty():
        folder.claim()
        comparison = compare(*runs)
        paths = write_comparison(comparison, folder)
    print(*comparison_lines(comparison), sep="\n")
    print(f"\nWrote {paths[0]} and {paths[1]}")
