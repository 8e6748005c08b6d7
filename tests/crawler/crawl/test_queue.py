"""Workers that share a real Redis server."""

import asyncio
import shutil
import socket
import subprocess
from signal import SIGINT, SIGKILL
from types import SimpleNamespace

import pytest

from leafly_crawler.crawl.options import Scope, shard_number
from leafly_crawler.crawl.team import Work
from leafly_crawler.demo import GeneratedMarket, faults, serve
from leafly_crawler.errors import InputError
from tests.crawler.crawl.harness import DETAIL_COLUMNS, Crawl, gaps, mean_rate, truth, wait_until
from tests.crawler.crawl.instant import instantly

redis = pytest.importorskip("redis")
needs_redis = pytest.mark.skipif(not shutil.which("redis-server"), reason="redis-server is not installed")
pytestmark = [pytest.mark.slow, needs_redis]

from leafly_crawler.crawl import redis_queue  # noqa: E402

PASSWORD = "open-sesame"


class Queue:
    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.folder, self.url = folder, f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"

    def start(self, *settings):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        self.server = subprocess.Popen(
            ["redis-server", *options, *settings], cwd=self.folder, stdout=subprocess.PIPE, text=True
        )
        assert any("Ready to accept" in line for line in self.server.stdout)

    def stop(self):
        self.server.kill()
        self.server.communicate()


@pytest.fixture
def queue(tmp_path):
    queue = Queue(tmp_path)
    queue.start()
    yield queue
    queue.stop()


def workers_of(site, folder, number):
    return [Crawl(site, folder / f"worker-{n}", over_http=True) for n in range(number)]


def test_three_workers_one_killed_and_one_late_give_a_single_crawls_rows(queue, tmp_path):
    with serve(GeneratedMarket(stores=18, products=900), small_pages=True) as site:
        single = Crawl(site, tmp_path / "single")
        single("--details", "auto")
        site.log.clear()
        workers = doomed, steady, late = workers_of(site, tmp_path, 3)
        options = ("--queue", queue.url, "--rate", 20, "--concurrency", 2, "--details", "auto")
        doomed.start(*options)
        steady.start(*options)
        wait_until(lambda: len(site.visits("menu")) > 25 and len(list(doomed.out.glob("raw/products/[!.]*-*"))) > 1)
        doomed.running.signal(SIGKILL)
        output = late(*options) + steady.running.wait() + doomed.running.wait(-SIGKILL)
    merged = Crawl(site, tmp_path / "merged")
    instantly("merge", *(worker.out for worker in workers), "--out", merged.out)
    assert merged.rows(DETAIL_COLUMNS) == single.rows(DETAIL_COLUMNS)
    assert merged.manifest["details"] == single.manifest["details"]
    assert max(mean_rate(site.log[start : start + 40]) for start in range(len(site.log) - 40)) < 23
    assert PASSWORD not in output
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]
    assert "is missing" in instantly("merge", steady.out, late.out, "--out", tmp_path / "short", expect=3)


def test_a_new_crawl_inherits_nothing(queue, site, tmp_path):
    old, new = workers_of(site, tmp_path, 2)
    for worker in (old, new):
        worker("--queue", queue.url)
        assert worker.rows() == truth(site)
    assert "different crawls" in instantly("merge", old.out, new.out, "--out", tmp_path / "merged", expect=2)


@pytest.mark.parametrize("fault", [faults.challenge(), faults.retry_after(2)], ids=["block", "pause"])
def test_what_one_worker_is_told_holds_for_all(queue, site, tmp_path, fault, request):
    is_block = request.node.callspec.id == "block"
    running = [worker.start("--queue", queue.url, "--rate", 10) for worker in workers_of(site, tmp_path, 2)]
    wait_until(lambda: len(site.visits("robots")) == 2)
    site.log.clear()
    site.inject(fault, times=1)
    for worker in running:
        worker.wait(4 if is_block else 0)
    assert len(site.log) < 6 if is_block else max(gaps(site.log)) > 1.2


def test_a_lost_queue_and_ctrl_c_are_resumable_stops(queue, site, http_crawl):
    site.inject(lambda _: queue.stop(), kind="menu", after=8, times=1)
    output = http_crawl("--queue", queue.url, expect=130) + http_crawl("--queue", queue.url, expect=1)
    assert "The queue at" in output
    assert PASSWORD not in output
    queue.start()
    http_crawl.signal_at(SIGINT, kind="menu", after=4)
    http_crawl("--queue", queue.url, expect=130)
    http_crawl("--queue", queue.url)
    assert http_crawl.rows() == truth(site)


def join(queue, shard=None):
    ledger = SimpleNamespace(fact=lambda _: None, note=lambda **_: None)
    return redis_queue.join_team(queue.url, Scope("http://127.0.0.1", "NV", shard=shard, queue=True), ledger)


def test_a_hybrid_worker_takes_its_own_shard_first_and_then_the_rest(queue):
    keys, done = [f"store-{n}" for n in range(12)], []

    async def do(key):
        done.append(key)

    asyncio.run(join(queue, "2/3").work(Work("stores", keys, do, print)))
    own = [key for key in keys if shard_number(key, 3) == 2]
    assert done[: len(own)] == own != []
    assert sorted(done) == sorted(keys)


def test_work_that_keeps_killing_its_worker_is_given_up(queue, monkeypatch):
    monkeypatch.setattr(redis_queue, "LEASE", 0)
    given_up = {}

    async def die(key):
        raise MemoryError

    work = Work("stores", ["poison"], die, given_up.__setitem__)
    for _ in range(redis_queue.MAX_DELIVERIES):
        with pytest.raises(ExceptionGroup):
            asyncio.run(join(queue).work(work))
    asyncio.run(join(queue).work(work))
    assert "given up" in given_up["poison"]


@pytest.mark.parametrize(
    ("settings", "database", "message"),
    [
        (["--maxmemory", "50mb", "--maxmemory-policy", "volatile-lru"], 0, "noeviction"),
        (["--cluster-enabled", "yes", "--cluster-port", "FREE"], 0, "Redis Cluster"),
        (["--cluster-enabled", "yes", "--cluster-port", "FREE"], 3, "Redis Cluster"),
    ],
)
def test_a_server_that_could_lose_work_is_refused_at_the_start(tmp_path, settings, database, message):
    queue = Queue(tmp_path)
    queue.url = f"{queue.url[:-1]}{database}"
    queue.start(*(str(Queue(tmp_path).port) if setting == "FREE" else setting for setting in settings))
    try:
        with pytest.raises(InputError, match=message):
            join(queue)
    finally:
        queue.stop()
