"""Product and strain pages."""

from collections.abc import Iterator

import pyarrow as pa

from leafly_crawler.crawl.details.stage import Stage
from leafly_crawler.crawl.details.values import STRAIN_COLUMNS, Row, additions, row_key
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.leafly.requests import page_request
from leafly_crawler.fetch.fetching import Pages
from leafly_crawler.sources.leafly.product import Wanted, parse_product
from leafly_crawler.sources.leafly.strain import parse_strain_page
from leafly_crawler.sources.leafly.urls import product_url, store_slug, strain_url
from leafly_crawler.storage.archive import Tag


def lacks_strain(row: Row) -> bool:
    """A bare name on the menu is not yet a strain."""
    return row["strain_slug"] is None and row["strain_type"] is None


class _SitePages(Stage):
    def __init__(self, pages: Pages, base_url: str) -> None:
        self._pages, self._base_url = pages, base_url


class ProductPages(_SitePages):
    name, noun, sample = "product", "product pages", 20

    def plan(self, slug: str, listings: pa.Table) -> Iterator[Detail]:
        items: dict[str, list[Row]] = {}
        columns = ["dispensary_id", "menu_item_id", "variant_id", "name", "url", "description_origin", *STRAIN_COLUMNS]
        for row in listings.select(columns).to_pylist():
            items.setdefault(row_key(self.name, row) or "", []).append(row)
        lacking = {key: (rows[0]["description_origin"] is None, lacks_strain(rows[0])) for key, rows in items.items()}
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
        item_id, name, variant_ids = detail.about["wanted"]
        wanted = Wanted(item_id, name, tuple(variant_ids))
        values = await self._pages.get(
            page_request(self._base_url, detail.url, tag), lambda got: parse_product(got.body, wanted)
        )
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
        return await self._pages.get(
            page_request(self._base_url, detail.url, tag), lambda got: parse_strain_page(got.body)
        )
