"""`leafly status`."""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.crawl.ledger import ledger_path, open_ledger
from leafly_crawler.crawl.summary import summary
from leafly_crawler.crawl.tally import tally
from leafly_crawler.importing.summary import summary as import_summary
from leafly_crawler.storage.run import Run


def command(folder: Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")]) -> None:
    """Show what a crawl has and what it lacks, also while it runs."""
    run = Run(folder)
    manifest = run.read_manifest()
    if manifest.get("kind") == "panel":
        from leafly_crawler.study.panel.folder import Panel
        from leafly_crawler.study.panel.summary import summary_lines

        print(*summary_lines(Panel(folder)), sep="\n")
        return
    if manifest.get("kind") != "crawl":
        print(import_summary(manifest, folder))
        return
    if manifest["status"] in ("interrupted", "failed") and ledger_path(run).exists():
        with open_ledger(run) as ledger, ledger.transaction():
            manifest |= tally(ledger)
        if manifest["finished_at"] is None and run.is_locked("crawl"):
            manifest |= {"status": "running", "message": None}
        elif manifest["finished_at"] is None:
            manifest["message"] = "The crawl was killed."
    print(summary(manifest, folder, max_problems=None))
