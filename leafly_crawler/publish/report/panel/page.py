"""The report of a panel."""

from collections.abc import Iterator
from typing import Any

import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.publish.report import methods
from leafly_crawler.publish.report.numbers import count, counted, listed
from leafly_crawler.publish.report.panel.changes import Changes
from leafly_crawler.publish.report.panel.directory import COLUMNS, panel_directory
from leafly_crawler.publish.report.panel.figures import index_figures, turnover
from leafly_crawler.publish.report.parts import Figure, Headline, Page, Row, Sentence, View
from leafly_crawler.publish.report.places import store_map
from leafly_crawler.publish.report.run_page import LISTING
from leafly_crawler.publish.report.wording import in_words, subject_of
from leafly_crawler.storage.run import Manifest
from leafly_crawler.study.panel.folder import Panel
from mapreduce_jobs.sectors.known import DEFAULT

Record = dict[str, Any]

_WAVE = {"wave": "one collection of the menus, or one period of a dated table."}
_PLACE = ["dispensary_id", "city", "state", "latitude", "longitude", "listed"]


def panel_page(panel: Panel, shareable: bool) -> Page:
    manifest = panel.read_manifest()
    waves, index = (pq.read_table(panel.table(name)).to_pylist() for name in ("waves", "price_index"))
    units, stores, changes = pq.read_table(panel.table("units"), columns=COLUMNS), _stores(panel), Changes(panel)
    sections = {"Prices": index_figures(waves, index, changes), "Entries and exits": [turnover(waves, changes)]}
    sources = listed(dict.fromkeys(wave["collected_from"] for wave in manifest["waves"]), 3)
    counts = {"wave": len(waves), "listing": len(units), "store": sum(store["has_listings"] for store in stores)}
    details = {"listing": "each followed from its first wave", "store": "with listings"}
    sectors = pc.unique(units["sector"].fill_null(DEFAULT.name)).to_pylist()
    return Page(
        title=f"{subject_of(sectors)} over time: {sources}",
        lead=f"Prices, entries and exits in {counted(len(waves), 'wave')}, {_dates(waves) or 'of unknown dates'}.",
        dates=_dates(waves),
        is_synthetic=bool(manifest["synthetic"]),
        limits=list(map(in_words, manifest["cautions"])),
        counts=[Headline(count(n), noun + "s" * (n != 1), details.get(noun, "")) for noun, n in counts.items() if n],
        views=[View("", "", {title: figures for title, figures in sections.items() if figures})],
        places=list(filter(None, [store_map(stores)])),
        directory=panel_directory(units),
        flows={},
        quality=[_sources(manifest)],
        notes=[],
        terms=LISTING | _WAVE,
        methods=[[Sentence(each) if isinstance(each, str) else each for each in _methods(manifest, waves)]],
        inputs=methods.inputs_of(manifest, shareable),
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


def _dates(waves: list[Record]) -> str:
    if not (times := [wave[end] for wave in waves for end in ("first_fetched_at", "last_fetched_at") if wave[end]]):
        return ""
    first, last = (f"{time.day} {time:%B %Y}" for time in (min(times), max(times)))
    return f"collected on {first}" if first == last else f"collected from {first} to {last}"


def _sources(manifest: Manifest) -> Figure:
    rows = [
        Row(
            {
                "Wave": str(wave["wave"]),
                "Source": wave["source"],
                "Collected from": wave["collected_from"],
                "Date": wave["date"] or "unknown",
                "Rules version": wave["rules_version"] or "",
                "SHA-256": wave["products_sha256"],
            }
        )
        for wave in manifest["waves"]
    ]
    return Figure(
        "Where each wave came from", "Each checksum is of a wave's listings.", counted(len(rows), "wave"), rows
    )


def _methods(manifest: Manifest, waves: list[Record]) -> Iterator[str | Sentence]:
    sources = listed(dict.fromkeys(wave["collected_from"] for wave in manifest["waves"]))
    period = f", one for each {manifest['by']} with data" if manifest.get("by") else ""
    yield f"The panel has {counted(len(waves), 'wave')} of menus from {sources}{period}."
    yield methods.gap(
        "A panel does not record its platforms, exclusions, coverage or validation. "
        "Take them from each wave's own report."
    )
    if dates := _dates(waves):
        yield f"The menus were {dates} (UTC)."
    if undated := sum(not wave["first_fetched_at"] for wave in waves):
        yield methods.gap(f"The dates of {counted(undated, 'wave')} are not recorded.")
    if manifest.get("by"):
        yield from methods.checksums(manifest)
    rules = listed(dict.fromkeys(str(wave["rules_version"]) for wave in manifest["waves"]))
    yield f"Features were extracted by fixed rules (version {rules})."
    yield f"The panel was built by leafly-crawler {manifest['tool_version']}."
    yield (
        "Each listing was followed from its first sighting. It counted as absent only where its store's menu was "
        "whole, and otherwise as unobserved."
    )
    index = manifest["price_index"]
    yield (
        f"The price index is {index['method']}, on like-for-like prices of one listing at one store, without "
        f"accessories. Its 95% intervals come from {index['replicates']:,} resamples of stores (seed {index['seed']}), "
        f"and need {index['fewest_stores']} stores."
    )
    yield methods.NOT_SALES
    if manifest["synthetic"]:
        yield methods.SYNTHETIC
