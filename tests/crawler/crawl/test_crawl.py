"""A crawl of a site that behaves."""

import json

import pandas as pd
import pyarrow.parquet as pq
import pytest

from leafly_crawler.demo import faults, serve
from leafly_crawler.demo.table_market import TableMarket
from leafly_crawler.schema.listings import LISTINGS
from tests.crawler.crawl.harness import Command, Crawl, largest, truth, with_menus
from tests.crawler.crawl.instant import instantly
from tests.crawler.demo import more_faults
from tests.support import SHARED, needs_shared


def scrapy_crawl(crawl, spider, *more, expect=0, **environment):
    arguments = {"state": "NV", "contact": "me@example.org", "out": crawl.out, "base_url": crawl.site.url, "rate": 5000}
    options = [part for name, value in arguments.items() for part in ("-a", f"{name}={value}")]
    Command("scrapy", "crawl", spider, *options, *more, environment=environment).wait(expect)


def test_a_crawl_gives_the_sites_truth_and_adds_up(site, http_crawl):
    output = http_crawl()
    assert http_crawl.rows() == truth(site)
    statuses = {slug: store["menu_status"] for slug, store in http_crawl.stores().items()}
    assert statuses == {store.slug: "complete" if store.products else "no_menu" for store in site.market.stores}
    assert all(store["tax_basis"] for store in http_crawl.stores().values())
    manifest = http_crawl.manifest
    assert (manifest["status"], manifest["synthetic"], manifest["warnings"]) == ("complete", True, [])
    assert manifest["counts"]["rows_fetched"] == len(pd.read_parquet(http_crawl.out / "raw/products"))
    assert manifest["counts"]["requests"] == len(site.log) == len({visit.path for visit in site.log})
    assert len(site.visits("menu")) == sum(-(-store.products // 18) for store in site.market.stores)
    assert "9 of 9 stores, 400 products" in output
    assert "Synthetic" in output
    assert "Next: leafly process" in output


def test_a_finished_run_is_left_alone_and_keeps_its_scope(site, crawl):
    crawl()
    before, asked = (crawl.raw(), crawl.manifest["finished_at"]), len(site.log)
    crawl("--rate", 99, "--concurrency", 2)
    for other in (("--state", "utah"), ("--city", "reno"), ("--shard", "1/2"), ("--max-stores", 2)):
        assert "another scope" in crawl(*other, expect=2)
    assert ((crawl.raw(), crawl.manifest["finished_at"]), len(site.log)) == (before, asked)


def test_a_missing_browser_does_not_spoil_a_finished_run(crawl):
    crawl()
    scrapy_crawl(crawl, "products", "-a", "browser=yes", expect=2, LEAFLY_CHROMIUM="/no/such/browser")
    assert crawl.manifest["status"] == "complete"


def test_other_results_are_never_overwritten(site, crawl):
    (crawl.out / "tables").mkdir(parents=True)
    assert "new or empty folder" in crawl(expect=2)
    assert not site.log


def test_a_city_and_a_limit(site, crawl):
    in_city = [store for store in with_menus(site) if store.city == largest(site).city]
    crawl("--city", largest(site).city.upper())
    assert crawl.rows() == truth(site, stores=in_city)
    limited = Crawl(site, crawl.out.with_name("limited"))
    limited("--max-stores", 2)
    assert [store["menu_status"] for store in limited.stores().values()] == ["complete"] * 2


def test_a_misspelt_place_does_not_use_up_the_folder(site, crawl):
    site.inject(faults.answer(404), path="/renno")
    assert "spelling" in crawl("--city", "renno", expect=1)
    crawl()
    assert crawl.rows() == truth(site)


def test_an_own_list_replaces_the_directory(site, crawl, tmp_path):
    store, own = largest(site), tmp_path / "stores.csv"
    links = [f"{site.url}/dispensary-info/{slug}" for slug in (store.slug, "closed-down", "old-name")]
    links.append("https://elsewhere.invalid/dispensary-info/other")
    own.write_text("web-scraper-order,link-href\n" + "".join(f"{n},{link}\n" for n, link in enumerate(links)))
    site.inject(more_faults.redirect(f"/dispensary-info/{store.slug}"), path="old-name$")
    output = crawl("--concurrency", 1, place=("--stores", own))
    assert crawl.rows() == truth(site, stores=[store])
    assert sorted(store["menu_status"] for store in crawl.stores().values()) == ["complete", "gone", "gone"]
    assert not site.visits("directory")
    assert "Line 5" in output
    assert [reject["reason"] for reject in crawl.raw("rejects")] == ["a link to another host"]


def test_awkward_values_survive_and_bad_items_are_rejects(site, crawl):
    first, second = with_menus(site)[:2]
    site.market.set_menu(second, site.market.menu(second))
    site.market.menu(second)[1].name = "Tab\there\nnew line 🌿"
    site.inject(more_faults.set_key("thcContent", None), path=first.slug)
    site.inject(more_faults.ids_as_text, path=r"menu\?page=2")
    site.inject(faults.bad_item, path=rf"{second.slug}/menu\?page=1$")
    assert "raw/rejects" in crawl()
    lost = {f"{second.id}-{item.id}-{option.id}" for item in site.market.menu(second)[:1] for option in item.options}
    assert {(row["listing_id"], row["reason"]) for row in crawl.raw("rejects")} == {
        (id, "name is missing") for id in lost
    }
    columns = ("listing_id", "name", "price")
    assert crawl.rows(columns) == [row for row in truth(site, columns) if row[0] not in lost]
    assert all(pq.read_schema(part).equals(LISTINGS.arrow) for part in (crawl.out / "raw/products").iterdir())
    assert {row["dispensary_id"] for row in crawl.raw() if row["thc"]} & {str(first.id), str(second.id)} == {
        str(second.id)
    }
    assert crawl.manifest["counts"]["rows_fetched"] == len(truth(site))


@pytest.mark.slow
def test_the_two_spiders_under_plain_scrapy(site, crawl, tmp_path):
    scrapy_crawl(crawl, "dispensaries")
    assert (crawl.manifest["status"], len(crawl.stores()), site.visits("menu")) == ("listed", 9, [])
    scrapy_crawl(crawl, "products", "-a", "details=none", "-o", tmp_path / "feed.jsonl")
    assert (crawl.manifest["status"], len(site.visits("store"))) == ("complete", 9)
    assert crawl.rows() == truth(site)
    feed = [json.loads(line) for line in (tmp_path / "feed.jsonl").read_text().splitlines()]
    assert len(feed) == len(truth(site))


@pytest.mark.slow
def test_scrapy_settings_are_no_switch_and_exit_codes_hold(site, crawl):
    site.robots_txt = "User-agent: *\nDisallow: /dispensary-info/"
    rude = ["ROBOTSTXT_OBEY=False", "DOWNLOADER_MIDDLEWARES={}", "USER_AGENT=Mozilla/5.0", "COOKIES_ENABLED=True"]
    scrapy_crawl(crawl, "products", *(part for setting in rude for part in ("-s", setting)), expect=3)
    assert {visit.kind for visit in site.log} == {"robots", "directory"}
    assert all("me@example.org" in visit.headers["user-agent"] for visit in site.log)
    assert not any("cookie" in visit.headers for visit in site.log)


@pytest.mark.parametrize("command", ["status", "replay"])
def test_upkeep_needs_a_run(command, tmp_path):
    assert "not a run's folder" in instantly(command, tmp_path, expect=2)


@needs_shared
@pytest.mark.slow
def test_every_real_listing_is_accounted_for(tmp_path):
    with serve(TableMarket(SHARED / "data/menus.parquet"), small_pages=True) as site:
        crawl = Crawl(site, tmp_path / "run")
        crawl("--concurrency", 8)
    rows, rejects = crawl.raw(), crawl.raw("rejects")
    assert len(rows) + len(rejects) == crawl.manifest["counts"]["rows_fetched"] == 24_095
    served = {row["listing_id"]: row for row in site.market.rows()}
    assert {row["listing_id"] for row in rows + rejects} == set(served)
    assert all(row[name] == served[row["listing_id"]][name] for row in rows for name in ("name", "price"))
    assert len(rejects) < 241
