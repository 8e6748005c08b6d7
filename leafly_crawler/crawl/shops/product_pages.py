"""A shop without a list of products: every page of its sitemaps is read, or accounted for."""

import asyncio
import pickle
import zlib
from collections import Counter
from io import BytesIO

import orjson

from leafly_crawler.crawl.shops.catalogue import Catalogue
from leafly_crawler.crawl.shops.page_outcomes import Outcome, visit
from leafly_crawler.crawl.shops.site import Site, breathe
from leafly_crawler.crawl.shops.sitemap_tree import Sitemaps
from leafly_crawler.fetch.failures import Blocked, PageFailed
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources import web_page
from leafly_crawler.sources.shop_addresses import section_of
from leafly_crawler.sources.source import Item
from leafly_crawler.sources.web_page.page import page_key

WAVE = 8  # the most pages asked for together. It starts at one, and again after a failure
MAX_REFUSED, MAX_FAILED = 3, 10  # in a row
MAX_BARREN = {True: 50, False: 1_000}  # pages read without any product, by whether they seemed to be products'

_LOSSES = {
    "no_product": "the page has no product markup",
    "unmarked": "the page has no product markup",
    "redirected": "the page redirects to one without a product",
    "barred": "the page may not be asked for",
    "gated": "the page is behind a login or an age check",
    "refused": "the shop refused the page",
    "failed": "the page could not be read",
}


async def read(site: Site, sitemaps: Sitemaps) -> Catalogue:
    await sitemaps.read()
    reading, urls, wave = _Reading(sitemaps), list(sitemaps.pages), 1
    while reading.done < len(urls) and not reading.found.failure:
        async with asyncio.TaskGroup() as group:
            tasks = {url: group.create_task(visit(site, url)) for url in urls[reading.done : reading.done + wave]}
        for url, task in tasks.items():
            reading.add(url, task.result())
        wave = 1 if reading.trouble else min(2 * wave, WAVE)
    async with site.unpacking:
        await breathe()
        return reading.concluded()


class _Reading:
    def __init__(self, sitemaps: Sitemaps) -> None:
        self._sitemaps = sitemaps
        self.found = Catalogue(web_page.PLATFORM, failure=sitemaps.refusal)
        self.done = self.trouble = 0
        self._kinds = Counter[str]()
        self._others: list[tuple[str, Outcome]] = []
        self._sections: set[str] = set()  # in which products were found
        self._packer, self._packed = zlib.compressobj(1), bytearray()  # a hundred shops' rows wait here for hours

    def add(self, url: str, outcome: Outcome) -> None:
        found, seemed_product = self.found, self._sitemaps.pages[url]
        self.done += 1
        self._kinds[outcome.kind] += 1
        if outcome.item:
            self._packed += self._packer.compress(pickle.dumps((url, outcome.item)))
            self._sections.add(section_of(url))
            found.name, found.notes = found.name or outcome.shop_name, found.notes | outcome.notes
        else:
            self._others.append((url, outcome))
        if outcome.kind != "barred":
            self.trouble = self.trouble + 1 if outcome.failure else 0
        is_refusal = outcome.kind == "refused" or (outcome.kind == "gated" and seemed_product)
        if isinstance(outcome.failure, Blocked) or self.trouble >= (MAX_REFUSED if is_refusal else MAX_FAILED):
            found.failure = found.failure or outcome.failure
        elif not self._sections and self._kinds["no_product"] + self._kinds["unmarked"] >= MAX_BARREN[seemed_product]:
            found.failure = found.failure or PageFailed(f"none of the first {self.done:,} pages has product markup")

    def concluded(self) -> Catalogue:
        found, sitemaps = self.found, self._sitemaps
        found.items = self._items()
        lost = [(url, outcome) for url, outcome in self._others if self._is_loss(url, outcome)]
        for url, outcome in lost:
            record = orjson.dumps(str(outcome.failure or url)).decode()
            found.lost_pages.append(Reject("crawl", "listing", _LOSSES[outcome.kind], source=url, record=record))
        unasked = Counter(skipped=sitemaps.skipped, left=len(sitemaps.pages) - self.done)
        found.pages = dict(self._kinds + unasked + Counter(skipped_sitemaps=sitemaps.skipped_sitemaps))
        gaps = [str(found.failure)] if found.failure else []
        gaps += sitemaps.gaps[:1]
        if lost and not found.failure:
            url, first = lost[0]
            cause = first.failure or f"{_LOSSES[first.kind]}, at {url}"
            gaps.append(f"pages not read: {len(lost):,} (the first: {cause})")
            found.failure = None if found.items else first.failure
        if damaged := sum(item.is_stub for item in found.items):
            gaps.append(f"pages whose product markup is damaged: {damaged:,}")
        if self._is_mostly_gone():
            gaps.append(f"most of the sitemap's pages are gone ({self._kinds['gone']:,})")
        found.shortfall = "; ".join(dict.fromkeys(gaps)) or None
        if not gaps:
            found.confirmed_by = "sitemap"
        return found

    def _is_mostly_gone(self) -> bool:
        return self._kinds["gone"] > self._kinds["product"]

    def _is_loss(self, url: str, outcome: Outcome) -> bool:
        """A sitemap also lists categories, terms and the like, which may be as bare as a gate, or disallowed."""
        if outcome.kind in ("no_product", "redirected", "barred", "gated"):
            return self._sitemaps.may_be_product(url) or section_of(url) in self._sections
        return outcome.kind != "gone"

    def _items(self) -> list[Item]:
        """A product counts once, however many pages show it or one of its options."""
        stream, items = BytesIO(zlib.decompress(self._packed + self._packer.flush())), dict[str, Item]()
        for _ in range(self._kinds["product"]):
            url, item = pickle.load(stream)
            names = {row.variant_id: row.name for row in items.setdefault(item.key, item).listings}
            if any(names.get(row.variant_id, row.name) != row.name for row in item.listings):
                item.key = page_key(url)  # two products claim one address
                if item.key in items:
                    item.key += f"#{item.listings[0].name}"
                for row in item.listings:
                    row.menu_item_id = item.key
                items[item.key] = item
            else:
                items[item.key].listings += [row for row in item.listings if row.variant_id not in names]
        return list(items.values())
