"""Stages that add to the menus' rows, a page at a time."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pyarrow as pa

from leafly_crawler.crawl.detail_values import STRAIN_COLUMNS, Row, additions, filled, row_key
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.fetch.fetching import Pages
from leafly_crawler.sources.leafly.product import Wanted, parse_product
from leafly_crawler.sources.leafly.strain import parse_strain_page
from leafly_crawler.sources.leafly.urls import product_url, store_slug, strain_url
from leafly_crawler.storage.archive import Tag
from leafly_crawler.storage.parts import from_parquet


class Stage(ABC):
    name: str  # a key of storage.fills.KEY_COLUMNS
    noun: str  # for people
    sample = 0  # if set, `--details auto` judges the stage by so many pages, and keeps it within the budget
    at_once: int | None = None  # if fewer than --concurrency

    @abstractmethod
    def plan(self, slug: str, listings: pa.Table) -> Iterable[Detail]:
        """What to fetch for one store's rows, which earlier stages have filled."""

    @abstractmethod
    async def read(self, detail: Detail, tag: Tag) -> Row:
        """Values by column, empty if there is nothing new; or raise Missing or PageFailed."""

    async def close(self) -> None:  # noqa: B027 (most stages hold nothing)
        """Called however the stage ends."""


async def plan_stage(stage: Stage, ledger: Ledger, menus: Iterable[tuple[str, bytes]]) -> None:
    for slug, content in menus:
        if content:
            ledger.save_details(stage.name, list(stage.plan(slug, filled(from_parquet(content), ledger, stage.name))))
        await asyncio.sleep(0)  # a state takes long enough for Ctrl-C and heartbeats to need a turn


async def read_detail(stage: Stage, detail: Detail, reading: str) -> Detail:
    try:
        values = await stage.read(detail, Tag(f"{stage.name}/{detail.key}", reading))
    except PageFailed as failure:
        return replace(detail, outcome="missing" if isinstance(failure, Missing) else "failed", reason=str(failure))
    return replace(detail, outcome="filled" if values else "nothing_new", reason=None, values=values)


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
        values = await self._pages.get(detail.url, tag, lambda got: parse_product(got.body, wanted))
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
        return await self._pages.get(detail.url, tag, lambda got: parse_strain_page(got.body))
