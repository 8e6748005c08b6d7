"""Waves in order into a panel's tables and manifest, one wave in memory at a time."""

from dataclasses import replace
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.provenance import cautions, scope_limits, source_of
from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.panel import MENUS, OBSERVATIONS, PANEL_PRICE_INDEX, UNITS, WAVES
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.manifest import ImportManifest, now
from leafly_crawler.study.compare.first_pages import first_pages
from leafly_crawler.study.compare.keys import taken
from leafly_crawler.study.compare.menus import Menus
from leafly_crawler.study.compare.wave import HOW_TO_DATE, Wave, are_reversed, countries_of
from leafly_crawler.study.panel import geks, tables
from leafly_crawler.study.panel.cautions import Doubts, panel_cautions
from leafly_crawler.study.panel.folder import TABLES, IndexMethod, Panel, PanelManifest, WaveRecord, WaveRows
from leafly_crawler.study.panel.history import History
from leafly_crawler.study.panel.price_index import PriceLog
from leafly_crawler.study.panel.spellings import Spellings

MOST_WAVES = 1_000


class Origin(NamedTuple):
    """What is known of dated files as a whole."""

    by: str
    manifest: ImportManifest
    cautions: list[str]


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


def build_panel(waves: list[Wave], panel: Panel, drafts: Path, origin: Origin | None = None) -> None:
    """`drafts` is a scratch folder of the panel."""
    started_at = now()
    prices = PriceLog(drafts, countries_of(waves))
    summaries, doubts = _follow(waves, prices, drafts)
    index = [row | {"wave_date": summaries[row["wave"] - 1]["wave_date"]} for row in prices.index()]
    for table, rows in (WAVES, summaries), (PANEL_PRICE_INDEX, index):
        with _writer(drafts, table) as writer:
            writer.write_table(pa.Table.from_pylist(rows, table.arrow))
    found = panel_cautions(waves, pq.read_table(drafts / "menus.parquet"), doubts)
    manifest = PanelManifest(
        tool_version=version("leafly-crawler"),
        status="complete",
        synthetic=any(wave.manifest.synthetic for wave in waves),
        started_at=started_at,
        waves=[_entry(number, wave) for number, wave in enumerate(waves, 1)],
        price_index=IndexMethod("GEKS-Jevons", geks.REPLICATES, geks.SEED, geks.FEWEST_STORES),
        cautions=list(dict.fromkeys([*found, *(origin.cautions if origin else [])])),
    )
    if origin:
        manifest.by, manifest.inputs = origin.by, origin.manifest.inputs
        manifest.import_ = replace(origin.manifest, inputs=[])
    panel.commit(manifest, {name: draft for name in TABLES if (draft := drafts / f"{name}.parquet").exists()})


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
                    "earlier_sightings": listings.earlier_sightings + wave.run.processing().duplicates,
                }
            )
            del listings, step
    with _writer(drafts, UNITS) as writer:
        for rows in tables.units(history.units, [wave.date for wave in waves], spellings):
            writer.write_table(rows)
    return summaries, doubts


def _writer(folder: Path, table: Table, schema: pa.Schema | None = None) -> pq.ParquetWriter:
    return pq.ParquetWriter(folder / f"{table.name}.parquet", schema or table.arrow, compression="zstd")


def _entry(number: int, wave: Wave) -> WaveRecord:
    manifest, process = wave.manifest, wave.run.processing()
    return WaveRecord(
        wave=number,
        date=wave.date.date().isoformat() if wave.date else None,
        first_fetched_at=wave.collected.first.isoformat() if wave.collected else None,
        last_fetched_at=wave.collected.last.isoformat() if wave.collected else None,
        source=wave.name,
        collected_from=source_of(manifest),
        platforms=list(manifest.platforms),
        scope_limits=scope_limits(manifest),
        rows=WaveRows(process.rows_in, process.rejected, process.duplicates),
        status=manifest.status,
        synthetic=manifest.synthetic,
        rules_version=process.rules_version,
        products_sha256=checksum(wave.run.table("products")),
        cautions=cautions(manifest),
    )
