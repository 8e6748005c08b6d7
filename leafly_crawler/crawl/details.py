"""Pages and files that add to the rows once the menus are read, and how their values join those rows."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

import pyarrow as pa

from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.archive import Tag
from leafly_crawler.storage.parts import from_parquet

Row = dict[str, Any]

# Stages in the order in which they fill, each with the columns that tell which rows a page is about.
KEY_COLUMNS = {
    "product": ("dispensary_id", "menu_item_id"),
    "browser": ("dispensary_id", "menu_item_id"),
    "strain": ("strain_slug",),
    "image": ("image_url",),
}
STRAIN_COLUMNS = [name for name in LISTINGS.names if name.startswith("strain_") and name != "strain_origin"]
_FILLED_COLUMNS = ["description", "description_origin", *STRAIN_COLUMNS, "strain_origin", "image_path", "filled_from"]


def row_key(stage: str, row: Mapping[str, Any]) -> str | None:
    values = [row[name] for name in KEY_COLUMNS[stage]]
    return "/".join(values) if all(values) else None


def additions(row: Mapping[str, Any], values: Row) -> Row:
    """The values that the row lacks. The menu's own always stand, and one strain never borrows from another."""
    added = {}
    origin = values.get("description_origin")
    if origin and row.get("description_origin") in (None, "catalogue") and origin != row.get("description_origin"):
        added["description"] = values["description"]
    if row.get("strain_slug") in (None, values.get("strain_slug", row.get("strain_slug"))):
        added |= {name: values[name] for name in STRAIN_COLUMNS if name in values and row.get(name) is None}
    if "image_path" in values:
        added["image_path"] = values["image_path"]
    return added


def filled(listings: pa.Table, ledger: Ledger, before: str | None = None) -> pa.Table:
    """The rows with what every stage found, or every stage before the one named."""
    earlier = takewhile(lambda stage: stage != before, KEY_COLUMNS)
    stages = [stage for stage in earlier if stage in ledger.stages_with_values()]
    if not stages:
        return listings
    rows = listings.select(["dispensary_id", "menu_item_id", "image_url", *_FILLED_COLUMNS]).to_pylist()
    for stage in stages:
        keys = [row_key(stage, row) for row in rows]
        details = {key: ledger.detail(stage, key) for key in set(keys) if key}
        for row, key in zip(rows, keys, strict=True):
            if key and (detail := details[key]):
                _fill(row, detail.values)
    for name in _FILLED_COLUMNS:
        column = pa.array([row[name] for row in rows], listings[name].type)
        listings = listings.set_column(listings.column_names.index(name), name, column)
    return listings


def _fill(row: Row, values: Row) -> None:
    for name, value in additions(row, values).items():
        row[name] = value
        if name != "image_path":
            origin_column = "description_origin" if name == "description" else "strain_origin"
            row["filled_from"] = [*(row["filled_from"] or []), f"{name}:{values[origin_column]}"]
            if name in ("description", "strain_slug") or row[origin_column] is None:
                row[origin_column] = values[origin_column]


class Stage(ABC):
    """It adds to the menus' rows, a page at a time."""

    name: str  # a key of KEY_COLUMNS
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


def in_order(stages: list[Stage]) -> list[Stage]:
    return sorted(stages, key=lambda stage: list(KEY_COLUMNS).index(stage.name))
