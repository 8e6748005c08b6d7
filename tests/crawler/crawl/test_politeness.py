import time
from email.utils import formatdate

import pytest

from leafly_crawler.crawl.options import Options
from leafly_crawler.crawl.plans import plan_for
from leafly_crawler.demo import GeneratedMarket, faults, serve
from leafly_crawler.errors import InputError
from leafly_crawler.fetch.gate import retry_after
from leafly_crawler.storage.archive import Answer
from tests.crawler.crawl.harness import Crawl, gaps, largest, mean_rate, truth
from tests.crawler.demo import more_faults


def test_forty_disallowed_urls_at_once_are_all_held_back(tmp_path):
    with serve(GeneratedMarket(stores=40, products=40), small_pages=True) as site:
        site.robots_txt = "User-agent: leafly-crawler\nDisallow: /dispensary-info/\n"
        site.inject(more_faults.delay(0.3), kind="robots")
        (tmp_path / "stores.txt").write_text("\n".join(store.slug for store in site.market.stores))
        output = Crawl(site, tmp_path / "run", over_http=True)(
            "--concurrency", 40, place=("--stores", tmp_path / "stores.txt"), expect=3
        )
    assert [visit.path for visit in site.log] == ["/robots.txt"]
    assert "robots.txt disallows" in output


@pytest.mark.parametrize("target", ["/store-locator/here", "{assets}/elsewhere"])
def test_a_redirect_is_no_way_past_robots_or_off_the_site(site, crawl, target):
    site.inject(more_faults.redirect(target.format(assets=site.assets_url)), path=f"{largest(site).slug}/menu")
    crawl(expect=3)
    assert not [visit for visit in site.log if "store-locator" in visit.path or visit.is_asset]


@pytest.mark.parametrize("fault", [faults.answer(503), faults.answer(403), faults.drop, faults.challenge(200)])
def test_an_unreadable_robots_txt_allows_nothing(site, crawl, fault):
    site.inject(fault, kind="robots")
    assert "robots.txt" in crawl(expect=4)
    assert {visit.kind for visit in site.log} == {"robots"}


def test_no_robots_txt_allows_everything(site, crawl):
    site.inject(faults.answer(404), kind="robots")
    crawl()
    assert crawl.rows() == truth(site)


@pytest.mark.parametrize(("robots", "rate"), [("Crawl-delay: 0.05", 5000), ("", 20)])
def test_the_rate_and_crawl_delay_hold_under_concurrency(site, crawl, robots, rate):
    site.robots_txt = f"User-agent: *\n{robots}\n"
    crawl("--concurrency", 16, "--rate", rate)
    assert mean_rate(site.log[1:]) <= 20.5


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_host(site, crawl, as_date):
    def ask_to_wait(reply):
        faults.retry_after(formatdate(time.time() + 3, usegmt=True) if as_date else 2)(reply)

    site.inject(ask_to_wait, kind="menu", after=3, times=1)
    crawl("--concurrency", 4)
    assert max(gaps(site.log[1:])) > 1.2
    assert crawl.rows() == truth(site)


@pytest.mark.parametrize(
    "fault",
    [*map(faults.challenge, (200, 403, 429, 503)), faults.answer(403), faults.answer(429), faults.retry_after(3600)],
)
def test_a_block_stops_the_crawl_within_a_few_requests_and_it_resumes(site, crawl, fault):
    site.inject(fault, after=15)
    assert "does not get round a block" in crawl(expect=4)
    assert len(site.log) <= 15 + 12
    assert crawl.manifest["status"] == "blocked"
    site.heal()
    crawl()
    assert crawl.rows() == truth(site)


def test_a_resumed_crawl_sits_out_the_rest_of_a_retry_after(site, crawl):
    site.inject(faults.answer(429, b"Just a moment...", {"Retry-After": "6"}), kind="directory", times=1)
    crawl(expect=4)
    crawl()
    assert site.log[2].time - site.log[1].time >= 6


@pytest.mark.parametrize("stores", [2, 9])
def test_refusing_only_the_menus_is_a_block_however_few_they_are(site, crawl, stores):
    site.inject(faults.answer(403), kind="menu")
    crawl("--max-stores", stores, "--concurrency", 1, expect=4)
    assert len(site.visits("menu")) == min(stores, 3)
    site.heal()
    crawl("--max-stores", stores)


def test_one_forbidden_store_is_no_block(site, crawl):
    site.inject(faults.answer(403), path=largest(site).slug)
    assert "HTTP 403" in crawl("--concurrency", 1, expect=3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"contact": None}, "--contact"),
        ({"contact": "me@example.org\r\nCookie: x"}, "--contact"),
        ({"state": "Narnia"}, "not a US state"),
        ({"state": None}, "--state"),
        ({"rate": 2.1}, "above 2"),
        ({"rate": 50, "base_url": "http://127.0.0.1.example.org"}, "above 2"),
        ({"rate": float("nan")}, "--rate"),
        ({"base_url": "http://me:secret@127.0.0.1"}, "--base-url"),
        ({"shard": "0/3"}, "--shard"),
        ({"details": "some"}, "--details"),
    ],
)
def test_options_that_are_refused(changes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        plan_for(Options(**{"out": tmp_path, "contact": "me@example.org", "state": "nv"} | changes))


def test_the_default_is_one_request_every_two_seconds(tmp_path):
    assert Options(tmp_path, "me@example.org", "NEVADA").rate == 0.5


def test_a_retry_after_date_is_counted_from_the_sites_clock():
    headers = {"date": "Mon, 01 Jan 2001 00:00:00 GMT", "retry-after": "Mon, 01 Jan 2001 00:01:30 GMT"}
    assert retry_after(Answer("", 429, b"", headers)) == 90
    assert retry_after(Answer("", 429, b"", {"retry-after": "soon"})) == 0
