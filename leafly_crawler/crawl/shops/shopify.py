"""A Shopify shop: its products.json, its total, and one product's page for the currency."""

from typing import Any
from urllib.parse import quote

from leafly_crawler.crawl.shops.catalogue import Catalogue
from leafly_crawler.crawl.shops.feeds import Feed, gathered
from leafly_crawler.crawl.shops.site import Site
from leafly_crawler.crawl.shops.sitemap_tree import Sitemaps
from leafly_crawler.fetch.failures import Forbidden, Missing, PageFailed
from leafly_crawler.fetch.pace import SHARED_RATE
from leafly_crawler.fetch.request import SharedRate
from leafly_crawler.sources import shopify, web_page
from leafly_crawler.sources.envelopes import as_object
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.web_page.page import Page

PAGES_FOR_CURRENCY = 2


def _entries(reply: Reply) -> list[Any] | None:
    products = as_object(reply.json).get("products")
    return products if isinstance(products, list) and shopify.recognises(reply) else None


FEED = Feed(
    shopify,
    shopify.page_path,
    "handle",
    _entries,
    shopify.stated_total,
    shopify.TOTAL_PATH,
    SharedRate("shopify", SHARED_RATE),
)


async def read(site: Site, sitemaps: Sitemaps) -> Catalogue:
    found, leaves = await FEED.read(site, sitemaps)
    currency = None
    if not isinstance(found.failure, Forbidden):
        currency, found.name = await _ask_for_currency(site, await gathered(site, leaves[:1], _first_handles))
    async with site.unpacking:
        found.items = await FEED.items(site, leaves, found.notes)
    for item in found.items:
        for listing in item.listings:
            listing.currency = listing.currency or currency
    return found


async def _ask_for_currency(site: Site, handles: list[str]) -> tuple[str | None, str | None]:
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
    return (web_page.currency_of(reply), Page(reply).meta("og:site_name")) if reply.is_html else (None, None)


def _first_handles(reply: Reply) -> list[str]:
    handles = (as_object(entry).get("handle") for entry in _entries(reply) or [])
    return [handle for handle in handles if isinstance(handle, str)][:PAGES_FOR_CURRENCY]
