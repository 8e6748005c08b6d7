import gzip
import shutil
import subprocess
import venv

import pyarrow.parquet as pq
import pytest

from leafly_crawler.demo import generate_listings
from tests.jobs.runtime.cluster.cluster import Cluster
from tests.support import SHARED, leafly

REAL_LISTINGS = SHARED / "data/menus.parquet"


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    cluster = Cluster(folder)
    try:
        cluster.start_hadoop()
        yield cluster
    finally:
        cluster.sandbox.close()
        for bulky in "hadoop/lib", "hadoop/data/dfs", "own-python":  # pytest keeps the rest, with the logs
            shutil.rmtree(cluster.nodes / bulky, ignore_errors=True)


@pytest.fixture(scope="session")
def spark_cluster(cluster):
    cluster.start_spark()
    return cluster


@pytest.fixture
def folder(cluster, tmp_path):
    """A folder that only the submitter can read, named to trip up careless quoting."""
    path = cluster.submitter / f"{tmp_path.name} [a, b]"
    path.mkdir()
    return path


@pytest.fixture(scope="session")
def dependencies(cluster):
    archive = cluster.submitter / "our libraries, v1.tar.gz"
    leafly("pack", archive)
    return archive


@pytest.fixture(scope="session")
def own_python(cluster, dependencies):
    """A Python on the nodes that has the libraries, but neither mrjob nor this project."""
    home = cluster.nodes / "own-python"
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/python*/site-packages")
    subprocess.run(["tar", "-xzf", dependencies, "-C", packages, "--exclude=mrjob*"], check=True)
    return str(home / "bin/python")


@pytest.fixture(scope="session")
def listings(cluster):
    """Real listings where they are at hand, and otherwise generated ones."""
    path = cluster.submitter / "listings.parquet"
    if REAL_LISTINGS.exists():
        shutil.copyfile(REAL_LISTINGS, path)
    else:
        pq.write_table(generate_listings(24_000), path)
    print(f"\n  {pq.read_metadata(path).num_rows:,} {'real' if REAL_LISTINGS.exists() else 'generated'} listings")
    return path


@pytest.fixture(scope="session")
def own_files(cluster):
    """Options for a word list and dose limits of the user's, which leave a mark on the tables."""
    words = cluster.submitter / "words"
    words.mkdir()
    (words / "flavors.txt").write_text("[juicy]\ncitrus, berry\n")
    limits = cluster.submitter / "limits.csv"
    rows = [f"{state},any,3,30,2020-01-01,made up" for state in ("AZ", "CA", "NV")]
    limits.write_text("\n".join(["state,market,mg_per_serving,mg_per_package,as_of,source", *rows]))
    return ["--words", words, "--dose-limits", limits]


@pytest.fixture(scope="session")
def local_run(cluster, listings, own_files):
    run = cluster.submitter / "local"
    leafly("process", listings, "--out", run, "--runner", "local", *own_files)
    flavors = pq.read_table(run / "tables/products.parquet")["flavors"].combine_chunks().flatten()
    assert flavors.unique().to_pylist() == ["juicy"]
    return run


@pytest.fixture(scope="session")
def few_listings(cluster, listings):
    """Enough for two reducers."""
    path = cluster.submitter / "few.parquet"
    rows = pq.read_table(listings)
    pq.write_table(rows.take(list(range(0, len(rows), 5))), path)
    return path


@pytest.fixture
def text_files(folder):
    plain, packed = folder / "notes, 1.txt", folder / "notes [2].txt.gz"
    plain.write_text("Crème brûlée\tsee https://lab.example/coa/é(1).\r\n\nsweet pine https://lab.example/a\n", "utf-8")
    packed.write_bytes(gzip.compress(b"sweet pine https://lab.example/a\n" * 3))
    return [plain, packed]
