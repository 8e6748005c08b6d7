import subprocess
import sys

import pyarrow.parquet as pq
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Run
from tests.support import write_manifest


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"}


def test_a_large_file_becomes_parts_that_a_later_import_replaces(load, tmp_path):
    run = load("name,price\n" + "a,1\n" * 40_000 + "b,ask\n", out=tmp_path / "run").run
    first, second = map(pq.read_table, run.parts(run.raw_products))
    assert (len(first), len(second)) == (32_768, 7_233) and first.schema == second.schema
    assert load("name\nc\n", out=run.path)["name"] == ["c"]


def test_a_failed_import_leaves_the_earlier_run(load):
    run = load("name\na\n").run
    before = contents(run.path)
    with pytest.raises(InputError):
        load("name\nb\n", "name;price\nc;1.250\n", out=run.path)
    assert contents(run.path) == before


def test_a_crawl_or_other_files_are_never_overwritten(load, tmp_path):
    write_manifest(Run(tmp_path / "crawl"), kind="crawl")
    (tmp_path / "thesis" / "raw").mkdir(parents=True)
    (tmp_path / "thesis" / "raw" / "notes.txt").write_text("mine")
    for folder in (tmp_path / "crawl", tmp_path / "thesis"):
        before = contents(folder)
        with pytest.raises(InputError, match=r"another --out|a new or empty folder"):
            load("name\na\n", out=folder)
        assert contents(folder) == before


def test_an_import_does_not_replace_its_own_input(load):
    run = load("name\na\n").run
    with pytest.raises(InputError, match="would overwrite it"):
        load(*run.parts(run.raw_products), out=run.path)


def test_a_practice_runs_export_stays_marked_synthetic(load, tmp_path):
    practice = Run(tmp_path / "practice")
    practice.claim()
    practice.exports.mkdir()
    (practice.exports / "products.csv").write_text("name\na\n")
    assert load(practice.exports / "products.csv").manifest["synthetic"] is False
    write_manifest(practice, synthetic=True)
    assert load(practice.exports / "products.csv").manifest["synthetic"] is True


def test_practice_exports_stay_marked_away_from_their_run(load_folder):
    files = {"products.csv": "name,price\na,1\n", "datapackage.json": {"run": {"synthetic": True}}}
    assert load_folder(files).manifest["synthetic"] is True


def test_importing_does_not_load_pandas(tmp_path):
    (tmp_path / "menu.csv").write_text("name,store,price,fetched_at\na,North,1,2025-03-04\n")
    script = (
        "import sys; from pathlib import Path; from leafly_crawler.importing.importer import Run, import_tables;"
        "import_tables([Path('menu.csv')], Run(Path('run')), {}, sectors=[], computed=[]); "
        "sys.exit('pandas' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
