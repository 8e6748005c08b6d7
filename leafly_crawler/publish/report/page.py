"""report.html: one file that works offline and reads without scripts."""

from pathlib import Path

from leafly_crawler.publish.report.rendering import render
from leafly_crawler.publish.report.run_page import run_page
from leafly_crawler.schema.panel import OBSERVATIONS
from leafly_crawler.storage.run import Run
from leafly_crawler.study.panel.folder import Panel
from mapreduce_jobs.steps.products import PRODUCTS


def write_report(run: Run, shareable: bool = False) -> Path:
    """Of a run or a panel. A shareable page holds none of the stores' own text."""
    if (panel := Panel(run.path)).is_panel():
        from leafly_crawler.publish.report.panel.page import panel_page  # which brings pandas, and a run needs none

        run = run if isinstance(run, Panel) else panel
        html = render(panel_page(panel, shareable), panel, OBSERVATIONS.name, shareable)
    else:
        html = render(run_page(run, shareable), run, PRODUCTS.name, shareable)
    with run.replacing(run.report) as draft:
        draft.write_text(html, encoding="utf-8", errors="replace", newline="\n")
    return run.report
