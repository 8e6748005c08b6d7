"""A new raw column needs its declaration and its name in a migration, and nothing else."""

from dataclasses import replace

import pandas as pd
import pyarrow.parquet as pq
import pytest

from leafly_crawler.schema.columns import TEXT, Column
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage import formats
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.products import PRODUCTS
from mapreduce_jobs.steps.tables import DUPLICATES
from tests.crawler.storage.formats.released import FORMAT_2, released_run
from tests.support import in_process

NEW = Column("attributes", TEXT, "The released import has a column of its own by this name.")
OWN_VALUES = ["tall bottle", "round tin", None, "glass jar", None]


@pytest.fixture(autouse=True)
def new_column(monkeypatch):
    for table in LISTINGS, PRODUCTS, DUPLICATES:
        if NEW.name not in table.names:
            monkeypatch.setitem(vars(table), "columns", (*table.columns[:3], NEW, *table.columns[3:]))
    *earlier, last = formats.MIGRATIONS
    monkeypatch.setattr(formats, "MIGRATIONS", [*earlier, replace(last, columns=(*last.columns, NEW.name))])


@pytest.fixture
def run(tmp_path):
    return released_run("imported", tmp_path, FORMAT_2)


def test_a_subset_keeps_the_nicotine_rows_and_the_currency(run, tmp_path):
    in_process("subset", run.path, "--where", "price > 0", "--out", tmp_path / "part")
    rows = pq.read_table(Run(tmp_path / "part").table("products")).to_pydict()
    assert rows["sector"] == ["nicotine"] * 3 + ["cannabis"] * 2 and rows["currency"] == ["CAD"] * 3 + ["USD"] * 2
    assert rows["nicotine_mg_ml"] == pq.read_table(run.table("products"))["nicotine_mg_ml"].to_pylist()
    assert (rows["attributes"], rows["attributes_in_file"]) == ([None] * 5, OWN_VALUES)


def test_the_raw_rows_gain_it_and_what_was_made_from_them_stays_current(run):
    before = run.raw_digest()
    run.upgrade()
    rows = pq.read_table(run.raw_products).to_pydict()
    assert (rows["attributes"], rows["attributes_in_file"]) == ([None] * 5, OWN_VALUES)
    assert run.raw_digest() != before and run.table("products") and run.table("validation_accuracy")
    in_process("process", run.path, "--drop-words")
    assert list(pd.read_parquet(run.table("products"))["currency"]) == ["CAD"] * 3 + ["USD"] * 2


def test_tables_that_were_stale_stay_so(run):
    run.remove(*run.parts(run.raw_rejects))
    run.upgrade()
    assert not run.is_current(run.processing())


def test_a_migration_that_was_killed_goes_on_and_renames_nothing_twice(run, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Run, "edit_manifest", lambda _: 1 / 0)
        run.upgrade()
    run.upgrade()
    names = pq.read_table(run.raw_products).column_names
    assert [name for name in names if name.startswith("attributes")] == ["attributes", "attributes_in_file"]
