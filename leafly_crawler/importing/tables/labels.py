"""What the names of several files or sheets say of their rows: a store, a category, a date."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from leafly_crawler.importing.named_dates import day_in, without_dates
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.vocabulary import is_category, is_strain_type

ORIGIN = "(file or sheet name)"

_ENDINGS = re.compile(r"(?:\.(?:csv|tsv|txt|jsonl?|ndjson|jl|xls[xmb]?|ods|dta|parquet|pq|gz|zip|snappy))+$", re.I)
_PIECE = re.compile(
    r"(?<![a-z])(?:sheet|page|part|chunk|batch|wave|week|table|tab)[-_ ]?\d+(?:-[\da-f-]{8,}\w*)?", re.I
)
_MONTH = re.compile(
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|"
    r"nov(?:ember)?|dec(?:ember)?|q[1-4])(?:[-_ ]?\d{2,4})?|20\d\d(?:[-_]\d\d)?",
    re.I,
)


@dataclass
class _Label:
    parts: list[str]
    facts: dict[str, object]


def name_after_files(tables: list[Conversion], stated: frozenset[str], note: Callable[[str], None]) -> None:
    """Only what differs between the names counts, so one table alone is given nothing."""
    labels = {table.name: _label(table) for table in tables if not table.is_own_export}
    if len(labels) < 2:
        return
    _split_off_categories(list(labels.values()))
    common = set.intersection(*(set(label.parts) for label in labels.values()))
    has_dates = len({label.facts.get("fetched_at") for label in labels.values()} - {None}) > 1
    stores: dict[str, None] = {}
    for table in (table for table in tables if table.name in labels):
        label = labels[table.name]
        facts = label.facts | {"dispensary_name": "/".join(part for part in label.parts if part not in common)}
        if table.has("dispensary_id") or table.has("dispensary_name") or "dispensary_id" in stated:
            del facts["dispensary_name"]
        if not has_dates or table.has("fetched_at"):
            facts.pop("fetched_at", None)
        table.given |= {column: (value, ORIGIN) for column, value in facts.items() if value and column not in stated}
        if "dispensary_name" in table.given:
            stores[str(facts["dispensary_name"])] = None
    if stores:
        names = ", ".join(list(stores)[:5]) + (f" and {len(stores) - 5:,} more" if len(stores) > 5 else "")
        note(
            f"Files or sheets with no store column were each taken as a store: {names}. "
            "If they are all one store's, pass --set dispensary_name=NAME."
        )


def _label(table: Conversion) -> _Label:
    parts = [_ENDINGS.sub("", part) for part in re.split(r"[/\\]", table.source_file)]
    label = _Label([], {})
    for part in [*parts, table.staged.grid.sheet or ""]:
        if day := day_in(part):
            label.facts["fetched_at"], part = day, without_dates(part)
        part = _PIECE.sub("", part).strip(" _-.")
        if is_category(part):
            label.facts["category"] = part
        elif is_strain_type(part):
            label.facts["strain_type"] = part.lower()
        elif part and not _MONTH.fullmatch(part):
            label.parts.append(part)
    return label


def _split_off_categories(labels: list[_Label]) -> None:
    """north_flower and north_vapes are one store's. With no such pair, "Cloud Vapes" is a store's name."""
    endings = defaultdict(list)
    for label in labels:
        match = re.fullmatch(r"(.+?)[-_ ]+((?:pre[-_ ]?)?[a-z]+)", "".join(label.parts[-1:]), re.I)
        if match and is_category(match[2]):
            endings[match[1]].append((label, match[2]))
    if any(len({category for _, category in found}) > 1 for found in endings.values()):
        for stem, found in endings.items():
            for label, category in found:
                label.parts[-1], label.facts["category"] = stem, category
