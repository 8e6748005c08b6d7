"""Product pages, strain pages, and the pages that need the browser, which a replay reads without one."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property

import pyarrow as pa

from leafly_crawler.crawl.details import STRAIN_COLUMNS, Row, Stage, additions, row_key
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.leafly.stores import page_request
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.fetch.fetcher import Pages
from leafly_crawler.sources.leafly.product import Wanted, parse_ajax_strain, parse_product, parse_strain_page
from leafly_crawler.sources.leafly.urls import product_url, store_slug, strain_url
from leafly_crawler.sources.reply import Unreadable
from leafly_crawler.storage.archive import Answer, Archive, Tag

# A request's Tag.pass_number says when the page made it.
WHILE_LOADING, AFTER_CLICK = 1, 2


def _lacks_strain(row: Row) -> bool:
    """A bare name on the menu is not yet a strain."""
    return row["strain_slug"] is None and row["strain_type"] is None


def _wanted(detail: Detail) -> Wanted:
    item_id, name, variant_ids = detail.about["wanted"]
    return Wanted(item_id, name, tuple(variant_ids))


class _SitePages(Stage):
    def __init__(self, pages: Pages, base_url: str) -> None:
        self._pages, self._base_url = pages, base_url

    async def _get(self, detail: Detail, tag: Tag, parse: Callable[[Answer], Row]) -> Row:
        return await self._pages.get(page_request(self._base_url, detail.url, tag), parse)


class ProductPages(_SitePages):
    name, noun, sample = "product", "product pages", 20

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        items: dict[str, list[Row]] = {}
        columns = ["dispensary_id", "menu_item_id", "variant_id", "name", "url", "description_origin", *STRAIN_COLUMNS]
        for row in listings.select(columns).to_pylist():
            items.setdefault(row_key(self.name, row) or "", []).append(row)
        lacking = {key: (rows[0]["description_origin"] is None, _lacks_strain(rows[0])) for key, rows in items.items()}
        for turn, key in enumerate(sorted(items, key=lacking.__getitem__, reverse=True)):
            row = items[key][0]
            about = {
                "wanted": [row["menu_item_id"], row["name"], [option["variant_id"] for option in items[key]]],
                "has": {name: True for name in STRAIN_COLUMNS if row[name] is not None}
                | {name: row[name] for name in ("description_origin", "strain_slug")},
            }
            url = product_url(self._base_url, store_slug(row["url"]) or slug, row["menu_item_id"], row["name"])
            yield Detail(key, url, turn, any(lacking[key]), about)

    async def read(self, detail: Detail, tag: Tag) -> Row:
        values = await self._get(detail, tag, lambda got: parse_product(got.body, _wanted(detail)))
        return values if additions(detail.about["has"], values) else {}


class StrainPages(_SitePages):
    name, noun, sample = "strain", "strain pages", 10

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        needs: dict[str, bool] = {}
        for row in listings.select(["strain_slug", "strain_type", "strain_effects"]).to_pylist():
            if strain := row["strain_slug"]:
                needs[strain] = needs.get(strain) or None in row.values()
        for strain, is_needed in needs.items():
            yield Detail(strain, strain_url(self._base_url, strain), is_needed=is_needed)

    async def read(self, detail: Detail, tag: Tag) -> Row:
        return await self._get(detail, tag, lambda got: parse_strain_page(got.body))


def the_strain(bodies: Iterable[bytes], detail: Detail) -> Row:
    """The one strain that some answers describe. If they describe several, none is known to be the product's."""
    strains = []
    for body in bodies:
        with suppress(Unreadable):
            strains.append(parse_ajax_strain(body, _wanted(detail)))
    names = {strain.get("strain_name") for strain in strains if strain}
    return max(strains, key=len) if len(names) == 1 else {}


class PagesWithoutStrain(Stage):
    name, noun = "browser", "pages in the browser"

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        if not self._has_product_pages:
            return
        rows = listings.select(["dispensary_id", "menu_item_id", "category", "strain_slug", "strain_type"]).to_pylist()
        keys = [row_key(self.name, row) or "" for row in rows if _lacks_strain(row) and row["category"] != "Accessory"]
        for turn, key in enumerate(dict.fromkeys(keys)):
            if (page := self._ledger.detail("product", key)) and page.outcome != "missing":
                yield Detail(key, page.url, turn, about={"wanted": page.about["wanted"]})

    @cached_property
    def _has_product_pages(self) -> bool:
        return {outcome for _, outcome in self._ledger.detail_outcomes("product")} - {None} != {"missing"}


class ArchivedBrowserPages(PagesWithoutStrain):
    def __init__(self, ledger: Ledger, archive: Archive) -> None:
        super().__init__(ledger)
        self._archive = archive

    async def read(self, detail: Detail, tag: Tag) -> Row:
        for phase in (AFTER_CLICK, WHILE_LOADING):
            answers = map(self._archive.read, self._ledger.places(tag._replace(pass_number=phase)))
            if strain := the_strain((answer.body for answer in answers if answer and answer.status == 200), detail):
                return strain
        if detail.outcome not in ("filled", "nothing_new"):
            reason = detail.reason or "the archive does not show that the visit was finished"
            raise (Missing if detail.outcome == "missing" else PageFailed)(reason)
        return {}
