"""An answer that contradicts earlier evidence is asked for again before it is believed."""

import pytest

from leafly_crawler.demo import GeneratedMarket, faults, serve
from tests.crawler.crawl.harness import Crawl, truth, with_menus
from tests.crawler.crawl.instant import instantly
from tests.crawler.demo import more_faults


@pytest.fixture
def site():
    with serve(GeneratedMarket(stores=7, products=150), small_pages=True) as site:
        yield site


def page_of(store, number=1):
    return rf"/{store.slug}/menu\?page={number}$"


def without_slug(store):
    return faults.edit_objects(lambda entry: entry.get("id") == store.id and entry.update(slug=None, path=None))


def test_passing_wrong_answers_lose_nothing(site, crawl):
    first, second, third, fourth, fifth = with_menus(site)
    site.inject(faults.empty_page, kind="directory", times=1)
    site.inject(without_slug(fifth), kind="directory", after=1, times=1)
    site.inject(faults.answer(404), path=page_of(first), times=1)
    site.inject(faults.empty_page, path=page_of(second), times=2)
    site.inject(more_faults.redirect(f"/dispensary-info/{first.slug}/menu?page=1"), path=page_of(third), times=1)
    site.inject(faults.answer(404), kind="store", path=fourth.slug, times=1)
    assert "Stores to ask again" in crawl()
    assert crawl.rows() == truth(site)
    instantly("replay", crawl.out)
    assert crawl.rows() == truth(site)


def test_a_menu_that_keeps_leading_to_another_stores_is_gone(site, crawl):
    moved, other, *rest = with_menus(site)
    for number in (1, 2, 3):
        site.inject(
            more_faults.redirect(f"/dispensary-info/{other.slug}/menu?page={number}"), path=page_of(moved, number)
        )
    crawl()
    assert crawl.stores()[moved.slug]["menu_status"] == "gone"
    assert crawl.rows() == truth(site, stores=[other, *rest])


def test_a_store_without_a_slug_is_named_and_read_once_it_has_one(site, crawl):
    site.inject(without_slug(store := with_menus(site)[0]), kind="directory")
    assert f"store {store.id}: slug is missing" in crawl(expect=3)
    site.heal()
    crawl()
    assert crawl.rows() == truth(site)


def test_saved_rows_outlast_word_that_their_store_is_gone(site, crawl):
    store = max(with_menus(site), key=lambda store: store.products)
    site.inject(faults.answer(500), path=page_of(store, 2))
    crawl(expect=3)
    rows = crawl.rows()
    site.inject(faults.answer(404), path=store.slug)
    assert "now the site says it is gone" in crawl(expect=3)
    assert crawl.rows() == rows


def test_a_swap_is_seen_by_its_stamp(site, crawl):
    site.inject(more_faults.swap_item, path=page_of(max(with_menus(site), key=lambda store: store.products)), times=1)
    crawl()
    assert crawl.rows() == truth(site)


@pytest.mark.parametrize("status", [404, 500])
def test_a_crawl_in_which_every_request_fails_has_failed(site, crawl, tmp_path, status):
    (tmp_path / "stores.txt").write_text("\n".join(store.slug for store in with_menus(site)[:2]))
    site.inject(faults.answer(404), kind="robots")
    site.inject(faults.answer(status), kind="store")
    Crawl(site, crawl.out)(place=("--stores", tmp_path / "stores.txt"), expect=1)
    assert crawl.manifest["status"] == "failed"
