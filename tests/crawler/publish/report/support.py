"""A processed run, written directly from made-up products."""

import json

import pyarrow as pa
from bs4 import BeautifulSoup

from leafly_crawler.publish.report.page import write_report
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.tables import TABLES
from tests.crawler.study.panel.support import run_command
from tests.jobs.summaries.support import products_table, summary_tables
from tests.support import commit_tables, write_manifest


def finished_run(path, products, stores=(), rejects=(), duplicates=0, dose_limits=None, **manifest):
    products = products_table(products) if isinstance(products, list) else products
    tables = summary_tables(products, dose_limits=dose_limits) | {"products": products}
    for name, rows in ("dispensaries", stores), ("rejects", rejects):
        tables[name] = pa.Table.from_pylist(list(rows), TABLES[name].arrow)
    run = Run(path)
    rows_in = len(products) + len(rejects) + duplicates
    process = {"rows_in": rows_in, "rows_out": len(products), "rejected": len(rejects), "duplicates": duplicates}
    user_tables = {"dose_limits": str(dose_limits)} if dose_limits else {}
    defaults = {
        "kind": "crawl",
        "status": "complete",
        "tool_version": "0.1.0",
        "started_at": "2026-05-03T10:00:00+00:00",
        "finished_at": "2026-05-03T11:00:00+00:00",
        "options": {"state": "CA", "base_url": "http://127.0.0.1:8000", "rate": 0.5},
        "counts": {"rows_fetched": rows_in},
        "process": process | {"flags": {}, "rules_version": "7", "user_tables": user_tables},
    }
    write_manifest(run, **defaults | manifest)
    commit_tables(run, **tables)
    return run


def store(dispensary_id, menu_status="complete", **facts):
    return {"dispensary_id": dispensary_id, "name": f"Store {dispensary_id}", "menu_status": menu_status} | facts


def figure_of(page, title, place="", sector=None):
    """From a page that has not been rendered."""
    views = [view for view in page.views if view.place == place and sector in (None, view.sector)]
    (found,) = [figure for view in views for figure in view.figures if title in figure.title]
    return found


def parsed(run, **options):
    return BeautifulSoup(write_report(run, **options).read_text(encoding="utf-8"), "html.parser")


def words(element):
    return " ".join(element.get_text(" ").split())


def data_of(page):
    return json.loads(page.find(id="data").string)


def imported(folder, text, *options):
    """A run of a user's CSV file, by the real rules."""
    (folder / "mine.csv").write_text(text, encoding="utf-8")
    run_command("process", folder / "mine.csv", "--out", folder / "run", "--runner", "inline", *options)
    return Run(folder / "run")
