"""Nothing is lost, however a crawl ends."""

import random
import threading
from signal import SIGINT, SIGKILL, SIGTERM

import pytest

from leafly_crawler.crawl.folder import settle
from leafly_crawler.crawl.ledger import open_ledger
from leafly_crawler.demo import GeneratedMarket, faults, serve
from leafly_crawler.storage.archive import Answer, Place, Tag
from leafly_crawler.storage.run import Run
from tests.crawler.crawl.harness import DETAIL_COLUMNS, Crawl, picked, truth, wait_until
from tests.crawler.crawl.instant import instantly
from tests.crawler.demo import more_faults

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("signal", "kind", "after"),
    [
        (SIGKILL, "directory", 0),
        (SIGKILL, "store", 3),
        (SIGKILL, "menu", 8),
        (SIGKILL, "menu", 22),
        (SIGINT, "menu", 10),
        (SIGTERM, "robots", 0),
    ],
)
def test_the_same_command_resumes_and_refetches_little(site, crawl, signal, kind, after):
    crawl.signal_at(signal, kind=kind, after=after)
    crawl(expect=-SIGKILL if signal == SIGKILL else 130)
    assert crawl.manifest["status"] == "interrupted"
    settle(Run(crawl.out))
    assert crawl.manifest["counts"]["rows_fetched"] == len(crawl.raw())
    crawl()
    assert crawl.rows() == truth(site)
    pages = [visit.path for visit in site.log if visit.kind != "robots"]
    assert len(pages) - len(set(pages)) <= 4  # those that were on their way


def test_a_kill_among_the_details_changes_nothing(site, crawl):
    unbroken = Crawl(site, crawl.out.with_name("unbroken"))
    unbroken("--details", "auto")
    crawl.signal_at(SIGKILL, kind="product", after=12)
    crawl("--details", "auto", expect=-SIGKILL)
    assert crawl.rows() == truth(site)
    with open_ledger(Run(crawl.out)) as ledger:  # as if the kill fell between an answer and its outcome
        unread = [key for key, outcome in ledger.detail_outcomes("product") if outcome is None]
        ledger.log_request(Tag(f"product/{unread[0]}"), Answer("", 200, b""), Place("", 0))
    crawl("--details", "auto", "--concurrency", 1)  # so that no request in flight hides a budget that is one short
    assert crawl.manifest["details"] == unbroken.manifest["details"]
    assert crawl.rows(DETAIL_COLUMNS) == unbroken.rows(DETAIL_COLUMNS)


@pytest.mark.parametrize("limit", [20_000, 150_000, 700_000])
def test_a_full_disk_is_a_resumable_failure(site, crawl, limit):
    assert "disk is full" in crawl(file_size_limit=limit, expect=1)
    crawl()
    assert crawl.rows() == truth(site)
    instantly("replay", crawl.out)


def test_a_running_crawl_shows_its_status_and_keeps_others_out(site, crawl):
    go_on = threading.Event()
    site.inject(lambda _: go_on.wait(25), kind="menu", after=20)
    first = crawl.start()
    wait_until(lambda: len(site.visits("menu")) > 20)
    try:
        settle(Run(crawl.out))
        assert "running" in instantly("status", crawl.out)
        assert "Another crawl" in crawl(expect=2)
    finally:
        go_on.set()
    first.wait()
    assert crawl.rows() == truth(site)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("concurrency", [1, 5, 10, 20])
def test_under_mixed_faults_a_run_is_the_truth_or_says_what_is_missing(concurrency, seed, tmp_path):
    rng = random.Random(f"{concurrency} {seed}")
    with serve(GeneratedMarket(stores=8, products=300, seed=seed), small_pages=True) as site:
        crawl = Crawl(site, tmp_path / "run")
        stores = {str(store.id): store for store in site.market.stores}
        states = {key: [truth(site, stores=[store])] for key, store in stores.items()}
        one_at_a_time = threading.Lock()

        def sell_out(reply):
            with one_at_a_time:
                faults.sell_out(reply)
                states[str(reply.store.id)].append(truth(site, stores=[reply.store]))

        site.inject(sell_out, kind="menu", path="page=1$", chance=rng.uniform(0.1, 0.6))
        site.inject(more_faults.reorder_stock, kind="menu", path="page=1$", chance=rng.uniform(0, 0.4))
        for fault in (faults.answer(rng.choice([500, 502, 503])), faults.drop, faults.cut, more_faults.cut_silently):
            site.inject(fault, path="/dispensary-info/", chance=rng.uniform(0.02, 0.15))
        site.inject(faults.answer(500), path=rf"{rng.choice(site.market.stores).slug}/menu\?page=2", chance=seed - 1)
        for _ in range(2):
            crawl.signal_at(SIGKILL, after=rng.randrange(2, 12))
            crawl("--concurrency", concurrency, expect=-SIGKILL)
        last = crawl.start("--concurrency", concurrency)
        last.wait(0, 3)

        problems = {problem["dispensary_id"]: problem for problem in crawl.manifest["problems"]}
        assert last.code == (3 if problems else 0)
        assert {store["dispensary_id"] for store in crawl.raw("dispensaries")} == set(stores)
        for key in stores:
            rows = [row for row in crawl.raw() if row["dispensary_id"] == key]
            if key in problems:
                assert len(set(picked(rows))) == len(rows)
                assert set(picked(rows)) <= set(states[key][0])
                assert (problems[key]["items_found"] or 0) == len({row["menu_item_id"] for row in rows})
            else:
                assert picked(rows) in states[key]
        site.heal()
        crawl()
        assert all(picked(row for row in crawl.raw() if row["dispensary_id"] == key) in states[key] for key in stores)
