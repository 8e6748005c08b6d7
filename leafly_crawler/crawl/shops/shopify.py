"""A Shopify shop: its products.json, its total, and one product's page for the currency."""

from typing import Any
from urllib.parse import quote

from leafly_crawler.crawl.shops.catalogue import Catalogue
from leafly_crawler.crawl.shops.feeds import Feed, gathered
from leafly_crawler.crawl.shops.site import ShopSite
from leafly_crawler.crawl.shops.sitemaps import Sitemaps
from leafly_crawler.fetch.failures import Forbidden, Missing, PageFailed
from leafly_crawler.fetch.gate import SHARED_RATE
from leafly_crawler.fetch.request import SharedRate
from leafly_crawler.sources import shopify, web_page
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import as_object
from leafly_crawler.sources.web_page.page import WebPage

PAGES_FOR_CURRENCY = 2


class ShopifyFeed(Feed):
    source = shopify
    title = "Shopify's products.json"
    address_field = "handle"
    total_path = shopify.TOTAL_PATH
    shared_rate = SharedRate(shopify.PLATFORM, SHARED_RATE)

    def path(self, number: int) -> str:
        return shopify.page_path(number)

    def entries(self, reply: Reply) -> list[Any] | None:
        products = as_object(reply.json).get("products")
        return products if isinstance(products, list) and shopify.recognises(reply) else None

    def total(self, reply: Reply) -> int | None:
        return shopify.stated_total(reply)

    async def read(self, site: ShopSite, sitemaps: Sitemaps) -> Catalogue:
        found, leaves = await self.read_list(site, sitemaps)
        currency = None
        if not isinstance(found.failure, Forbidden):
            handles = await gathered(site, leaves[:1], self._first_handles)
            currency, found.name = await _ask_for_currency(site, handles)
        async with site.unpacking:
            found.items = await self.items(site, leaves, found.notes)
        for item in found.items:
            for listing in item.listings:
                listing.currency = listing.currency or currency
        return found

    def _first_handles(self, reply: Reply) -> list[str]:
        handles = (as_object(entry).get("handle") for entry in self.entries(reply) or [])
        return [handle for handle in handles if isinstance(handle, str)][:PAGES_FOR_CURRENCY]


async def _ask_for_currency(site: ShopSite, handles: list[str]) -> tuple[str | None, str | None]:
    for handle in handles:
        try:
            currency, name = await site.get(f"{site.home}/products/{quote(handle)}", _currency_and_name)
        except Missing:
            continue
        except PageFailed:
            break
        if currency:
            return currency, name
    return None, None


def _currency_and_name(reply: Reply) -> tuple[str | None, str | None]:
    return (web_page.currency_of(reply), WebPage(reply).meta("og:site_name")) if reply.is_html else (None, None)
