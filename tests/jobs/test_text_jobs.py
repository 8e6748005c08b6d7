import gzip
import subprocess
import sys
from io import BytesIO

import pyarrow as pa
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Run
from mapreduce_jobs.links import Links
from mapreduce_jobs.terms import Terms
from tests.support import commit_tables, write_manifest

TEXT = "Sweet pine\r\n\nSweet pine\nsweet, sweet\thttps://lab.example/1.\n[coa](https://lab.example/1) www.b.example"
TERMS = ["coa\tall\t1\t1", "pine\tall\t2\t1", "sweet\tall\t4\t3", "sweet pine\tall\t2\t1"]
LINKS = ["https://lab.example/1\tlab.example\t2", "www.b.example\twww.b.example\t1"]


def inline(name, *arguments, stdin=""):
    """The job's lines, from this process."""
    job = {"terms": Terms, "links": Links}[name](["-q", "--no-conf", *map(str, arguments)])
    job.sandbox(stdin=BytesIO(stdin.encode())).run_job()
    return sorted(job.stdout.getvalue().decode().splitlines())


def job(name, *arguments, expect=0, **options):
    command = [sys.executable, "-m", f"mapreduce_jobs.{name}", "-q", "--no-conf", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stderr
    return done.stderr if expect else sorted(done.stdout.splitlines())


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path / "a run")
    write_manifest(run)
    blurb = "Calm\nhttps://lab.example/1"
    products = {
        "description": [blurb, blurb, blurb, "calm calm", None],
        "form": ["vape", "vape", "edible", None, "vape"],
    }
    commit_tables(run, products=pa.table(products))
    return run.path


@pytest.mark.parametrize(("start", "runner"), [(inline, "inline"), pytest.param(job, "local", marks=pytest.mark.slow)])
def test_on_a_run(run, start, runner):
    assert start("terms", "-r", runner, run) == [
        "calm\tall\t5\t3",
        "calm\tedible\t1\t1",
        "calm\tvape\t2\t1",
        "calm calm\tall\t1\t1",
    ]
    assert start("links", "-r", runner, run) == ["https://lab.example/1\tlab.example\t3"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "expected"), [("terms", TERMS), ("links", LINKS)])
def test_on_a_file(tmp_path, name, expected):
    (tmp_path / "my text.txt").write_bytes(TEXT.encode("utf-8-sig"))
    assert job(name, "-r", "local", "my text.txt", cwd=tmp_path) == expected


@pytest.mark.parametrize(("name", "expected"), [("terms", TERMS), ("links", LINKS)])
def test_on_a_compressed_file_and_standard_input(tmp_path, name, expected):
    (tmp_path / "text.gz").write_bytes(gzip.compress(TEXT.encode()))
    assert inline(name, tmp_path / "text.gz") == expected
    assert inline(name, stdin=TEXT) == expected


@pytest.mark.slow
def test_text_without_links_gives_no_lines(tmp_path):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "plain.txt").write_text("no links here")
    assert job("links", "-r", "local", tmp_path / "empty.txt") == []
    assert job("links", "-r", "local", tmp_path) == []


@pytest.mark.slow
def test_a_refusal_is_a_message_and_an_exit_code(tmp_path):
    assert "does not exist" in job("links", tmp_path / "none.txt", expect=2)


def test_refusals_name_their_cause(run, tmp_path):
    (tmp_path / "wide.txt").write_text(TEXT, "utf-16")
    for cause, arguments in {
        "not UTF-8": ["links", tmp_path / "wide.txt"],
        "not both": ["links", run, tmp_path / "wide.txt"],
        "no text column title": ["terms", run, "--column", "title"],
        "not empty": ["terms", run, "--output-dir", tmp_path],
    }.items():
        with pytest.raises(InputError, match=cause):
            inline(*arguments)
