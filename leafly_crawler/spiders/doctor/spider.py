"""The doctor's round: one page of each kind, through the same gate and parsers as a crawl."""

from collections.abc import Callable
from typing import Any, TypeVar

from leafly_crawler.crawl.options import Options
from leafly_crawler.fetch.failures import Drifted, PageFailed, Stop
from leafly_crawler.fetch.fetching import ROBOTS
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import slugify
from leafly_crawler.sources.leafly import urls
from leafly_crawler.sources.leafly.menu import MenuPage, parse_menu
from leafly_crawler.sources.leafly.product import Wanted, parse_product
from leafly_crawler.sources.leafly.store_pages import parse_listing, parse_store
from leafly_crawler.sources.leafly.strain import parse_strain_page
from leafly_crawler.spiders.doctor import findings
from leafly_crawler.spiders.doctor.findings import Finding, check
from leafly_crawler.spiders.polite import PoliteSpider, Send
from leafly_crawler.storage.archive import NOT_SENT, Answer, Tag

T = TypeVar("T")

MAX_REQUESTS = 12
OPTIONAL_PAGES = ("product page", "strain page")  # a crawl is complete without them


class DoctorSpider(PoliteSpider):
    name = "doctor"

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.answers: list[tuple[str, Answer]] = []  # each with the kind of page that was asked for
        self.findings: list[Finding] = []
        self.estimate: list[str] = []
        self.has_drifted = False

    def record(self, tag: Tag, answer: Answer) -> None:
        if answer.status != NOT_SENT:
            self.answers.append((tag.task, answer))

    async def download(self, url: str, tag: Tag, send: Send | None = None, **request_fields: Any) -> Answer:
        """Retries and redirects count too."""
        # The first page waits at the gate while robots.txt is read, so that one request is kept for it.
        if len(self.answers) >= MAX_REQUESTS - (tag == ROBOTS):
            kind, last = self.answers[-1]
            problem = f"HTTP {last.status}" if last.status > 0 else last.body.decode()
            raise Stop("partial", f"The {MAX_REQUESTS} requests are used up. The last, for a {kind}, got {problem}.")
        return await super().download(url, tag, send, **request_fields)

    async def work(self) -> None:
        base, state, city = self.options.base_url, self.options.state or "", self.options.city
        url = urls.listing_url(base, state, city)
        listing = await self._page("listing", url, lambda got: parse_listing(got.body, base, url, got.fetched_at))
        if listing is None:
            return

        def is_here(its_state: str | None, its_city: str | None) -> bool:
            return its_state == state and (city is None or slugify(its_city or "") == slugify(city))

        in_place = [store for store in listing.stores if is_here(store.state, store.city)]
        self.findings += findings.of_listing(listing, in_place)
        with_menu = [store for store in in_place + listing.stores if store.menu_status == "pending"]
        if not with_menu:
            self.findings.append(Finding("FAILED", "store", "no store on that page has a menu; try another --city"))
        elif (menu := await self._store(with_menu[0])) and in_place:
            stores = sum(count for place, count in listing.city_counts.items() if is_here(*place))
            self.estimate = findings.estimate(listing, in_place, stores, menu, self.gate.interval)

    async def _store(self, store: Dispensary) -> MenuPage | None:
        base, slug = self.options.base_url, store.slug or ""
        url = urls.store_url(base, slug)
        if page := await self._page("store", url, lambda got: parse_store(got.body, base, slug, got.fetched_at, store)):
            self.findings += findings.of_store(*page)

        async def menu_page(number: int) -> MenuPage | None:
            url = urls.menu_url(base, slug, number)
            return await self._page("menu", url, lambda got: parse_menu(got.body, store, url, got.fetched_at))

        if first := await menu_page(1):
            self.findings += findings.of_menu(first, await menu_page(2) if first.total > len(first.items) else None)
            await self._details(slug, first)
        return first

    async def _details(self, store_slug: str, menu: MenuPage) -> None:
        base, rows = self.options.base_url, [listing for item in menu.items for listing in item.listings]
        if rows:
            # An item of which the menu already says something shows whether its page can be read at all.
            row = max(rows, key=lambda row: (row.strain_slug is not None, row.description is not None))
            variant_ids = tuple(other.variant_id or "" for other in rows if other.menu_item_id == row.menu_item_id)
            wanted = Wanted(row.menu_item_id or "", row.name or "", variant_ids)
            url = urls.product_url(base, store_slug, wanted.menu_item_id, wanted.name)
            if (
                found := await self._page("product page", url, lambda got: parse_product(got.body, wanted))
            ) is not None:
                parts = " and ".join(part for part in ("description", "strain") if f"{part}_origin" in found)
                nothing = "it exists, but no description or strain of the item was found in it"
                self.findings.append(check(parts, "product page", f"it has the item's {parts}", nothing))
        slug = next((row.strain_slug for row in rows if row.strain_slug), None)
        if slug is None:
            self.findings.append(Finding("skipped", "strain page", "no item on the menu's first page has a strain"))
            return
        strain = await self._page("strain page", urls.strain_url(base, slug), lambda got: parse_strain_page(got.body))
        if strain is not None:
            has_flavors = "strain_flavors" in strain
            self.findings.append(check(has_flavors, "strain page", f"{slug} has flavors", f"{slug} has no flavors"))

    async def _page(self, kind: str, url: str, parse: Callable[[Answer], T]) -> T | None:
        try:
            return await self.pages.get(url, Tag(kind), parse)
        except PageFailed as failure:
            is_optional = kind in OPTIONAL_PAGES
            self.has_drifted |= isinstance(failure, Drifted) and not is_optional
            self.findings.append(Finding("odd" if is_optional else "FAILED", kind, str(failure)))
            return None
