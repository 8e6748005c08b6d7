import gzip
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from leafly_crawler.storage.run import Run

pytestmark = pytest.mark.slow

TEXT = "Sweet pine\r\n\nSweet pine\nsweet, sweet\thttps://lab.example/1.\n[coa](https://lab.example/1) www.b.example"
TERMS = ["coa\tall\t1\t1", "pine\tall\t2\t1", "sweet\tall\t4\t3", "sweet pine\tall\t2\t1"]
LINKS = ["https://lab.example/1\tlab.example\t2", "www.b.example\twww.b.example\t1"]


def job(name, *arguments, expect=0, **options):
    command = [sys.executable, "-m", f"mapreduce_jobs.{name}", "-q", "--no-conf", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stderr
    return done.stderr if expect else sorted(done.stdout.splitlines())


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path / "a run")
    run.update_manifest({"kind": "import"})
    run.tables.mkdir()
    blurb = "Calm\nhttps://lab.example/1"
    products = {
        "description": [blurb, blurb, blurb, "calm calm", None],
        "form": ["vape", "vape", "edible", None, "vape"],
    }
    pq.write_table(pa.table(products), run.tables / "products.parquet")
    return run.path


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_on_a_run(run, runner):
    assert job("terms", "-r", runner, run) == [
        "calm\tall\t5\t3",
        "calm\tedible\t1\t1",
        "calm\tvape\t2\t1",
        "calm calm\tall\t1\t1",
    ]
    assert job("links", "-r", runner, run) == ["https://lab.example/1\tlab.example\t3"]


@pytest.mark.parametrize(("name", "expected"), [("terms", TERMS), ("links", LINKS)])
def test_on_a_file_a_compressed_file_and_standard_input(tmp_path, name, expected):
    (tmp_path / "my text.txt").write_bytes(TEXT.encode("utf-8-sig"))
    (tmp_path / "text.gz").write_bytes(gzip.compress(TEXT.encode()))
    assert job(name, "-r", "local", "my text.txt", cwd=tmp_path) == expected
    assert job(name, tmp_path / "text.gz") == expected
    assert job(name, input=TEXT) == expected


def test_text_without_links_gives_no_lines(tmp_path):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "plain.txt").write_text("no links here")
    assert job("links", "-r", "local", tmp_path / "empty.txt") == []
    assert job("links", "-r", "local", tmp_path) == []


def test_refusals_name_their_cause(run, tmp_path):
    (tmp_path / "wide.txt").write_text(TEXT, "utf-16")
    assert "does not exist" in job("links", tmp_path / "none.txt", expect=2)
    assert "not UTF-8" in job("links", tmp_path / "wide.txt", expect=2)
    assert "not both" in job("links", run, tmp_path / "wide.txt", expect=2)
    assert "no text column title" in job("terms", run, "--column", "title", expect=2)
    assert "not empty" in job("terms", run, "--output-dir", tmp_path, expect=2)
