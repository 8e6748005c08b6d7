"""Whole menus and directories, or an honest account of what is missing."""

import pytest

from leafly_crawler.demo import GeneratedMarket, faults, serve
from tests.crawler.crawl.harness import Crawl, largest, truth, with_menus
from tests.crawler.crawl.instant import instantly
from tests.crawler.demo import more_faults


def menu_of(store, page=""):
    return rf"/{store.slug}/menu\?page={page}"


@pytest.mark.parametrize("shift", [faults.sell_out, more_faults.reorder_stock])
def test_a_menu_that_shifts_is_read_again_and_passes_are_not_pooled(site, crawl, shift):
    site.inject(shift, path=menu_of(largest(site), "1$"), times=2)
    crawl()
    assert crawl.rows() == truth(site)


def test_a_menu_that_never_settles_is_incomplete_with_both_numbers(site, crawl):
    store = largest(site)
    site.inject(more_faults.reorder_stock, path=menu_of(store, "1$"))
    assert f"read {store.products - 1} of {store.products} items" in crawl(expect=3)
    row = crawl.stores()[store.slug]
    assert (row["menu_status"], row["items_found"]) == ("incomplete", store.products - 1)
    assert len({r["menu_item_id"] for r in crawl.raw() if r["dispensary_id"] == str(store.id)}) == row["items_found"]


def test_dead_stores_are_gone_and_no_failure(site, crawl):
    dead = with_menus(site)[:3]
    site.inject(faults.answer(404), path=dead[0].slug)
    site.inject(more_faults.redirect("/dispensaries/nevada/reno"), path=dead[1].slug)
    site.inject(faults.answer(404), path=menu_of(dead[2]))
    crawl()
    assert {slug for slug, row in crawl.stores().items() if row["menu_status"] == "gone"} == {s.slug for s in dead}


@pytest.mark.parametrize(("fault", "code"), [(faults.answer(404), 5), (more_faults.redirect("/"), 3)])
def test_losing_every_menu_is_no_success(crawl, site, fault, code):
    site.inject(fault, kind="menu")
    crawl(expect=code)


def test_a_failing_store_is_listed_and_later_only_it_is_retried(site, crawl):
    store = largest(site)
    site.inject(faults.answer(500), path=menu_of(store, "2$"))
    crawl(expect=3)
    assert f"{store.slug}: incomplete" in instantly("status", crawl.out)
    rows = crawl.rows()
    site.inject(faults.answer(500), path=menu_of(store))
    crawl(expect=3)
    assert crawl.rows() == rows, "a worse retry keeps the earlier rows"
    site.heal()
    site.log.clear()
    crawl()
    assert all(store.slug in visit.path for visit in site.log[1:])
    assert crawl.rows() == truth(site)


def test_limits_cost_a_store_each_and_the_crawl_goes_on(site, http_crawl):
    hostile = {
        "size limit": more_faults.oversized(17),
        "when decompressed": more_faults.compression_bomb,
        "nested": more_faults.deep_json,
        "endless paging": more_faults.endless_menu,
        "redirect loop": more_faults.redirect_loop,
    }
    stores = with_menus(site)
    for store, fault in zip(stores, hostile.values(), strict=False):
        site.inject(fault, path=menu_of(store))
    http_crawl(expect=3)
    for store, reason in zip(stores, hostile, strict=False):
        assert reason in http_crawl.stores()[store.slug]["menu_status_reason"]
        assert sum(store.slug in visit.path for visit in site.log) <= 7
    assert http_crawl.manifest["counts"]["stores_whole"] == len(stores) - len(hostile) > 0


@pytest.mark.parametrize("key", ["organicStores", "totalCount", "menuItems", "totalItems", "name"])
def test_a_renamed_key_is_drift(site, crawl, key):
    site.inject(faults.rename_key(key), kind="directory" if key in ("organicStores", "totalCount") else "menu")
    crawl(expect=5)
    assert crawl.manifest["status"] == "drifted"
    assert key in crawl.manifest["message"]


def test_quiet_drift_is_reported_and_no_price_is_guessed(site, crawl):
    site.inject(faults.rename_key("price"), kind="menu")
    site.inject(more_faults.set_key("productCategory", "Drink"), kind="menu")
    output = crawl()
    for warning in ("price is absent from every item", "unknown category 'Drink'"):
        assert warning in output
        assert warning in " ".join(crawl.manifest["warnings"])
    assert {row["price"] for row in crawl.raw()} == {None}


@pytest.fixture
def long_directory(tmp_path):
    with serve(GeneratedMarket(stores=60, products=40), small_pages=True) as site:
        yield Crawl(site, tmp_path / "run")


def test_a_directory_that_shifts_is_read_again(long_directory):
    long_directory.site.inject(more_faults.repeat_store, kind="directory", times=2)
    long_directory()
    assert set(long_directory.stores()) == {store.slug for store in long_directory.site.market.stores}


def test_a_directory_that_stays_short_is_partial(long_directory):
    long_directory.site.inject(faults.answer(500), kind="directory", path="page=2")
    assert "The directory of stores is incomplete" in long_directory(expect=3)
    assert not long_directory.manifest["listing_complete"]
    long_directory.site.heal()
    long_directory()
    assert len(long_directory.stores()) == 60


def test_city_counts_vouch_for_a_directory_whose_total_is_off(long_directory):
    long_directory.site.inject(more_faults.set_key("totalCount", 200), kind="directory")
    long_directory()
    assert len(long_directory.stores()) == 60


def test_a_run_of_failing_stores_does_not_hold_up_the_rest(tmp_path):
    with serve(GeneratedMarket(stores=24, products=32), small_pages=True) as site:
        last = max(with_menus(site), key=lambda store: store.slug)
        site.inject(faults.answer(500), path=f"^/dispensary-info/(?!{last.slug})")
        crawl = Crawl(site, tmp_path / "run")
        crawl("--concurrency", 10, expect=3)
    assert crawl.rows() == truth(site, stores=[last])


def test_a_site_that_goes_down_is_left_alone(tmp_path):
    with serve(GeneratedMarket(stores=40, products=40), small_pages=True) as site:
        site.inject(faults.drop, after=6)
        crawl = Crawl(site, tmp_path / "run", over_http=True)
        assert "robots.txt could not be read" in crawl(expect=4)
    assert crawl.manifest["counts"]["requests"] == len(site.log) < 50
