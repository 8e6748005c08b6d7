import pytest

from tests.jobs.runtime.cluster.cluster import application_ids
from tests.jobs.runtime.cluster.daemons import SPARK_MASTER
from tests.jobs.runtime.cluster.support import PYTHON_M, assert_same_tables, copy_without_tables, locally, tables
from tests.support import LEAFLY, ROOT

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(1800)]

PROCESS = [*LEAFLY, "process", "--runner", "spark"]
ON_WORKERS = [*PROCESS, "--spark-master", SPARK_MASTER]


def test_same_tables_on_one_machine(cluster, folder, local_run, own_files):
    run = copy_without_tables(local_run, folder / "run")

    done = cluster.run(*PROCESS, run, *own_files, "--cores", 2)

    assert "local[2]" in done.stderr
    assert_same_tables(run / "tables", local_run / "tables")
    assert list((cluster.submitter / "tmp").iterdir()) == []


def test_same_tables_from_bare_workers_when_an_attempt_fails(spark_cluster, folder, local_run, own_files, dependencies):
    cluster = spark_cluster
    run = copy_without_tables(local_run, folder / "run")
    seen, marker = cluster.nodes / "seen-on-spark", cluster.nodes / "failed-on-spark"
    look = cluster.look_around(seen, run, dependencies, ROOT / "pyproject.toml")
    conf = {"setup": [look, *cluster.fault(step=2, marker=marker)]}

    done = cluster.run(*ON_WORKERS, run, *own_files, "--cores", 2, "--dependencies", dependencies, conf=conf)

    assert marker.exists()
    assert "Lost task" in done.stderr
    assert_same_tables(run / "tables", local_run / "tables")
    assert set(seen.read_text().splitlines()) == {"[]"}
    (application,) = application_ids(done)
    assert all((cluster.nodes / worker / application).is_dir() for worker in ("worker1", "worker2"))


def test_a_failed_task_shows_its_traceback_and_leaves_the_tables(spark_cluster, local_run, dependencies):
    before = tables(local_run / "tables")
    conf = {"setup": spark_cluster.fault(step=0), "jobconf": {"spark.task.maxFailures": 1}}

    done = spark_cluster.run(*ON_WORKERS, local_run, "--dependencies", dependencies, conf=conf, expect=1)

    assert "Error: The job failed on Spark, so no table was replaced." in done.stderr
    assert "in reduce_then_fail" in done.stderr
    assert "RuntimeError: a fault made by the test" in done.stderr
    assert tables(local_run / "tables") == before


def test_terms_through_shared_storage_on_the_workers_own_python(spark_cluster, text_files, own_python):
    conf = {"python_bin": own_python, "spark_master": SPARK_MASTER, "spark_tmp_dir": "hdfs:///tmp/spark"}

    done = spark_cluster.run(*PYTHON_M, "mapreduce_jobs.terms", "-r", "spark", *text_files, conf=conf)

    assert "job output is in hdfs:///tmp/spark/" in done.stderr
    assert sorted(done.stdout.splitlines()) == locally("terms", *text_files) != []


def test_links_of_text_files(cluster, text_files):
    done = cluster.run(*PYTHON_M, "mapreduce_jobs.links", "-r", "spark", *text_files)

    assert sorted(done.stdout.splitlines()) == locally("links", *text_files) != []
