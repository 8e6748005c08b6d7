"""A stage adds to the menus' rows, a page at a time."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace

import pyarrow as pa

from leafly_crawler.crawl.details.values import KEY_COLUMNS, Row, filled
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.storage.archive import Tag
from leafly_crawler.storage.parts import from_parquet


class Stage(ABC):
    name: str  # a key of values.KEY_COLUMNS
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
