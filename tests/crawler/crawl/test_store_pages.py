"""Where a store's own page knows better than the directory."""

import asyncio

import pytest

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.leafly.directory import read_directory
from leafly_crawler.crawl.leafly.stores import read_menu, read_store
from leafly_crawler.crawl.options import Scope
from leafly_crawler.fetch.failures import Missing, Transient
from leafly_crawler.storage.archive import Answer, Tag
from tests.crawler.sources.leafly.pages import BASE, item, page

BARE = {"id": 1, "slug": "old", "name": "A store"}
PLACED = BARE | {"address": {"state": "Nevada"}}


class Site:
    """Pages by the last part of their path. A text is a redirect."""

    def __init__(self, organic, sponsored=(), **pages):
        data = {"organicStores": organic, "sponsoredStores": sponsored}
        self.pages = {"nevada": {"storeLocatorResults": {"data": data, "metadata": {"totalCount": len(organic)}}}}
        self.pages |= pages

    async def let_time_pass(self, url):
        pass

    async def get(self, request, parse):
        url = request.url
        found = self.pages.get(url.partition("?")[0].split("/", 4)[4].replace("/", "_"), Missing(url))
        if isinstance(found, Exception):
            raise found
        if isinstance(found, str):
            return await self.get(request.redirected(f"{BASE}/dispensary-info/{found}"), parse)
        return parse(Answer(url, 200, page(found)))

    def directory(self):
        return asyncio.run(read_directory(self, Scope(BASE, "NV"), Tag()))

    def entry(self):
        (store,) = self.directory().stores
        return asyncio.run(read_store(self, BASE, StoreEntry(store.slug, store, is_mine=True), Tag())).entry


@pytest.mark.parametrize(("state", "kept"), [("NV", ["old"]), ("AZ", [])])
def test_a_store_without_a_place_is_placed_by_its_page(state, kept):
    found = Site([BARE], old={"dispensary": BARE | {"state": state}}).directory()
    assert ([store.slug for store in found.stores], found.rejects, found.shortfall) == (kept, [], None)


def test_a_store_that_cannot_be_placed_leaves_the_directory_incomplete():
    found = Site([BARE, PLACED | {"id": 2, "slug": "other"}], old=Transient("HTTP 500")).directory()
    assert "where old is" in found.shortfall
    assert [reject.dispensary_id for reject in found.rejects] == ["1"]


def test_a_thin_paid_entry_does_not_hide_the_organic_one():
    (store,) = Site([PLACED], sponsored=[BARE]).directory().stores
    assert (store.state, store.is_sponsored) == ("NV", True)


def test_the_page_may_say_that_there_is_no_menu():
    assert Site([PLACED], old={"dispensary": {"hasMenuItems": False}}).entry().store.menu_status == "no_menu"


def test_a_renamed_store_is_followed_to_its_menu():
    menu = {"menuData": {"menuItems": [item()], "totalItems": 1}}
    site = Site([PLACED], old="new", new={"dispensary": BARE}, new_menu=menu)
    read = asyncio.run(read_menu(site, BASE, site.entry(), Tag()))
    assert (read.entry.store.menu_status, len(read.listings)) == ("complete", 1)


def test_a_store_that_redirects_to_another_is_gone_and_does_not_take_its_menu():
    assert Site([PLACED], old="new", new={"dispensary": BARE | {"id": 2}}).entry().store.menu_status == "gone"
