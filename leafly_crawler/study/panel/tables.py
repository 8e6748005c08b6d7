"""A panel's rows, from what the history says of each wave."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.columns import TIME
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.panel import OBSERVATIONS, UNITS
from leafly_crawler.study.compare.keys import Keys, Rows, first_that_holds, hashed
from leafly_crawler.study.compare.menus import Menus
from leafly_crawler.study.compare.wave import Wave
from leafly_crawler.study.panel.history import Step
from leafly_crawler.study.panel.spellings import Spellings
from mapreduce_jobs.steps.products import MATCH_COLUMNS, PRODUCTS
from mapreduce_jobs.steps.run_sectors import columns_that_apply, sectors_of

BATCH_ROWS = 65_536

_PRESENCES = ("listed", "absent", "unobserved")
_CHANGES = ("added", "returned", "removed")
_NOT_CARRIED = {*LISTINGS.names, *DISPENSARIES.names, *(column.name for column in MATCH_COLUMNS)}


def observation_schema(waves: list[Wave]) -> pa.Schema:
    """The declared columns, the extracted ones of the waves' sectors, and the users' own."""
    types = defaultdict(set)
    for wave in waves:
        for field in wave.products.schema:
            types[field.name].add(field.type)
    taken = {name.casefold() for name in OBSERVATIONS.names}
    fields = list(OBSERVATIONS.arrow)
    sectors = [sector for wave in waves for sector in sectors_of(wave.manifest.sectors)]
    for name in columns_that_apply(dict.fromkeys([*PRODUCTS.names, *types]), sectors):
        if name in types and name not in _NOT_CARRIED and not (name in PRODUCTS.names and name in taken):
            kind = PRODUCTS.arrow.field(name).type if name in PRODUCTS.names else _common(types[name])
            carried_as = name
            while carried_as.casefold() in taken:
                carried_as += "_in_file"
            taken.add(carried_as.casefold())
            fields.append(pa.field(carried_as, kind, metadata={"from": name} if carried_as != name else None))
    return pa.schema(fields)


def observations(
    schema: pa.Schema, stamp: dict[str, object], step: Step, rows: pa.Table, spelling: Rows, spellings: Spellings
) -> Iterator[pa.Table]:
    rows = rows.combine_chunks()
    for start in range(0, len(step.row), BATCH_ROWS):
        these = slice(start, start + BATCH_ROWS)
        events = {name: holds[these] for name, holds in step.events.items()}
        ratio, count = step.price_ratio[these], len(step.row[these])
        made = {name: pa.repeat(pa.scalar(value, schema.field(name).type), count) for name, value in stamp.items()}
        made |= spellings.describe(spelling[these]) | {
            "unit_id": np.arange(start, start + count) + 1,
            "presence": first_that_holds({name: events[name] for name in _PRESENCES}),
            "change": first_that_holds({name: events[name] for name in _CHANGES}),
            "reason": step.reason[these],
            "price_changed": pa.array(events["price_changed"], mask=np.isnan(ratio)),
            "price_change_percent": pa.array(((ratio - 1) * 100).round(6), from_pandas=True),
        }
        places = pa.array(step.row[these], mask=~events["listed"])
        for field in schema:
            if field.name not in made:
                name = field.metadata[b"from"].decode() if field.metadata else field.name
                held = name in rows.column_names
                made[field.name] = _as(rows[name].take(places), field.type) if held else pa.nulls(count, field.type)
        yield pa.table(made, schema=schema)


def units(known: Keys, dates: list[datetime | None], spellings: Spellings) -> Iterator[pa.Table]:
    date_of = pa.array([None, *dates], TIME)
    for start in range(0, len(known["id"]), BATCH_ROWS):
        these = {name: values[start : start + BATCH_ROWS] for name, values in known.items()}
        made = spellings.describe(these["spelling"]) | {
            "unit_id": np.arange(len(these["id"])) + start + 1,
            "first_seen": date_of.take(these["first_wave"]),
            "last_seen": date_of.take(these["last_wave"]),
        }
        yield UNITS.conform(pa.table({name: made[name] if name in made else these[name] for name in UNITS.names}))


class Stores:
    """Every store seen so far, numbered in order of appearance."""

    def __init__(self) -> None:
        self._facts: dict[str | None, dict[str, object]] = {}

    def add(self, menus: Menus, rows: pa.Table) -> None:
        for store_id in [*menus.stores, *pc.unique(rows["dispensary_id"]).to_pylist()]:
            stated = {name: value for name, value in menus.stores.get(store_id, {}).items() if value is not None}
            self._facts[store_id] = self._facts.get(store_id, {}) | stated

    def numbers(self, keys: Rows) -> Rows:
        return pd.Index(hashed(pa.array(list(self._facts), pa.string()))).get_indexer(pd.Index(keys))

    def menus(self, menus: Menus, store_of_unit: Rows, step: Step) -> Iterator[dict[str, object]]:
        counts = {
            name: np.bincount(store_of_unit[holds], minlength=len(self._facts)).tolist()
            for name, holds in step.events.items()
        }
        for number, (store_id, facts) in sorted(enumerate(self._facts.items()), key=lambda entry: entry[1][0] or ""):
            status = menus.stores.get(store_id, {}).get("menu_status")
            row = {"dispensary_id": store_id, "menu_status": status, "is_whole": menus.is_whole(store_id)}
            yield facts | row | {name: of_stores[number] for name, of_stores in counts.items()}


def _common(types: set[pa.DataType]) -> pa.DataType:
    if len(types) == 1:
        return next(iter(types))
    is_number = all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in types)
    return pa.float64() if is_number else pa.string()


def _as(values: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if values.type != kind and pa.types.is_nested(values.type):
        return pa.array([None if value is None else str(value) for value in values.to_pylist()], kind)
    return values.cast(kind, safe=False)
