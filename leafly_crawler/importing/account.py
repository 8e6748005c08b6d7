"""An import's manifest in words, for the end of the import and for `leafly status`."""

from collections import Counter
from pathlib import Path

from leafly_crawler.errors import quoted
from leafly_crawler.importing.inputs import explained
from leafly_crawler.provenance import cautions, date_of, source_of
from leafly_crawler.storage.manifest import ImportManifest


def account(manifest: ImportManifest, most: int | None = 8) -> list[str]:
    """What was read and what was not. `most` limits each list of files or stores."""
    counts, inputs = manifest.counts, manifest.inputs
    lines = []
    if len(inputs) > 1:
        outcomes = Counter(each.outcome.replace("_", " ") for each in inputs)
        lines.append(f"Files: {', '.join(f'{number:,} {outcome}' for outcome, number in outcomes.items())}")
        skipped = [f"  Skipped {explained(each.file, each.detail)}" for each in inputs if each.outcome == "skipped"]
        lines += _first(skipped, most)
    if platforms := manifest.platforms:
        lines.append(f"Rows by platform: {', '.join(f'{name} {rows:,}' for name, rows in platforms.items())}")
    stores = {
        "complete": counts.stores_whole,
        "incomplete": counts.stores_incomplete,
        "with no total to check against": counts.stores_imported,
        "without a menu": counts.stores_without_menu,
        "whose menu is not among the files": counts.stores_pending,
    }
    if menus := [f"{number:,} {words}" for words, number in stores.items() if number]:
        lines.append(f"Stores: {', '.join(menus)}")
    lines += _first([f"  {each.dispensary_id}: {each.reason}" for each in manifest.problems], most)
    return lines + [f"Note: {warning}" for warning in manifest.warnings]


def summary(manifest: ImportManifest, folder: Path) -> str:
    rows = manifest.counts.rows_fetched
    opening = f"{folder}: {manifest.status}. {rows:,} rows from {source_of(manifest)}, {date_of(manifest)}."
    step = "report" if manifest.process else "process"
    closing = manifest.message or f"Next: leafly {step} {quoted(folder)}"
    return "\n".join([opening, *account(manifest, most=None), *cautions(manifest), closing])


def _first(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most:
        return lines
    return [*lines[:most], f"  and {len(lines) - most:,} more, which `leafly status` and manifest.json list"]
