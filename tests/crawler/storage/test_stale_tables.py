"""Tables are served only with the rows that they were made from."""

import shutil

import pytest

from leafly_crawler.api import load_tables
from leafly_crawler.cli.importing import Importing
from leafly_crawler.cli.processing import Processing
from leafly_crawler.demo import GeneratedMarket, faults, serve
from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Run
from tests.support import in_process, leafly


def read(folder, month):
    (menu := folder / f"{month}.csv").write_text(f"name,price\n{month} Haze 3.5g,30\n")
    Importing().read([menu], run := Run(folder / "my run"))
    return run


@pytest.fixture
def january(tmp_path):
    Processing().process(run := read(tmp_path, "January"))
    return run


def names(folder):
    return list(load_tables(folder, "products")["products"]["name"])


@pytest.mark.parametrize("command", ["report", "export"])
def test_an_import_that_was_not_processed_does_not_relabel_the_earlier_tables(january, tmp_path, command):
    read(tmp_path, "June")
    assert f"leafly process '{january.path}'" in in_process(command, january.path, expect=2).stderr
    with pytest.raises(InputError, match="have changed"):
        names(january.path)
    Processing().process(january)
    assert names(january.path) == ["June Haze 3.5g"]


def test_a_busy_folder_is_refused_before_its_rows_are_replaced(january, tmp_path):
    (tmp_path / "June.csv").write_text("name\nJune Haze\n")
    with january.locked("process"):
        assert "Another process" in in_process("process", tmp_path / "June.csv", "--out", january.path, expect=2).stderr
    assert names(january.path) == ["January Haze 3.5g"]


@pytest.mark.parametrize("has_journal", [True, False])
def test_a_missing_part_is_not_processed_as_if_whole(january, has_journal):
    january.parts(january.raw_products)[0].unlink()
    if not has_journal:
        shutil.rmtree(january.path / ".leafly")
    with pytest.raises(InputError, match=r"is missing|holds 0 rows"):
        Processing().process(Run(january.path))


def test_a_cut_table_is_named_and_processing_mends_it(january):
    table = january.table("products")
    table.write_bytes(table.read_bytes()[:100])
    assert "products.parquet is damaged" in in_process("report", january.path, expect=2).stderr
    Processing().process(january)
    assert names(january.path) == ["January Haze 3.5g"]


@pytest.mark.parametrize("left_out", [[".*"], [".*", "raw"], ["raw"]])
def test_a_copy_without_hidden_files_or_raw_opens(january, tmp_path, left_out):
    shutil.copytree(january.path, tmp_path / "copy", ignore=shutil.ignore_patterns(*left_out))
    assert names(tmp_path / "copy") == ["January Haze 3.5g"]


@pytest.mark.slow
def test_a_resumed_crawl_does_not_serve_its_partial_tables(tmp_path):
    with serve(GeneratedMarket(stores=12, products=200), small_pages=True) as site:
        crawl = ["--base-url", site.url, "--state", "NV", "--contact", "a@b.example", "--rate", 200, "--out", tmp_path]
        site.inject(faults.answer(503), kind="menu", path="page=2")
        leafly("run", *crawl, "--details", "none", expect=3)
        site.heal()
        leafly("crawl", *crawl, "--details", "none")
    assert "leafly process" in leafly("export", tmp_path, expect=2).stderr
