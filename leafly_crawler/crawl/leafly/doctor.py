"""The doctor's round: one page of each kind, through the same parsers as a crawl."""

from collections.abc import Callable
from typing import TypeVar

from leafly_crawler.crawl.examination import Examination, Finding, check
from leafly_crawler.crawl.leafly import findings
from leafly_crawler.crawl.leafly.requests import page_request
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import slugify
from leafly_crawler.sources.leafly import urls
from leafly_crawler.sources.leafly.menu import MenuPage, parse_menu
from leafly_crawler.sources.leafly.product import Wanted, parse_product
from leafly_crawler.sources.leafly.store_pages import parse_directory, parse_store
from leafly_crawler.sources.leafly.strain import parse_strain_page
from leafly_crawler.storage.archive import Answer, Tag

T = TypeVar("T")

OPTIONAL_PAGES = ("product page", "strain page")


class Round:
    def __init__(self, examination: Examination, scope: Scope) -> None:
        self._examination, self._findings = examination, examination.findings
        self._base, self._state, self._city = scope.base_url, scope.state or "", scope.city

    async def make(self) -> None:
        base, url = self._base, urls.directory_url(self._base, self._state, self._city)
        page = await self._page("directory", url, lambda got: parse_directory(got.body, base, url, got.fetched_at))
        if page is None:
            return
        in_place = [store for store in page.stores if self._is_here(store.state, store.city)]
        self._findings += findings.of_directory(page, in_place)
        with_menu = [store for store in in_place + page.stores if store.menu_status == "pending"]
        if not with_menu:
            self._findings.append(Finding("FAILED", "store", "no store on that page has a menu; try another --city"))
        elif (menu := await self._store(with_menu[0])) and in_place:
            stores = sum(count for place, count in page.city_counts.items() if self._is_here(*place))
            interval = self._examination.interval(base)
            self._examination.estimate = findings.estimate(page, in_place, stores, menu, interval)

    def _is_here(self, state: str | None, city: str | None) -> bool:
        return state == self._state and self._city in (None, slugify(city or ""))

    async def _store(self, store: Dispensary) -> MenuPage | None:
        base, slug = self._base, store.slug or ""
        url = urls.store_url(base, slug)
        if page := await self._page("store", url, lambda got: parse_store(got.body, base, slug, got.fetched_at, store)):
            self._findings += findings.of_store(*page)

        async def menu_page(number: int) -> MenuPage | None:
            url = urls.menu_url(base, slug, number)
            return await self._page("menu", url, lambda got: parse_menu(got.body, store, url, got.fetched_at))

        if first := await menu_page(1):
            second = await menu_page(2) if first.total > len(first.items) else None
            self._findings += findings.of_menu(store, first, second)
            await self._details(slug, first)
        return first

    async def _details(self, store_slug: str, menu: MenuPage) -> None:
        base, rows = self._base, [listing for item in menu.items for listing in item.listings]
        if rows:
            # An item of which the menu already says something shows whether its page can be read at all.
            row = max(rows, key=lambda row: (row.strain_slug is not None, row.description is not None))
            variant_ids = tuple(other.variant_id or "" for other in rows if other.menu_item_id == row.menu_item_id)
            wanted = Wanted(row.menu_item_id or "", row.name or "", variant_ids)
            url = urls.product_url(base, store_slug, wanted.menu_item_id, wanted.name)
            found = await self._page("product page", url, lambda got: parse_product(got.body, wanted))
            if found is not None:
                parts = " and ".join(part for part in ("description", "strain") if f"{part}_origin" in found)
                nothing = "it exists, but no description or strain of the item was found in it"
                self._findings.append(check(parts, "product page", f"it has the item's {parts}", nothing))
        slug = next((row.strain_slug for row in rows if row.strain_slug), None)
        if slug is None:
            self._findings.append(Finding("skipped", "strain page", "no item on the menu's first page has a strain"))
            return
        strain = await self._page("strain page", urls.strain_url(base, slug), lambda got: parse_strain_page(got.body))
        if strain is not None:
            has_flavors = "strain_flavors" in strain
            self._findings.append(check(has_flavors, "strain page", f"{slug} has flavors", f"{slug} has no flavors"))

    async def _page(self, kind: str, url: str, parse: Callable[[Answer], T]) -> T | None:
        return await self._examination.page(page_request(self._base, url, Tag(kind)), parse, kind in OPTIONAL_PAGES)
