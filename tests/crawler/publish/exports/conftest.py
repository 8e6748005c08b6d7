from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.tables import TABLES
from tests.support import commit_tables, write_manifest

NOON = datetime(2025, 3, 4, 12, 30, 15, tzinfo=UTC)
FORMULAS = ['=HYPERLINK("http://a.example")', "+1 for taste", "@SUM(A1)", "-Indoor-", "'=quoted"]
LONG = 'Long, "quoted" & <b>bold</b>\tRosé 🍋\n' * 200 + "end"

PRODUCTS = {
    "listing_id": ["001", "002", "003", "004", "005"],
    "name": FORMULAS,
    "description": [LONG, None, LONG, "bell\x07 _x0041_", "short"],
    "size": ["1/8", None, "1e3", "<r><t>&</t></r>", None],
    "price": [32.5, None, 0.1, 1e-7, 12],
    "pack_count": [10, None, 1, 2, 3],
    "is_medical": [True, False, None, None, None],
    "fetched_at": [NOON, None, None, None, None],
    "claims": [["pain", "sleep"], [], None, None, None],
    "zip": ["02134", None, None, None, None],
    "=2nd visit": [date(2025, 3, 4), None, None, None, None],
    "barcode": [2**60 + 1, None, None, None, None],
}


@pytest.fixture
def run(tmp_path):
    """A processed run whose products hold awkward values, and whose other tables are empty."""
    run = Run(tmp_path / "run")
    write_manifest(run, process={"finished_at": "first"})
    tables = {name: table.arrow.empty_table() for name, table in TABLES.items()}
    commit_tables(run, **tables | {"products": TABLES["products"].conform(pa.table(PRODUCTS))})
    return run
