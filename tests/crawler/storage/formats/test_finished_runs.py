"""Finished runs of every released format open whole."""

import json
import shutil
import warnings

import pandas as pd
import pyarrow.parquet as pq
import pytest

from leafly_crawler.api import load_tables
from leafly_crawler.publish.results import open_results
from leafly_crawler.schema.panel import PANEL_PRICE_INDEX
from leafly_crawler.storage.formats import FORMAT_VERSION
from leafly_crawler.storage.manifest import to_json
from leafly_crawler.storage.run import Run
from tests.crawler.storage.formats.released import FORMAT_1, FORMAT_2, released_run
from tests.support import in_process

RUNS = [(name, FORMAT_1) for name in ("crawled", "imported")]
RUNS += [(name, FORMAT_2) for name in ("crawled", "imported", "subset", "migrated")]
FOLDERS = [*RUNS, ("panel", FORMAT_2)]


def tables(run):
    with warnings.catch_warnings(action="ignore"):
        return load_tables(run.path)


def contents(folder, pattern="**/*"):
    return {path: path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


def entries(saved, path=()):
    """Every value of a JSON document, with the keys that lead to it."""
    if not isinstance(saved, dict | list):
        return {(path, saved)}
    items = saved.items() if isinstance(saved, dict) else enumerate(saved)
    return set().union(*(entries(value, (*path, key)) for key, value in items))


@pytest.mark.parametrize("has_hidden_files", [True, False])
@pytest.mark.parametrize(("name", "archive"), FOLDERS)
def test_reading_gives_every_table_and_writes_nothing(tmp_path, name, archive, has_hidden_files):
    run = released_run(name, tmp_path, archive)
    if not has_hidden_files:
        shutil.rmtree(run.path / ".leafly", ignore_errors=True)
    before = contents(run.path)
    files = [*run.tables.glob("*.parquet"), *run.path.glob("*.parquet")]
    rows = {name: len(rows) for name, rows in tables(run).items()}
    assert rows == {path.stem: pq.read_metadata(path).num_rows for path in files} and any(rows.values())
    assert contents(run.path) == before


@pytest.mark.parametrize(("name", "archive"), [*FOLDERS, ("killed", FORMAT_2), ("shops", FORMAT_2)])
def test_the_typed_manifest_holds_all_that_was_released(tmp_path, name, archive):
    run = released_run(name, tmp_path, archive)
    saved = json.loads(run.manifest_path.read_bytes())
    moved = entries(saved) - entries(to_json(open_results(run.path).folder.read_manifest()))
    assert {(path[-1], value) for path, value in moved} <= {("dose_limits", None)}


def test_the_dose_limits_that_a_released_run_names_are_still_its_own(tmp_path):
    run = released_run("imported", tmp_path, FORMAT_2)
    saved = json.loads(run.manifest_path.read_bytes())
    saved["process"]["dose_limits"] = "mine.csv"
    run.manifest_path.write_text(json.dumps(saved))
    assert run.processing().user_tables == {"dose_limits": "mine.csv"}


@pytest.mark.parametrize(("name", "archive"), RUNS)
def test_an_upgrade_leaves_the_tables_current_and_known_to_be_old(tmp_path, name, archive):
    run = released_run(name, tmp_path, archive)
    before = tables(run)
    run.upgrade()
    assert run.read_manifest().format_version == FORMAT_VERSION and not run.processing().has_todays_format
    after = tables(run)
    assert list(after) == list(before) and after["products"].equals(before["products"])


@pytest.mark.parametrize(("name", "archive"), RUNS)
def test_processing_again_migrates_and_keeps_every_row(tmp_path, name, archive):
    run = released_run(name, tmp_path, archive)
    before = tables(run)["products"]
    in_process("process", run.path, *(["--drop-words"] if name == "imported" else []))
    after = tables(run)["products"]
    kept = ["listing_id", "dispensary_id", "name", "brand", "price", "description"]
    assert after[kept].equals(before[kept])
    assert set(after["platform"]) == {"leafly" if run.read_manifest().kind == "crawl" else "table"}
    assert run.read_manifest().format_version == FORMAT_VERSION and run.processing().has_todays_format
    assert list(run.path.rglob("*.changed-*")) == []


def test_processing_again_keeps_the_areas_and_the_coverage(tmp_path):
    run = released_run("crawled", tmp_path, FORMAT_2)
    in_process("process", run.path)
    after = tables(run)
    assert list(after["areas"]["stores"]) == [3] and after["licence_matches"]["outcome"].eq("matched").sum() == 2


def test_processing_again_keeps_the_corrections_and_asks_for_word_lists_that_are_gone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = released_run("imported", tmp_path, FORMAT_2)
    assert "words, which is not there now" in in_process("process", run.path, expect=2).stderr
    (tmp_path / "words").mkdir()
    (tmp_path / "words/flavors.txt").write_text("[spice]\nzibzab\n")
    in_process("process", run.path)
    products = tables(run)["products"].set_index("listing_id")
    assert products.loc["4", "net_g"] == 7 and list(products.loc["5", "flavors"]) == ["spice"]


def test_a_users_columns_with_the_new_names_are_kept(tmp_path):
    run = released_run("imported", tmp_path)
    in_process("process", run.path)
    products = tables(run)["products"]
    assert sorted(products["in_stock_in_file"]) == ["no", "yes", "yes"]
    assert set(products["platform_in_file"]) == {"till"}


def test_a_users_column_is_not_shared_for_having_a_name_that_is_ours_now(tmp_path):
    run = released_run("imported", tmp_path)
    in_process("export", run.path, "--shareable")
    assert not {"platform", "currency", "in_stock"} & set(pd.read_csv(run.exports / "products.csv"))


@pytest.mark.parametrize(("name", "archive"), RUNS)
def test_a_subset_keeps_its_rows_values_and_leaves_the_parent_as_it_was(tmp_path, name, archive):
    parent = released_run(name, tmp_path, archive)
    before, products = contents(parent.path), tables(parent)["products"]
    cheapest = products["price"].min()
    in_process("subset", parent.path, "--where", f"price > {cheapest}", "--out", tmp_path / "part")
    expected = products[products["price"] > cheapest].reset_index(drop=True)
    if (name, archive) == ("imported", FORMAT_1):
        expected = expected.rename(columns={own: f"{own}_in_file" for own in ("platform", "currency", "in_stock")})
    part = tables(Run(tmp_path / "part"))["products"]
    expected = expected.drop(columns="attributes", errors="ignore")  # the user's own, whose name may be ours by now
    pd.testing.assert_frame_equal(part[expected.columns], expected, check_dtype=False)
    assert len(part) and part["sector"].notna().all() and contents(parent.path) == before


def test_a_panel_from_before_countries_takes_all_stores_together(tmp_path):
    panel = open_results(released_run("panel", tmp_path, FORMAT_2).path).folder
    assert set(panel.open(PANEL_PRICE_INDEX).read()["country"].to_pylist()) == {"all"}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "archive"), FOLDERS)
def test_commands_take_the_released_tables_as_they_are(tmp_path, name, archive):
    run = released_run(name, tmp_path, archive)
    before = contents(run.path, "**/*.parquet") | contents(run.path, "manifest.json")
    commands = ["status"], ["report"], ["report", "--shareable"], ["export"], ["export", "--format", "dta"]
    for command, *options in commands:
        in_process(command, run.path, *options)
    if name != "panel":
        later = released_run(name, tmp_path / "later", archive)
        in_process("compare", run.path, later.path, "--out", tmp_path / "changes")
    assert contents(run.path, "**/*.parquet") | contents(run.path, "manifest.json") == before
