"""What comes of asking for one page of a sitemap."""

from typing import NamedTuple

from leafly_crawler.crawl.shops.catalogue import items_of
from leafly_crawler.crawl.shops.site import Gated, Site, is_barred, refuse_if_gated
from leafly_crawler.fetch.failures import Disallowed, Forbidden, Missing, PageFailed, SentHome
from leafly_crawler.sources import web_page
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Item, NotAMenu
from leafly_crawler.sources.web_page.page import Page


class Outcome(NamedTuple):
    kind: str  # product, no_product, unmarked, gone, redirected, barred, gated, refused or failed
    item: Item | None = None
    failure: PageFailed | None = None
    shop_name: str | None = None
    notes: frozenset[str] = frozenset()


async def visit(site: Site, url: str) -> Outcome:
    def parse(reply: Reply) -> Outcome:
        try:
            reading = web_page.read(reply)
        except NotAMenu:
            refuse_if_gated(reply)
            if reply.is_html and Page(reply).meta("og:type") == "product":
                return Outcome("unmarked")
            if (reply.url or "").rstrip("/") == url.rstrip("/"):
                return Outcome("no_product")
            # A withdrawn product may lead to its category, but one on sale may lead to a notice of maintenance.
            return Outcome("redirected")
        name = next((store.name for store in reading.stores if store.name != store.dispensary_id), None)
        return Outcome("product", items_of(reading, reply)[0], None, name, frozenset(reading.notes))

    try:
        if not site.owns(url):
            raise Disallowed(f"{url} is not at the shop's host, so it was refused")
        return await site.get(url, parse)
    except Missing:
        return Outcome("gone")
    except SentHome:
        return Outcome("redirected")
    except PageFailed as failure:
        refusal = "gated" if isinstance(failure, Gated) else "refused" if isinstance(failure, Forbidden) else None
        # A copy, as the traceback of the original would keep the page in memory.
        return Outcome(refusal or ("barred" if is_barred(failure) else "failed"), failure=type(failure)(str(failure)))
