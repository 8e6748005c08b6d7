"""A platform's paged list of products. Only their ids are held while it is read: the archive has the rest."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from leafly_crawler.crawl.passes import ListPage, Pass, read_until_whole
from leafly_crawler.crawl.shops.catalogue import Catalogue, items_of
from leafly_crawler.crawl.shops.site import ShopSite, breathe, is_barred, refuse_if_gated
from leafly_crawler.crawl.shops.sitemaps import Sitemaps
from leafly_crawler.fetch.failures import Forbidden, PageFailed
from leafly_crawler.fetch.request import SharedRate
from leafly_crawler.sources.known import Source
from leafly_crawler.sources.menus import Item, item_of
from leafly_crawler.sources.reply import Drift, Reply
from leafly_crawler.sources.values import as_object

T = TypeVar("T")

WAVE = 4  # pages asked for together, so that few follow a refusal
_JSON = {"Accept": "application/json"}


class Leaf(NamedTuple):
    """A page that is in the archive."""

    url: str
    pass_number: int
    size: int


class Feed(ABC):
    """A platform's subclass says where its list is and how to read it. `reader.FEEDS` has them all."""

    source: Source
    title: str  # for people
    address_field: str  # of an entry; it ends as the address of the product's page does
    total_path: str | None = None  # where the total is, if the list's own pages do not have it
    shared_rate: SharedRate | None = None  # for all the platform's shops together

    @abstractmethod
    def path(self, number: int) -> str: ...

    @abstractmethod
    def entries(self, reply: Reply) -> list[Any] | None:
        """None for a reply of another kind."""

    @abstractmethod
    def total(self, reply: Reply) -> int | None: ...

    @abstractmethod
    async def read(self, site: ShopSite, sitemaps: Sitemaps) -> Catalogue:
        """Raises NotOffered at a shop of another platform."""

    async def first_page(self, site: ShopSite) -> ListPage[Leaf]:
        """Raises NotOffered at a shop of another platform."""
        page = await site.try_path(self.path(1), lambda reply: self._page(reply, 1), headers=_JSON)
        site.shared_rate = self.shared_rate
        return page

    async def page(self, site: ShopSite, pass_number: int, number: int) -> ListPage[Leaf]:
        def parse(reply: Reply) -> ListPage[Leaf]:
            if (page := self._page(reply, pass_number)) is None:
                refuse_if_gated(reply)
                raise Drift("the list of products")
            return page

        url = site.home + self.path(number)
        # A rule against `?page=` means paging, wherever in the query the number stands.
        plainly = f"{url.partition('?')[0]}?page={number}" if number > 1 else None
        return await site.get(url, parse, pass_number, headers=_JSON, other_spelling=plainly)

    async def read_list(self, site: ShopSite, sitemaps: Sitemaps) -> tuple[Catalogue, list[Leaf]]:
        """The catalogue, still without its items, and the pages that hold them."""

        async def read_page(pass_number: int, number: int) -> ListPage[Leaf]:
            return await (self.first_page(site) if pass_number == number == 1 else self.page(site, pass_number, number))

        seen = await read_until_whole(read_page, WAVE)
        found = Catalogue(self.source.PLATFORM, failure=seen.failure, total=seen.total)
        may_not_page = seen.total is None and is_barred(seen.failure) and len(seen.pages) == 1
        if not (seen.is_whole or may_not_page):
            found.shortfall = seen.shortfall("products")
        elif seen.keys:
            await self._confirm(found, seen, site, sitemaps)
        if may_not_page and found.confirmed_by:
            found.failure = None  # the one page holds them all
        elif may_not_page:
            found.shortfall = seen.shortfall("products")
        return found, seen.pages

    async def items(self, site: ShopSite, leaves: list[Leaf], notes: set[str]) -> list[Item]:
        def parse(reply: Reply) -> list[Item]:
            reading = self.source.read(reply)
            notes.update(reading.notes)
            return items_of(reading, reply)

        items: dict[str, Item] = {}
        for item in await gathered(site, leaves, parse):
            items.setdefault(item.key, item)
        return list(items.values())

    async def _confirm(self, found: Catalogue, seen: Pass[Leaf], site: ShopSite, sitemaps: Sitemaps) -> None:
        """By the total that the shop states, or else by its sitemap."""
        count = len(seen.keys)
        try:
            found.total = await self._total_at(site, self.total_path) if self.total_path else seen.total
        except Forbidden as refusal:
            found.failure = refusal
            found.doubt = f"read {count} products, but their total was withheld: {refusal}"
            return
        if found.total is not None and found.total >= count:
            found.compare_with_total(count)
        else:
            await sitemaps.read()
            found.failure = sitemaps.refusal or found.failure
            found.compare_with_sitemap(count, await gathered(site, seen.pages, self._addresses), sitemaps)

    def _page(self, reply: Reply, pass_number: int) -> ListPage[Leaf] | None:
        if (entries := self.entries(reply)) is None:
            return None
        keys = [item_of(entry, as_object(entry).get("id"), lambda _: ()).key for entry in entries]
        total = None if self.total_path else self.total(reply)
        return ListPage(Leaf(reply.url or "", pass_number, len(keys)), total, keys)

    async def _total_at(self, site: ShopSite, path: str) -> int | None:
        """A refusal is raised, as it ends the reading."""

        def parse(reply: Reply) -> int | None:
            if (total := self.total(reply)) is None:
                refuse_if_gated(reply)
            return total

        try:
            return await site.get(site.home + path, parse, headers=_JSON)
        except Forbidden:
            raise
        except PageFailed:
            return None

    def _addresses(self, reply: Reply) -> list[str]:
        return [str(as_object(entry).get(self.address_field)) for entry in self.entries(reply) or []]


async def gathered(site: ShopSite, leaves: list[Leaf], parse: Callable[[Reply], list[T]]) -> list[T]:
    """What `parse` finds on pages that are in the archive."""
    found: list[T] = []
    for leaf in leaves:
        if leaf.size:
            found += await site.get(leaf.url, parse, leaf.pass_number)
            await breathe()
    return found
