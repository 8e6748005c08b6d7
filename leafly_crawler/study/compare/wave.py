"""A processed run as one sighting of a market: when it was collected, and its listings."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.storage.formats import StoredTable
from leafly_crawler.storage.manifest import RunManifest
from leafly_crawler.storage.run import Run
from leafly_crawler.study.compare.keys import Keys, keys_of, latest_sightings, taken
from mapreduce_jobs.sectors.common.countries import COUNTRY_SIGNS, Countries
from mapreduce_jobs.steps.products import PRODUCTS

HOW_TO_DATE = "State one when you import: leafly process FILE --set fetched_at=2024-05-01 --out RUN"

# Long texts and lists that neither pairing nor matching reads.
_UNREAD = frozenset(
    "description strain_description strain_effects strain_terpenes strain_flavors filled_from "
    "url image_url image_path source_file deal_title deal_days".split()
)


class Collected(NamedTuple):
    first: datetime
    middle: datetime  # the median, so that a stray date cannot move a wave
    last: datetime

    def __str__(self) -> str:
        first, last = (f"{time.day} {time:%B %Y}" for time in (self.first, self.last))
        return f"collected on {first}" if first == last else f"collected from {first} to {last}"


class Listings(NamedTuple):
    rows: pa.Table
    keys: Keys
    earlier_sightings: int


@dataclass(frozen=True)
class Wave:
    run: Run
    label: str
    period: datetime | None = None  # its start, for a wave that was cut from a dated table

    @property
    def name(self) -> str:
        """Without the folders of the user's own machine."""
        return self.label if self.period else self.run.path.resolve().name

    @cached_property
    def manifest(self) -> RunManifest:
        return self.run.read_manifest()

    @cached_property
    def products(self) -> StoredTable:
        return self.run.open(PRODUCTS)

    @cached_property
    def collected(self) -> Collected | None:
        """From the rows' own times, if most have one. When a table was imported says nothing of it."""
        times = self.read(["fetched_at"])["fetched_at"]
        if len(times) and times.null_count <= len(times) / 2:
            times = times.drop_null().sort()
            return Collected(*(times[place].as_py() for place in (0, len(times) // 2, -1)))
        if self.manifest.kind == "crawl" and (started := self.manifest.started_at):
            return Collected(*[datetime.fromisoformat(started)] * 3)
        return None

    @property
    def date(self) -> datetime | None:
        start = self.period or (self.collected and self.collected.first)
        return start and start.replace(hour=0, minute=0, second=0, microsecond=0)

    def read(self, names: list[str]) -> pa.Table:
        return self.products.read(names)

    def listings(self, countries: Countries | None = None) -> Listings:
        """Each listing once: a table may hold it as it was on several days."""
        rows = self.read([name for name in self.products.schema.names if name not in _UNREAD])
        stand_in = pa.nulls(len(rows), pa.string())
        if rows["name"].null_count:
            stand_in = pc.if_else(rows["name"].is_null(), self.read(["description"])["description"], None)
        rows = with_columns(rows, {"description": stand_in})
        keys = keys_of(rows)
        if countries:
            keys["country"] = countries.codes(self.read(COUNTRY_SIGNS) if countries.are_apart else rows).astype(
                np.int16
            )
        is_latest = latest_sightings(keys, rows["fetched_at"])
        if is_latest.all():
            return Listings(rows, keys, 0)
        return Listings(rows.filter(is_latest), taken(keys, np.flatnonzero(is_latest)), int((~is_latest).sum()))


def open_wave(path: Path) -> Wave:
    if path.is_file():
        raise InputError(f"{path} is a file. Make a run of it first: leafly process {quoted(path)} --out RUN")
    run = Run(path)
    run.read_manifest()  # refuses any other folder
    return Wave(run, str(path))


def countries_of(waves: list[Wave]) -> Countries:
    return Countries.among(wave.read(COUNTRY_SIGNS) for wave in waves)


def are_reversed(earlier: Wave, later: Wave) -> bool:
    return bool(earlier.collected and later.collected and earlier.collected.middle > later.collected.middle)
