"""The real commands, on practice shops over HTTP."""

import asyncio
import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from signal import SIGKILL
from unittest.mock import patch

import pyarrow.parquet as pq
import pytest

from benchmarks.simulated.shop_traps import WITHHOLDING
from benchmarks.simulated.shops import counted
from leafly_crawler.demo.shops import Shop, faults, practice_shops, serve_shops
from leafly_crawler.fetch.failures import Disallowed
from leafly_crawler.fetch.request import Request
from leafly_crawler.spiders.resolver import Addresses
from leafly_crawler.storage.archive import Tag
from tests.crawler.crawl.harness import Command, gaps
from tests.crawler.crawl.instant import instantly
from tests.crawler.crawl.test_queue import (
    needs_redis,
    queue,  # noqa: F401 (a fixture)
)
from tests.crawler.demo import more_faults
from tests.support import ROOT


@pytest.fixture
def shops(tmp_path):
    with serve_shops(practice_shops(6, 12)) as shops:
        (tmp_path / "shops.txt").write_text("\n".join(f"{shop.url}/collections/all" for shop in shops))
        yield shops


def arguments(folder, *options, out="run", command="crawl"):
    usual = "--shops", folder / "shops.txt", "--contact", "me@example.org", "--rate", 500
    return command, *usual, "--out", folder / out, *options


def start(folder, *options, **more):
    return Command(*arguments(folder, *options, **more))


def rows(run):
    return counted(pq.read_table(run / "raw" / "products").to_pylist())


def truth(shops):
    return counted([row for shop in shops for row in shop.rows()])


def test_a_killed_crawl_resumes_where_it_was_and_replays(shops, tmp_path):
    shops[2].inject(lambda *_: running.signal(SIGKILL), kind="product", after=8, times=1)
    running, run = start(tmp_path), tmp_path / "run"
    running.wait(-SIGKILL)
    assert "Shops: 6 (6 whole" in start(tmp_path).wait()
    assert rows(run) == truth(shops) and len(shops[2].visits("product")) <= 12 + 5
    assert all("me@example.org" in visit.headers["user-agent"] for shop in shops for visit in shop.log)
    manifest, requests = json.loads((run / "manifest.json").read_text()), sum(len(shop.log) for shop in shops)
    assert manifest["synthetic"] and sum(manifest["platforms"].values()) == truth(shops).total()
    assert {(shop["url"], shop["platform"]) for shop in manifest["shops"]} == {(s.url, s.platform) for s in shops}
    instantly("replay", run)
    assert (rows(run), sum(len(shop.log) for shop in shops)) == (truth(shops), requests)


@pytest.mark.slow
def test_what_a_shop_withheld_is_not_counted_as_removed(tmp_path):
    names = "the second sitemap answers 404", "the list stops on a short page", "the last pages redirect home"
    with serve_shops([WITHHOLDING[name](number) for number, name in enumerate(names)]) as shops:
        (tmp_path / "shops.txt").write_text("\n".join(shop.url for shop in shops))
        with ExitStack() as healthy:
            for shop in shops:
                healthy.enter_context(patch.object(shop, "_injections", []))
            instantly(*arguments(tmp_path, out="whole"), hosts=shops)
        assert "0 whole" in instantly(*arguments(tmp_path, out="cut"), hosts=shops, expect=3)
    for run in ("whole", "cut"):
        Command("process", tmp_path / run).wait(0, 3)
    Command("compare", tmp_path / "whole", tmp_path / "cut", "--out", tmp_path / "changes").wait()
    changes = pq.read_table(tmp_path / "changes" / "changes.parquet")["change"].to_pylist()
    missing = rows(tmp_path / "whole") - rows(tmp_path / "cut")
    assert missing and changes == ["unobserved"] * missing.total()


@pytest.mark.slow
def test_the_rate_and_retry_after_hold_for_each_host(shops, tmp_path):
    shops[0].inject(faults.retry_after(1), kind="catalogue", times=1)
    start(tmp_path, "--rate", 20).wait()
    assert gaps(shops[0].log)[1] >= 1 and sum(gaps(shops[2].log)) >= 0.04 * (len(shops[2].log) - 1)


def test_another_address_on_this_machine_is_never_reached(shops, tmp_path):
    with serve_shops([Shop()]) as (unlisted,):
        shops[0].inject(more_faults.moved_to(unlisted.url))
        shops[1].inject(more_faults.moved_to(unlisted.url), kind="catalogue")
        shops[2].inject(more_faults.also_lists(f"{unlisted.url}/sitemap_products_9.xml"), kind="sitemap")
        shops[3].inject(more_faults.moved_to(shops[4].url))  # which is listed
        shops[5].inject(more_faults.moved_to(unlisted.url.replace("127.0.0.1", "localhost")), kind="sitemap")
        output = start(tmp_path).wait(3)
    assert not unlisted.log and output.count("private or loopback") == 3
    assert "second addresses of a shop: 1" in output


def test_a_name_is_judged_by_its_address_which_also_shows_shared_servers(monkeypatch):
    known = {"a.invalid": "151.101.1.1", "b.invalid": "151.101.1.9", "c.invalid": "151.101.2.1"}
    monkeypatch.setattr(socket, "getaddrinfo", lambda name, *_: [(0, 0, 0, "", (known.get(name, "127.0.0.1"), 0))])
    addresses = Addresses(["https://a.invalid", "https://own.invalid"])

    def network(name, site="a.invalid"):
        return addresses.network(asyncio.run(addresses.vet(Request(f"https://{name}/x", Tag(), f"https://{site}"))))

    assert network("a.invalid") == network("b.invalid") != network("c.invalid")
    assert network("own.invalid", site="own.invalid") is None
    for name in ("www.a.invalid", "own.invalid"):
        with pytest.raises(Disallowed, match="private"):
            network(name)


def test_shards_merge(shops, tmp_path):
    for n in (1, 2):
        instantly(*arguments(tmp_path, "--shard", f"{n}/2", out=f"part{n}"), hosts=shops)
    instantly("merge", tmp_path / "part1", tmp_path / "part2", "--out", tmp_path / "all")
    assert rows(tmp_path / "all") == truth(shops)
    instantly("replay", tmp_path / "all")
    assert rows(tmp_path / "all") == truth(shops)


@needs_redis
@pytest.mark.slow
def test_workers_of_a_queue_read_each_shop_once(shops, tmp_path, queue):  # noqa: F811
    shops[0].inject(faults.answer(403, faults.CHALLENGE_PAGE), kind="catalogue")
    for running in [start(tmp_path, "--queue", queue.url, "--rate", 8, out=f"part{n}") for n in (1, 2)]:
        running.wait(0, 3)
    instantly("merge", tmp_path / "part1", tmp_path / "part2", "--out", tmp_path / "all", expect=3)
    assert rows(tmp_path / "all") == truth(shops[1:]) and len(shops[2].visits("product")) == 12


def test_the_doctor_names_each_shops_way(shops, tmp_path):
    faults.PRESETS["password"](shops[3])
    output = start(tmp_path, command="doctor").wait(3)
    for words in ("products.json, with 12", "Store API, with 12", "sitemap has 13 pages", "asks for a password"):
        assert words in output
    assert max(len(shop.log) for shop in shops) < 12


@pytest.mark.slow
def test_scrapy_crawl_shops(shops, tmp_path):
    given = {"shops": tmp_path / "shops.txt", "contact": "me@example.org", "out": tmp_path / "run", "rate": 500}
    command = [sys.executable, "-m", "scrapy", "crawl", "shops", *(f"-a{k}={v}" for k, v in given.items())]
    assert subprocess.run(command, cwd=ROOT, capture_output=True).returncode == 0
    assert rows(tmp_path / "run") == truth(shops)


@pytest.mark.parametrize("options", [("--state", "nevada"), ("--browser",), ("--base-url", "http://127.0.0.1:9")])
def test_leaflys_options_are_refused(shops, tmp_path, options):
    assert "cannot be used with --shops" in instantly(*arguments(tmp_path, *options), expect=2)
    assert not (tmp_path / "run").exists()


def test_odd_addresses_in_a_sitemap_are_read_and_replayed(shops, tmp_path):
    shop, page = shops[2], shops[2].respond(next(iter(shops[2].catalogue)).path).body
    for odd in ("/products/crème brûlée", "/products/a\tb#top", "//products/x", "/products/%zz"):
        shop.inject(more_faults.also_lists(shop.url + odd), path="products_1")
    for odd in ("http://127.0.0.1:99999/about", "http://[::1/about", "mailto:shop@example.org"):
        shop.inject(more_faults.also_lists(odd), path="sitemap_pages")
    shop.inject(faults.answer(200, page), kind="missing", path="/products/")
    start(tmp_path).wait()
    instantly("replay", tmp_path / "run")
    assert rows(tmp_path / "run") == truth(shops)
    assert "/products/cr%C3%A8me%20br%C3%BBl%C3%A9e" in [visit.path for visit in shop.log]
