"""The report of a panel."""

from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.publish.report import methods
from leafly_crawler.publish.report.facts import STRAYS
from leafly_crawler.publish.report.panel.changes import Changes
from leafly_crawler.publish.report.panel.directory import COLUMNS, panel_directory
from leafly_crawler.publish.report.panel.figures import index_figures, turnover
from leafly_crawler.publish.report.panel.methods import dates_of, limits_of_scope, panel_methods
from leafly_crawler.publish.report.parts import Figure, Headline, Page, Row, View
from leafly_crawler.publish.report.places import store_map
from leafly_crawler.publish.report.wording import LISTING, count, counted, in_words, listed, subject_of
from leafly_crawler.schema.panel import PANEL_PRICE_INDEX, WAVES
from leafly_crawler.study.panel.folder import Panel, PanelManifest
from mapreduce_jobs.sectors.known import DEFAULT

Record = dict[str, Any]

_WAVE = {"wave": "one collection of the menus, or one period of a dated table."}
_PLACE = ["dispensary_id", "city", "state", "latitude", "longitude", "listed"]


def panel_page(panel: Panel, shareable: bool) -> Page:
    manifest = panel.read_manifest()
    waves, index = (panel.open(table).read().to_pylist() for table in (WAVES, PANEL_PRICE_INDEX))
    units, stores, changes = pq.read_table(panel.table("units"), columns=COLUMNS), _stores(panel), Changes(panel)
    sections = {"Prices": index_figures(waves, index, changes), "Entries and exits": [turnover(waves, changes)]}
    sources = listed(dict.fromkeys(wave.collected_from for wave in manifest.waves), 3)
    counts = {"wave": len(waves), "listing": len(units), "store": sum(store["has_listings"] for store in stores)}
    details = {"listing": "each followed from its first wave", "store": "with listings"}
    rows = pc.value_counts(units["sector"].fill_null(DEFAULT.name)).to_pylist()
    sectors = [sector["values"] for sector in rows if sector["counts"] >= STRAYS * len(units)]
    return Page(
        title=f"{subject_of(sectors)} over time: {sources}",
        lead=f"Prices, entries and exits in {counted(len(waves), 'wave')}, {dates_of(waves) or 'of unknown dates'}.",
        dates=dates_of(waves),
        is_synthetic=manifest.synthetic,
        limits=[*map(in_words, manifest.cautions), *limits_of_scope(manifest)],
        counts=[Headline(count(n), noun + "s" * (n != 1), details.get(noun, "")) for noun, n in counts.items() if n],
        views=[View("", "", {title: figures for title, figures in sections.items() if figures})],
        places=list(filter(None, [store_map(stores)])),
        directory=panel_directory(units),
        flows={},
        quality=[_sources(manifest)],
        notes=[],
        terms=LISTING | _WAVE,
        methods=[methods.paragraph_of(panel_methods(manifest, waves))],
        inputs=methods.inputs_of(manifest.inputs, shareable),
    )


def _stores(panel: Panel) -> list[Record]:
    """Each as it was last described."""
    menus = pq.read_table(panel.table("menus"), columns=_PLACE).group_by("dispensary_id", use_threads=False)
    stores = menus.aggregate([*((name, "last") for name in _PLACE[1:-1]), ("listed", "max")]).to_pylist()
    return [
        {name: store[f"{name}_last"] for name in _PLACE[1:-1]} | {"has_listings": store["listed_max"] > 0}
        for store in stores
        if store["dispensary_id"]
    ]


def _sources(manifest: PanelManifest) -> Figure:
    rows = [
        Row(
            {
                "Wave": str(wave.wave),
                "Source": wave.source,
                "Collected from": wave.collected_from,
                "Date": wave.date or "unknown",
                "Rules version": wave.rules_version or "",
                "SHA-256": wave.products_sha256,
            }
        )
        for wave in manifest.waves
    ]
    return Figure(
        "Where each wave came from", "Each checksum is of a wave's listings.", counted(len(rows), "wave"), rows
    )
