"""A processed run, written directly from made-up products."""

import pyarrow as pa

from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.tables import TABLES
from tests.summaries.support import products_table, summary_tables
from tests.support import write_table


def finished_run(path, products, stores=(), rejects=(), duplicates=0, **manifest):
    products = products_table(products) if isinstance(products, list) else products
    tables = summary_tables(products) | {"products": products}
    for name, rows in ("dispensaries", stores), ("rejects", rejects):
        tables[name] = pa.Table.from_pylist(list(rows), TABLES[name].arrow)
    run = Run(path)
    for name, table in tables.items():
        write_table(run, run.tables / f"{name}.parquet", table)
    rows_in = len(products) + len(rejects) + duplicates
    process = {"rows_in": rows_in, "rows_out": len(products), "rejected": len(rejects), "duplicates": duplicates}
    defaults = {
        "kind": "crawl",
        "status": "complete",
        "tool_version": "0.1.0",
        "started_at": "2026-05-03T10:00:00+00:00",
        "finished_at": "2026-05-03T11:00:00+00:00",
        "options": {"state": "CA", "base_url": "http://127.0.0.1:8000", "rate": 0.5},
        "counts": {"rows_fetched": rows_in},
        "process": process | {"flags": {}, "rules_version": "7"},
    }
    run.update_manifest(defaults | manifest)
    return run


def store(dispensary_id, menu_status="complete", **facts):
    return {"dispensary_id": dispensary_id, "name": f"Store {dispensary_id}", "menu_status": menu_status} | facts
