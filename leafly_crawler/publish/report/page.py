"""report.html: one file that works offline and reads without scripts."""

from pathlib import Path

from leafly_crawler.publish.codes import Codes
from leafly_crawler.publish.report.rendering import render
from leafly_crawler.publish.report.run_page import run_page
from leafly_crawler.publish.report.shared_run import SharedRun
from leafly_crawler.publish.results import open_results
from leafly_crawler.schema.panel import OBSERVATIONS
from leafly_crawler.storage.run import Run
from leafly_crawler.study.panel.folder import Panel
from mapreduce_jobs.steps.products import PRODUCTS


def write_report(run: Run, shareable: bool = False) -> Path:
    """Of a run or a panel. A shareable page holds none of the stores' own text."""
    if (panel := Panel(run.path)).is_panel() and not isinstance(run, Panel):
        run = panel
    with run.replacing(run.report) as draft:
        html = _html(_shared(run, draft.parent) if shareable else run, panel.is_panel(), shareable)
        draft.write_text(html, encoding="utf-8", errors="replace", newline="\n")
    return run.report


def _shared(run: Run, scratch: Path) -> Run:
    return SharedRun(run.path, run.kind, results=open_results(run.path), codes=Codes(run), copies=scratch)


def _html(run: Run, is_panel: bool, shareable: bool) -> str:
    if is_panel:
        from leafly_crawler.publish.report.panel.page import panel_page  # which brings pandas, and a run needs none

        return render(panel_page(run, shareable), run, OBSERVATIONS.name, shareable)
    return render(run_page(run, shareable), run, PRODUCTS.name, shareable)
