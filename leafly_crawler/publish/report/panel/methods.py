"""The methods paragraph of a panel."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from leafly_crawler.publish.report import methods
from leafly_crawler.publish.report.parts import Sentence
from leafly_crawler.publish.report.wording import counted, listed, platform_names
from leafly_crawler.study.panel.folder import PanelManifest

Record = dict[str, Any]


def panel_methods(manifest: PanelManifest, waves: list[Record]) -> Iterator[str | Sentence]:
    sources = listed(dict.fromkeys(wave.collected_from for wave in manifest.waves))
    period = f", one for each {manifest.by} with data" if manifest.by else ""
    yield f"The panel has {counted(len(waves), 'wave')} of menus from {sources}{period}."
    platforms = dict.fromkeys(name for wave in manifest.waves for name in wave.platforms)
    platforms |= dict.fromkeys(manifest.import_.platforms if manifest.import_ else ())
    if named := platform_names(platforms):
        yield f"The menus came from {named}."
    if "table" in platforms:
        yield methods.gap("The platform of the rows that came from tables is not recorded.")
    yield from limits_of_scope(manifest)
    if dates := dates_of(waves):
        yield f"The menus were {dates} (UTC)."
    if undated := sum(not wave["first_fetched_at"] for wave in waves):
        yield methods.gap(f"The dates of {counted(undated, 'wave')} are not recorded.")
    if manifest.by:
        yield from methods.checksums(manifest.inputs)
    yield _exclusions(manifest, waves)
    rules = listed(dict.fromkeys(str(wave.rules_version) for wave in manifest.waves))
    yield f"Features were extracted by fixed rules (version {rules})."
    yield f"The panel was built by leafly-crawler {manifest.tool_version}."
    yield (
        "Each listing was followed from its first sighting. It counted as absent only where its store's menu was "
        "whole, and otherwise as unobserved."
    )
    index = manifest.price_index
    yield (
        f"The price index is {index.method}, on like-for-like prices of one listing at one store, without "
        f"accessories. Its 95% intervals come from {index.replicates:,} resamples of stores (seed {index.seed}), "
        f"and need {index.fewest_stores} stores."
    )
    yield methods.gap(
        "Coverage and validation are measured on a run, and not on a panel. Take them from a wave's report."
    )
    yield methods.NOT_SALES.format(methods.OFFERS)
    if manifest.synthetic:
        yield methods.SYNTHETIC


def limits_of_scope(manifest: PanelManifest) -> list[str]:
    said = Counter(limit for wave in manifest.waves for limit in wave.scope_limits)
    return [f"In {n:,} of {counted(len(manifest.waves), 'wave')}: {limit}" for limit, n in said.items()]


def _exclusions(manifest: PanelManifest, waves: list[Record]) -> str:
    unusable = sum(wave.rows.rejected for wave in manifest.waves)
    unusable += manifest.import_.counts.rows_rejected if manifest.import_ else 0
    repeated, kept = (sum(wave[name] for wave in waves) for name in ("earlier_sightings", "listed"))
    aside = f"{counted(unusable, 'row')} as unusable and {repeated:,} as repeats within a wave"
    return f"We set aside {aside}, and kept {kept:,}."


def dates_of(waves: list[Record]) -> str:
    if not (times := [wave[end] for wave in waves for end in ("first_fetched_at", "last_fetched_at") if wave[end]]):
        return ""
    first, last = (f"{time.day} {time:%B %Y}" for time in (min(times), max(times)))
    return f"collected on {first}" if first == last else f"collected from {first} to {last}"
