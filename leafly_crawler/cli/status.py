"""`leafly status`."""

from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.crawl.ledger import ledger_path, open_ledger
from leafly_crawler.crawl.plans import plan_of
from leafly_crawler.crawl.status import summary, tally
from leafly_crawler.importing.account import summary as import_summary
from leafly_crawler.storage.dataset import kind_of
from leafly_crawler.storage.manifest import ImportManifest
from leafly_crawler.storage.run import Run


def command(folder: Annotated[Path, typer.Argument(metavar="RUN", help="The run's folder.")]) -> None:
    """Show what a crawl has and what it lacks, also while it runs."""
    if kind_of(folder) == "panel":
        from leafly_crawler.study.panel.folder import Panel
        from leafly_crawler.study.panel.overview import summary_lines

        print(*summary_lines(Panel(folder)), sep="\n")
        return
    run = Run(folder)
    manifest = run.read_manifest()
    if isinstance(manifest, ImportManifest):
        print(import_summary(manifest, folder))
        return
    if manifest.status in ("interrupted", "failed") and ledger_path(run).exists():
        with open_ledger(run) as ledger, ledger.transaction():
            if ledger.fact("scope"):
                manifest = tally(plan_of(ledger), ledger)
        if manifest.finished_at is None and run.is_locked("crawl"):
            manifest.status, manifest.message = "running", None
        elif manifest.finished_at is None:
            manifest.message = "The crawl was killed."
    print(summary(manifest, folder, max_problems=None))
