"""report.html: one file that works offline and reads without scripts."""

from pathlib import Path

from leafly_crawler.publish.codes import Codes
from leafly_crawler.publish.report.rendering import render
from leafly_crawler.publish.report.run_page import run_page
from leafly_crawler.publish.report.shared_run import SharedPanel, SharedRun, SharedTables
from leafly_crawler.publish.results import open_results
from leafly_crawler.schema.panel import OBSERVATIONS
from leafly_crawler.storage.folder import Folder
from leafly_crawler.storage.run import Run
from leafly_crawler.study.panel.folder import Panel
from mapreduce_jobs.api import PRODUCTS


def write_report(folder: Folder, shareable: bool = False) -> Path:
    """Of a run or a panel. A shareable page holds none of the stores' own text."""
    run = panel if (panel := Panel(folder.path)).is_panel() else Run(folder.path)
    with run.replacing(run.report) as draft:
        html = _html(_shared(run, draft.parent) if shareable else run, shareable)
        draft.write_text(html, encoding="utf-8", errors="replace", newline="\n")
    return run.report


def _shared(run: Run | Panel, scratch: Path) -> Run | Panel:
    shared = SharedPanel if isinstance(run, Panel) else SharedRun
    return shared(run.path, copies=SharedTables(open_results(run.path), Codes(run), scratch))


def _html(run: Run | Panel, shareable: bool) -> str:
    if isinstance(run, Panel):
        from leafly_crawler.publish.report.panel_page import panel_page  # which brings pandas, and a run needs none

        return render(panel_page(run, shareable), run, OBSERVATIONS, shareable)
    return render(run_page(run, shareable), run, PRODUCTS, shareable)
