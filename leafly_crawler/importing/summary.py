"""An import's manifest in words, for the end of the import and for `leafly status`."""

from collections import Counter
from pathlib import Path

from leafly_crawler.errors import quoted
from leafly_crawler.storage.provenance import cautions, date_of, source_of
from leafly_crawler.storage.run import Manifest

_MENU_STATUSES = {
    "stores_whole": "complete",
    "stores_incomplete": "incomplete",
    "stores_imported": "with no total to check against",
    "stores_without_menu": "without a menu",
    "stores_pending": "whose menu is not among the files",
}


def account(manifest: Manifest, most: int | None = 8) -> list[str]:
    """What was read and what was not. `most` limits each list of files or stores."""
    counts, inputs = manifest.get("counts", {}), manifest.get("inputs", [])
    lines = []
    if len(inputs) > 1:
        outcomes = Counter(each["outcome"].replace("_", " ") for each in inputs)
        lines.append(f"Files: {', '.join(f'{number:,} {outcome}' for outcome, number in outcomes.items())}")
        skipped = [f"  Skipped {_explained(each)}" for each in inputs if each["outcome"] == "skipped"]
        lines += _first(skipped, most)
    if platforms := manifest.get("platforms"):
        lines.append(f"Rows by platform: {', '.join(f'{name} {rows:,}' for name, rows in platforms.items())}")
    if menus := [f"{counts[key]:,} {words}" for key, words in _MENU_STATUSES.items() if counts.get(key)]:
        lines.append(f"Stores: {', '.join(menus)}")
    lines += _first([f"  {each['dispensary_id']}: {each['reason']}" for each in manifest.get("problems", [])], most)
    return lines + [f"Note: {warning}" for warning in manifest.get("warnings", [])]


def summary(manifest: Manifest, folder: Path) -> str:
    rows = manifest.get("counts", {}).get("rows_fetched", 0)
    opening = f"{folder}: {manifest.get('status')}. {rows:,} rows from {source_of(manifest)}, {date_of(manifest)}."
    step = "report" if manifest.get("process") else "process"
    closing = manifest.get("message") or f"Next: leafly {step} {quoted(folder)}"
    return "\n".join([opening, *account(manifest, most=None), *cautions(manifest), closing])


def _explained(file: Manifest) -> str:
    return str(file["detail"] if file["file"] in file["detail"] else f"{file['file']}: {file['detail']}.")


def _first(lines: list[str], most: int | None) -> list[str]:
    if most is None or len(lines) <= most:
        return lines
    return [*lines[:most], f"  and {len(lines) - most:,} more, which `leafly status` and manifest.json list"]
