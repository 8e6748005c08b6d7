"""Waves in order into a panel's tables and manifest, one wave in memory at a time."""

from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.panel import MENUS, OBSERVATIONS, PANEL_PRICE_INDEX, UNITS, WAVES
from leafly_crawler.storage.clock import now
from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.provenance import cautions, scope_limits, source_of
from leafly_crawler.storage.run import Manifest
from leafly_crawler.study.compare.first_pages import first_pages
from leafly_crawler.study.compare.keys import taken
from leafly_crawler.study.compare.menus import Menus
from leafly_crawler.study.compare.wave import HOW_TO_DATE, Wave, are_reversed, countries_of
from leafly_crawler.study.panel import geks, tables
from leafly_crawler.study.panel.cautions import Doubts, panel_cautions
from leafly_crawler.study.panel.folder import Panel
from leafly_crawler.study.panel.history import History
from leafly_crawler.study.panel.price_index import PriceLog
from leafly_crawler.study.panel.spellings import Spellings

MOST_WAVES = 1_000


class Origin(NamedTuple):
    """What is known of dated files as a whole."""

    record: Manifest
    cautions: list[str]


OF_RUNS = Origin({"by": None, "inputs": [], "import": None}, [])


def in_order(waves: list[Wave]) -> list[Wave]:
    """By collection date. Where one has none, the order given stands, unless the other dates contradict it."""
    if len(waves) > MOST_WAVES:
        raise InputError(f"A panel takes up to {MOST_WAVES:,} waves, and {len(waves):,} runs were given.")
    places: dict[Path, Wave] = {}
    for wave in waves:
        if places.setdefault(wave.run.path.resolve(), wave) is not wave:
            raise InputError(f"{wave.label} is given twice. Each run is one wave.")
    if not (undated := [wave for wave in waves if not wave.collected]):
        return sorted(waves, key=lambda wave: wave.collected.middle if wave.collected else 0)
    for earlier, later in combinations(waves, 2):
        if are_reversed(earlier, later):
            raise InputError(
                f"The rows of {undated[0].label} have no collection date, so the runs must be given in order, but "
                f"{earlier.label} was collected after {later.label}. {HOW_TO_DATE}"
            )
    return waves


def build_panel(waves: list[Wave], panel: Panel, drafts: Path, origin: Origin = OF_RUNS) -> None:
    """`drafts` is a scratch folder of the panel."""
    started_at = now()
    prices = PriceLog(drafts, countries_of(waves))
    summaries, doubts = _follow(waves, prices, drafts)
    index = [row | {"wave_date": summaries[row["wave"] - 1]["wave_date"]} for row in prices.index()]
    for table, rows in (WAVES, summaries), (PANEL_PRICE_INDEX, index):
        with _writer(drafts, table) as writer:
            writer.write_table(pa.Table.from_pylist(rows, table.arrow))
    found = panel_cautions(waves, pq.read_table(drafts / "menus.parquet"), doubts)
    manifest = origin.record | {
        "tool_version": version("leafly-crawler"),
        "status": "complete",
        "synthetic": any(wave.manifest.get("synthetic") for wave in waves),
        "started_at": started_at,
        "finished_at": now(),
        "waves": [_entry(number, wave) for number, wave in enumerate(waves, 1)],
        "price_index": {
            "method": "GEKS-Jevons",
            "replicates": geks.REPLICATES,
            "seed": geks.SEED,
            "fewest_stores": geks.FEWEST_STORES,
        },
        "cautions": list(dict.fromkeys([*found, *origin.cautions])),
    }
    panel.replace_tables(drafts, manifest)


def _follow(waves: list[Wave], prices: PriceLog, drafts: Path) -> tuple[list[dict[str, Any]], Doubts]:
    """Write the observations, menus and units. Returns the rows of `waves`, and every reason for doubting a menu."""
    spellings, schema = Spellings(waves, drafts), tables.observation_schema(waves)
    history, stores, summaries = History(), tables.Stores(), []
    suspects, doubts = first_pages(waves), Doubts()
    with _writer(drafts, OBSERVATIONS, schema) as observations, _writer(drafts, MENUS) as menu_rows:
        for number, wave in enumerate(waves, 1):
            listings, menus = wave.listings(prices.countries), Menus(wave, suspects[number - 1])
            step = history.add(listings.keys | {"spelling": spellings.places(listings)}, menus)
            stamp: dict[str, object] = {"wave": number, "wave_date": wave.date}
            for rows in tables.observations(schema, stamp, step, listings.rows, history.units["spelling"], spellings):
                observations.write_table(rows)
            stores.add(menus, listings.rows)
            store, (listed,) = stores.numbers(history.units["store"]), step.events["listed"].nonzero()
            prices.add(taken(history.units, listed), store[listed], history.series, spellings)
            menu_rows.write_table(
                pa.Table.from_pylist([r | stamp for r in stores.menus(menus, store, step)], MENUS.arrow)
            )
            for store_id, doubt in menus.doubts.items():
                doubts.setdefault(doubt, set()).add(store_id)
            summaries.append(
                stamp
                | {name: int(holds.sum()) for name, holds in step.events.items()}
                | {
                    "source": wave.name,
                    "first_fetched_at": wave.collected and wave.collected.first,
                    "last_fetched_at": wave.collected and wave.collected.last,
                    "stores": len(menus.stores),
                    "stores_whole": sum(map(menus.is_whole, menus.stores)),
                    "earlier_sightings": listings.earlier_sightings
                    + wave.manifest.get("process", {}).get("duplicates", 0),
                }
            )
            del listings, step
    with _writer(drafts, UNITS) as writer:
        for rows in tables.units(history.units, [wave.date for wave in waves], spellings):
            writer.write_table(rows)
    return summaries, doubts


def _writer(folder: Path, table: Table, schema: pa.Schema | None = None) -> pq.ParquetWriter:
    return pq.ParquetWriter(folder / f"{table.name}.parquet", schema or table.arrow, compression="zstd")


def _entry(number: int, wave: Wave) -> Manifest:
    return {
        "wave": number,
        "date": wave.date and wave.date.date().isoformat(),
        "first_fetched_at": wave.collected and wave.collected.first.isoformat(),
        "last_fetched_at": wave.collected and wave.collected.last.isoformat(),
        "source": wave.name,
        "collected_from": source_of(wave.manifest),
        "platforms": list(wave.manifest.get("platforms") or ["leafly"] * (wave.manifest.get("kind") == "crawl")),
        "scope_limits": scope_limits(wave.manifest),
        "rows": {key: wave.manifest.get("process", {}).get(key) for key in ("rows_in", "rejected", "duplicates")},
        "status": wave.manifest.get("status"),
        "synthetic": bool(wave.manifest.get("synthetic")),
        "rules_version": wave.manifest.get("process", {}).get("rules_version"),
        "products_sha256": checksum(wave.products),
        "cautions": cautions(wave.manifest),
    }
