"""A platform's paged list of products. Only their ids are held while it is read: the archive has the rest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from leafly_crawler.crawl.paging import Page, Pass, read_until_whole
from leafly_crawler.crawl.shops.catalogue import Catalogue, items_of
from leafly_crawler.crawl.shops.site import Site, breathe, is_barred, refuse_if_gated
from leafly_crawler.crawl.shops.sitemap_tree import Sitemaps
from leafly_crawler.fetch.request import SharedRate
from leafly_crawler.sources.envelopes import as_object
from leafly_crawler.sources.pages import Drift
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Item, Source, item_of

T = TypeVar("T")

WAVE = 4  # pages asked for together, so that few follow a refusal
VERY_LARGE = 5_000  # products. From here on, a list that ends on a full page is taken for capped unless shown not to be
_JSON = {"Accept": "application/json"}


class Leaf(NamedTuple):
    """A page that is in the archive."""

    url: str
    pass_number: int
    size: int


@dataclass(frozen=True)
class Feed:
    source: Source
    path: Callable[[int], str]
    page_size: int
    entries: Callable[[Reply], list[Any] | None]  # None for a reply of another kind
    total: Callable[[Reply], int | None] = lambda _: None
    shared_rate: SharedRate | None = None

    async def first_page(self, site: Site) -> Page[Leaf]:
        """Raises NotOffered at a shop of another platform."""
        page = await site.try_path(self.path(1), lambda reply: self._page(reply, 1), headers=_JSON)
        site.shared_rate = self.shared_rate
        return page

    async def page(self, site: Site, pass_number: int, number: int) -> Page[Leaf]:
        def parse(reply: Reply) -> Page[Leaf]:
            if (page := self._page(reply, pass_number)) is None:
                refuse_if_gated(reply)
                raise Drift("the list of products")
            return page

        url = site.home + self.path(number)
        # A rule against `?page=` means paging, wherever in the query the number stands.
        plainly = f"{url.partition('?')[0]}?page={number}" if number > 1 else None
        return await site.get(url, parse, pass_number, headers=_JSON, other_spelling=plainly)

    async def read(self, site: Site, sitemaps: Sitemaps) -> tuple[Catalogue, list[Leaf]]:
        """The catalogue, still without its items, and the pages that hold them."""

        async def read_page(pass_number: int, number: int) -> Page[Leaf]:
            return await (self.first_page(site) if pass_number == number == 1 else self.page(site, pass_number, number))

        seen = await read_until_whole(read_page, WAVE)
        found = Catalogue(self.source.PLATFORM, failure=seen.failure, total=seen.total)
        may_not_page = seen.total is None and is_barred(seen.failure) and len(seen.pages) == 1
        if may_not_page and 0 < await sitemaps.product_count() <= len(seen.keys):
            found.failure = None  # the one page holds them all
        elif not seen.is_whole:
            found.shortfall = seen.shortfall("products")
        elif seen.total is None and seen.keys and (doubt := await self._doubt_of_end(seen, sitemaps)):
            found.shortfall = f"read {len(seen.keys)} products; {doubt}"
        return found, seen.pages

    async def items(self, site: Site, leaves: list[Leaf], notes: set[str]) -> list[Item]:
        def parse(reply: Reply) -> list[Item]:
            notes.update((reading := self.source.read(reply)).notes)
            return items_of(reading, reply)

        items: dict[str, Item] = {}
        for item in await gathered(site, leaves, parse):
            items.setdefault(item.key, item)
        return list(items.values())

    def _page(self, reply: Reply, pass_number: int) -> Page[Leaf] | None:
        if (entries := self.entries(reply)) is None:
            return None
        keys = [item_of(entry, as_object(entry).get("id"), lambda _: ()).key for entry in entries]
        return Page(Leaf(reply.url or "", pass_number, len(keys)), self.total(reply), keys)

    async def _doubt_of_end(self, seen: Pass[Leaf], sitemaps: Sitemaps) -> str | None:
        """Two passes also agree at a shop that stops paging early. Its sitemap then lists more."""
        sizes = [leaf.size for leaf in seen.pages[: seen.barren[0] - 1]]
        ends_on_empty_page = seen.pages[-1].size == 0
        is_full = sizes[-1] >= (sizes[0] if len(sizes) > 1 else self.page_size)
        if not is_full and (ends_on_empty_page or len(sizes) > 1):
            return None
        listed = await sitemaps.product_count()
        cause = "may be capped" if ends_on_empty_page else f"gives nothing new after page {len(sizes)}"
        if listed > len(seen.keys):
            return f"the shop's paging {cause}, and its sitemap lists {listed}"
        if listed or (ends_on_empty_page and len(seen.keys) < VERY_LARGE):
            return None
        return f"the shop's paging {cause}, and no sitemap shows that there are no more"


async def gathered(site: Site, leaves: list[Leaf], parse: Callable[[Reply], list[T]]) -> list[T]:
    """What `parse` finds on pages that are in the archive."""
    found: list[T] = []
    for leaf in leaves:
        if leaf.size:
            found += await site.get(leaf.url, parse, leaf.pass_number)
            await breathe()
    return found
