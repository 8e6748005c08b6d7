"""What the Hadoop and Spark tests share."""

import shutil
import subprocess
import sys

import pyarrow.parquet as pq

PYTHON_M = [sys.executable, "-m"]


def tables(folder):
    """Each table's bytes, by name."""
    return {path.name: path.read_bytes() for path in sorted(folder.glob("*.parquet"))}


def assert_same_tables(folder, expected):
    found, wanted = tables(folder), tables(expected)
    assert list(found) == list(wanted)
    assert pq.read_metadata(folder / "products.parquet").num_rows > 0
    differing = [name for name in wanted if found[name] != wanted[name]]
    assert not differing, f"{differing} in {folder} differ from those in {expected}"


def copy_without_tables(run, copy):
    shutil.copytree(run, copy, ignore=shutil.ignore_patterns("tables"))
    return copy


def locally(job, *arguments):
    """The lines that a job prints on the local runner, sorted."""
    command = [*PYTHON_M, f"mapreduce_jobs.{job}", "-r", "local", "--no-conf", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return sorted(done.stdout.splitlines())
