"""Processing in odd folders, with odd numbers, and on a machine that lets it down."""

import subprocess
import sys
import tarfile
import warnings

import pyarrow.parquet as pq
import pytest

from leafly_crawler.errors import InputError, LeaflyError
from mapreduce_jobs.clean import Clean
from mapreduce_jobs.process import process_run, with_started_workers
from mapreduce_jobs.runtime.cluster import archives
from mapreduce_jobs.runtime.engine.worker import Task, Worker
from mapreduce_jobs.runtime.launcher import Launch
from mapreduce_jobs.steps import stages
from tests.jobs.support import listings, raw_run

HAZE = {"name": "Haze 3.5g", "category": "Flower", "price": 35}


def column(run, name):
    return pq.read_table(run.table("products"))[name].to_pylist()


@pytest.mark.parametrize("runner", ["inline", "local"])
def test_any_sign_may_stand_in_the_path(tmp_path, runner):
    run = raw_run(tmp_path / "wave #2 [old], 100% é", listings(HAZE))
    process_run(run, runner, Launch([], cores=1))
    assert column(run, "price_per_g") == [10]


def test_a_huge_price_is_kept_and_gives_no_unit_price(tmp_path):
    run = raw_run(tmp_path, listings(HAZE | {"price": 1e308}))
    process_run(run, "inline", Launch([], cores=1))
    assert (column(run, "price"), column(run, "price_per_g")) == ([1e308], [None])


def test_a_warning_does_not_stop_the_inline_runner(tmp_path, monkeypatch):
    monkeypatch.setattr(warnings, "showwarning", lambda message, *_: sys.stderr.write(str(message)))
    clean = stages.clean_listings
    monkeypatch.setattr(stages, "clean_listings", lambda rows: warnings.warn("odd", stacklevel=1) or clean(rows))
    assert process_run(raw_run(tmp_path, listings(HAZE)), "inline", Launch([], cores=1)).rows_out == 1


def test_a_full_disk_inside_a_task_is_an_error_of_the_disk(tmp_path, monkeypatch):
    run_task = Worker.run
    monkeypatch.setattr(Worker, "run", lambda worker, task: run_task(worker, task._replace(output="/dev/full")))
    with pytest.raises(OSError, match="No space left"):
        process_run(raw_run(tmp_path, listings(HAZE)), "local", Launch([], cores=1))


def test_a_killed_task_is_explained():
    worker = Worker(Clean, {})
    worker._process.kill()
    with pytest.raises(LeaflyError, match="fewer --cores"):
        worker.run(Task([], 0, "mapper", [], "unused"))
    worker.stop()


@pytest.mark.slow
def test_mrjobs_setup_commands_still_reach_local_tasks(tmp_path):
    run = raw_run(tmp_path / "run", listings(HAZE))
    process_run(run, "local", Launch(["--setup", f"touch {tmp_path}/seen"], cores=1))
    assert (tmp_path / "seen").exists() and column(run, "price_per_g") == [10]


@pytest.fixture
def small_pack(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "LIBRARIES", ("filelock",))
    return tmp_path / "dependencies.tar.gz"


def test_packing_replaces_only_its_own_archive(small_pack):
    for _ in range(2):
        archives.pack_dependencies(small_pack)
    with tarfile.open(small_pack, "w:gz") as users:
        users.add(__file__, "thesis.py")
    before = small_pack.read_bytes()
    with pytest.raises(InputError, match="in the way"):
        archives.pack_dependencies(small_pack)
    assert small_pack.read_bytes() == before


def test_a_node_with_another_python_says_so(small_pack, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 2, 0))
        archives.pack_dependencies(small_pack)
    with tarfile.open(small_pack) as packed:
        packed.extractall(tmp_path, filter="data")
    done = subprocess.run([sys.executable, "-m", "mapreduce_jobs.clean"], cwd=tmp_path, capture_output=True, text=True)
    assert "needs Python 3.2" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_workers_that_were_started_ahead_serve_one_job_and_are_replaced_for_the_next(tmp_path, monkeypatch):
    used, run_task = [], Worker.run
    monkeypatch.setattr(Worker, "run", lambda worker, task: used.append(worker) or run_task(worker, task))
    run = raw_run(tmp_path, listings(HAZE))
    with with_started_workers(Launch([], cores=1)) as launch:
        process_run(run, "local", launch)
        assert set(used) == set(launch.started_workers)
        process_run(run, "local", launch)
    assert len(set(used)) == 2 and column(run, "price_per_g") == [10]


def test_a_task_starts_without_loading_pandas():
    script = "import sys, mapreduce_jobs.aggregate; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
