"""Finished runs of format 1 open whole."""

import warnings

import pyarrow.parquet as pq
import pytest

from leafly_crawler.api import load_tables
from leafly_crawler.cli.processing import Processing
from leafly_crawler.storage.formats import FORMAT_VERSION
from tests.formats.released import released_run
from tests.support import leafly

ROWS = {"crawled": 41, "imported": 3}


def tables(run):
    with warnings.catch_warnings(action="ignore"):
        return load_tables(run.path)


@pytest.mark.parametrize("name", ROWS)
def test_reading_gives_every_table_and_writes_nothing(tmp_path, name):
    run = released_run(name, tmp_path)
    before = sorted(run.path.rglob("*"))
    read = tables(run)
    assert {name: len(rows) for name, rows in read.items()} == {
        path.stem: pq.read_metadata(path).num_rows for path in run.tables.iterdir()
    }
    assert len(read["products"]) == ROWS[name] and sorted(run.path.rglob("*")) == before


@pytest.mark.parametrize(("name", "platform"), [("crawled", "leafly"), ("imported", "table")])
def test_processing_again_migrates_and_keeps_every_row(tmp_path, name, platform):
    run = released_run(name, tmp_path)
    before = tables(run)["products"]
    Processing().process(run)
    after = tables(run)["products"]
    kept = ["listing_id", "dispensary_id", "name", "brand", "price", "description"]
    assert after[kept].equals(before[kept]) and set(after["platform"]) == {platform}
    assert run.read_manifest().format_version == FORMAT_VERSION
    assert list(run.path.rglob("*.changed-*")) == []


def test_a_users_columns_with_the_new_names_are_kept(tmp_path):
    Processing().process(run := released_run("imported", tmp_path))
    products = tables(run)["products"]
    assert sorted(products["in_stock_in_file"]) == ["no", "yes", "yes"]
    assert set(products["platform_in_file"]) == {"till"}


@pytest.mark.slow
@pytest.mark.parametrize("name", ROWS)
def test_commands_take_the_released_tables_as_they_are(tmp_path, name):
    run = released_run(name, tmp_path)
    before = run.table("products").read_bytes()
    for command, *options in (["status"], ["report"], ["export"], ["export", "--format", "dta"]):
        leafly(command, run.path, *options)
    leafly("compare", run.path, run.path, "--out", tmp_path / "changes")
    assert run.table("products").read_bytes() == before and list(run.tables.glob("*.changed-*")) == []
