"""A WooCommerce shop: the Store API's products, and then the variations that hold their options' prices."""

from functools import partial
from typing import Any

from leafly_crawler.crawl.passes import read_pass
from leafly_crawler.crawl.shops.catalogue import Catalogue
from leafly_crawler.crawl.shops.feeds import WAVE, Feed, Leaf, gathered
from leafly_crawler.crawl.shops.site import ShopSite, is_barred
from leafly_crawler.crawl.shops.sitemaps import Sitemaps
from leafly_crawler.fetch.failures import Forbidden, PageFailed
from leafly_crawler.sources import woocommerce
from leafly_crawler.sources.menus import Item, supplemented
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import as_id, as_object

MAX_FRUITLESS_IN_A_ROW = 3


class WooCommerceFeed(Feed):
    source = woocommerce
    title = "WooCommerce's Store API"
    address_field = "permalink"

    def path(self, number: int) -> str:
        return woocommerce.page_path(number)

    def entries(self, reply: Reply) -> list[Any] | None:
        is_list = isinstance(reply.json, list) and (not reply.json or woocommerce.recognises(reply))
        return reply.json if is_list else None

    def total(self, reply: Reply) -> int | None:
        return woocommerce.stated_total(reply)

    async def read(self, site: ShopSite, sitemaps: Sitemaps) -> Catalogue:
        found, leaves = await self.read_list(site, sitemaps)
        variations = _Variations(site)
        if not (isinstance(found.failure, Forbidden) or is_barred(found.failure)):
            await variations.read(leaves)
        async with site.unpacking:
            found.items = await self.items(site, leaves, found.notes)
            supplements = await self.items(site, variations.leaves, found.notes)
        unread = _add_variations(found.items, supplements)
        if unread and not found.shortfall:
            found.failure = found.failure or variations.failure
            found.shortfall = f"{unread} variations were not read; {found.failure or 'the shop did not give them'}"
        return found


class _VariationsFeed(WooCommerceFeed):
    def __init__(self, selection: str) -> None:
        self._selection = selection

    def path(self, number: int) -> str:
        return woocommerce.page_path(number, variations=True) + self._selection


def _add_variations(items: list[Item], variations: list[Item]) -> int:
    """Returns how many options are left without theirs."""
    by_option = {(row.menu_item_id, row.variant_id): row for item in variations for row in item.listings}
    unread = 0
    for item in items:
        for place, listing in enumerate(item.listings):
            if listing.variant_id and (own := by_option.get((listing.menu_item_id, listing.variant_id))):
                item.listings[place] = supplemented(listing, own)
            elif listing.variant_id:
                unread += 1
    return unread


class _Variations:
    """All of the shop's in one list, and then product by product any that the list has missed."""

    def __init__(self, site: ShopSite) -> None:
        self._site = site
        self._keys: set[str] = set()
        self.leaves: list[Leaf] = []
        self.failure: PageFailed | None = None

    async def read(self, products: list[Leaf]) -> None:
        if not await gathered(self._site, products, self._lacking):
            return
        await self._read_list("")
        fruitless = 0
        for parent in dict.fromkeys(await gathered(self._site, products, self._lacking)):
            if isinstance(self.failure, Forbidden) or is_barred(self.failure) or fruitless == MAX_FRUITLESS_IN_A_ROW:
                break
            known = len(self._keys)
            await self._read_list(f"&parent={parent}")
            fruitless = 0 if len(self._keys) > known else fruitless + 1

    async def _read_list(self, selection: str) -> None:
        feed = _VariationsFeed(selection)
        try:
            seen = await read_pass(partial(feed.page, self._site, 1), lambda seen: seen.failure is not None, WAVE)
        except PageFailed as failure:
            self.failure = failure
        else:
            self._keys |= seen.keys
            self.leaves += seen.pages
            self.failure = seen.failure or self.failure

    def _lacking(self, reply: Reply) -> list[str]:
        """The products that name a variation which has not been read."""
        parents = []
        for product in map(as_object, reply.json):
            named = product.get("variations")
            ids = {as_id(as_object(each).get("id")) for each in named} if isinstance(named, list) else set()
            if ids - {None} - self._keys and (parent := as_id(product.get("id"))) and parent.isdecimal():
                parents.append(parent)
        return parents
