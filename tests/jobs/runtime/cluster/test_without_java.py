"""What can be shown about Hadoop and Spark runs without either."""

import os
import subprocess
import sys
import time
from io import BytesIO

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from leafly_crawler.demo import generate_listings
from mapreduce_jobs.runtime.cluster.archives import pack_code
from mapreduce_jobs.runtime.engine import base, inputs
from tests.support import leafly

pytestmark = pytest.mark.slow


@pytest.fixture
def process(tmp_path):
    """Runs `leafly process` on a machine with nothing on its PATH, and returns the error."""
    (tmp_path / "menu.csv").write_text("name,price\nBlue Dream 3.5g,30\n")

    def run(*options, expect):
        env = {"PATH": str(tmp_path), "HOME": str(tmp_path)}
        done = leafly("process", "menu.csv", "--out", "run", *options, expect=expect, env=env, cwd=tmp_path)
        assert "Traceback" not in done.stderr
        assert not (tmp_path / "run").exists()
        return done.stderr

    return run


def program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def test_no_hadoop(process):
    assert "There is no hadoop command" in process("--runner", "hadoop", expect=1)


def test_hadoop_that_does_not_start(process, tmp_path):
    program(tmp_path / "hadoop", "echo 'JAVA_HOME is not set' >&2; exit 1")
    assert "JAVA_HOME right?\nJAVA_HOME is not set" in process("--runner", "hadoop", expect=1)


def test_no_spark(process, tmp_path):
    (tmp_path / ".mrjob.conf").write_text("runners: {spark: {spark_submit_bin: absent}}")
    assert "pip install '.[spark]'" in process("--runner", "spark", expect=1)


def test_spark_without_java(process, tmp_path):
    program(tmp_path / "spark-submit", "exit 1")
    assert "Spark needs Java" in process("--runner", "spark", expect=1)


@pytest.mark.parametrize("conf", ["runners: [", "runners: {hadoop: 3}", "runners: {hadoop: {cleanup: SOME}}"])
def test_bad_mrjob_conf(process, tmp_path, conf):
    (tmp_path / "bad.conf").write_text(conf)
    assert "mrjob.conf" in process("--runner", "hadoop", "--conf-path", "bad.conf", expect=2)


def test_bad_dependencies(process):
    assert "leafly pack" in process("--runner", "hadoop", "--dependencies", "absent.tar.gz", expect=2)
    assert "needs --runner" in process("--dependencies", "absent.tar.gz", expect=2)


def test_the_two_archives_are_all_that_tasks_need(tmp_path):
    leafly("pack", tmp_path / "dependencies.tar.gz")
    pack_code(tmp_path / "code.tar.gz")
    node = tmp_path / "node"
    node.mkdir()
    for archive in tmp_path.glob("*.tar.gz"):
        subprocess.run(["tar", "-xzf", archive, "-C", node], check=True)
    pq.write_table(generate_listings(300), tmp_path / "menu.parquet")
    bare = ["-r", "local", "--no-conf", "--python-bin", f"{sys.executable} -S", "--cmdenv", f"PYTHONPATH={node}"]

    def job(name, *arguments):
        command = [sys.executable, "-m", f"mapreduce_jobs.{name}", *bare, "--num-cores", "1", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env={"PATH": os.environ["PATH"]})
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "products.parquet\t300" in job("aggregate", "menu.parquet", "--tables", "tables")
    assert "\tall\t" in job("terms", "tables")
    (tmp_path / "text").write_text("https://lab.example/a")
    assert job("links", "text") == "https://lab.example/a\tlab.example\t1\n"


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_brackets_in_a_folder_name_are_not_a_pattern(tmp_path, runner):
    (tmp_path / "menu.csv").write_text("name,price\nBlue Dream 3.5g,30\n")
    run = tmp_path / "menus [old], 2"
    leafly("process", tmp_path / "menu.csv", "--out", run, "--runner", runner)
    assert pq.read_metadata(run / "tables/products.parquet").num_rows == 1


def test_a_large_file_is_embedded_in_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(inputs, "LONGEST_EMBEDDED_BYTES", 1000)
    table = pa.table({"number": range(2 * inputs.BATCH_ROWS + 1)})
    pq.write_table(table, tmp_path / "large.parquet")

    inputs.write_input([str(tmp_path / "large.parquet")], tmp_path / "input.txt", embed=True)

    (tmp_path / "large.parquet").unlink()
    lines = (tmp_path / "input.txt").read_text().splitlines()
    assert len(lines) == 3
    assert pa.concat_tables(rows for line in lines for rows in inputs.read_batches(line)) == table


def test_a_long_batch_reports_progress(monkeypatch):
    class Slow(base.Job):
        def mapper(self, _, line):
            while b"reporter:status:" not in self.stderr.getvalue():
                time.sleep(0.01)
            yield "done", line

    monkeypatch.setattr(base, "HEARTBEAT_SECONDS", 0.01)
    job = Slow(["--mapper"]).sandbox(stdin=BytesIO(b"a batch\n"))
    job.run_mapper()
    assert job.stderr.getvalue().startswith(b"reporter:status:working on a batch\n")
