import json

import pytest

from tests.jobs.runtime.cluster.cluster import USER, application_ids
from tests.jobs.runtime.cluster.support import PYTHON_M, assert_same_tables, copy_without_tables, locally, tables
from tests.support import LEAFLY, ROOT

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(1800)]

PROCESS = [*LEAFLY, "process", "--runner", "hadoop"]
ONE_ATTEMPT = {"mapreduce.map.maxattempts": 1, "mapreduce.reduce.maxattempts": 1}


def assert_nothing_left(cluster):
    assert cluster.run("hadoop", "fs", "-ls", f"/user/{USER}/tmp/mrjob").stdout == ""
    assert list((cluster.submitter / "tmp").iterdir()) == []


def test_same_tables_from_nodes_that_have_nothing(cluster, folder, local_run, own_files, dependencies):
    run = copy_without_tables(local_run, folder / "run")
    seen = cluster.nodes / "seen-on-hadoop"
    conf = {"setup": [cluster.look_around(seen, run, dependencies, ROOT / "pyproject.toml")]}

    done = cluster.run(*PROCESS, run, *own_files, "--cores", 2, "--dependencies", dependencies, conf=conf)

    assert_same_tables(run / "tables", local_run / "tables")
    assert json.loads((run / "manifest.json").read_text())["process"]["runner"] == "hadoop"
    assert len(application_ids(done)) == 4  # the ids are unique, which saves a step
    assert set(seen.read_text().splitlines()) == {"[]"}
    assert_nothing_left(cluster)


def test_same_tables_when_an_attempt_fails(cluster, folder, local_run, own_files, own_python):
    run = copy_without_tables(local_run, folder / "run")
    marker = cluster.nodes / "failed-on-hadoop"
    conf = {"python_bin": own_python, "setup": cluster.fault(step=2, marker=marker)}

    done = cluster.run(*PROCESS, run, *own_files, "--cores", 3, conf=conf)

    assert marker.exists()
    assert "Status : FAILED" in done.stderr
    assert_same_tables(run / "tables", local_run / "tables")


def test_a_failed_task_shows_its_traceback_and_leaves_the_tables(cluster, local_run, own_python):
    before = tables(local_run / "tables"), (local_run / "manifest.json").read_text()
    conf = {"python_bin": own_python, "setup": cluster.fault(step=0), "jobconf": ONE_ATTEMPT}

    done = cluster.run(*PROCESS, local_run, conf=conf, expect=1)

    assert "Error: Step 1 of 4 failed on Hadoop, so no table was replaced." in done.stderr
    assert "in reduce_then_fail" in done.stderr
    assert "RuntimeError: a fault made by the test" in done.stderr
    assert (tables(local_run / "tables"), (local_run / "manifest.json").read_text()) == before
    assert_nothing_left(cluster)


def test_nodes_without_the_libraries_are_explained(cluster, local_run):
    done = cluster.run(*PROCESS, local_run, conf={"jobconf": ONE_ATTEMPT}, expect=1)

    assert "ModuleNotFoundError" in done.stderr
    assert "leafly pack" in done.stderr


def test_each_table_job_alone(cluster, folder, few_listings, own_python):
    cluster.run("hadoop", "fs", "-put", few_listings.name, "/tmp/few.parquet")
    local_input, hadoop_input = few_listings, "hdfs:///tmp/few.parquet"
    for job in "clean", "features", "match", "aggregate":
        local, hadoop = folder / f"local-{job}", folder / f"hadoop-{job}"
        locally(job, local_input, "--tables", local)
        switches = ["-r", "hadoop", "--python-bin", own_python, "--tables", hadoop]
        done = cluster.run(*PYTHON_M, f"mapreduce_jobs.{job}", *switches, hadoop_input)
        assert application_ids(done)
        assert_same_tables(hadoop, local)
        local_input, hadoop_input = local, hadoop


def test_terms_of_a_run(cluster, folder, few_listings, own_python):
    locally("features", few_listings, "--tables", folder)

    done = cluster.run(*PYTHON_M, "mapreduce_jobs.terms", "-r", "hadoop", folder, conf={"python_bin": own_python})

    assert sorted(done.stdout.splitlines()) == locally("terms", folder) != []


def test_links_of_text_files(cluster, text_files, own_python):
    done = cluster.run(*PYTHON_M, "mapreduce_jobs.links", "-r", "hadoop", *text_files, conf={"python_bin": own_python})

    assert sorted(done.stdout.splitlines()) == [
        "https://lab.example/a\tlab.example\t4",
        "https://lab.example/coa/é(1)\tlab.example\t1",
    ]
