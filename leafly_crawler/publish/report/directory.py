"""Every brand and store, with its figures beside the whole run's."""

from typing import Any

from leafly_crawler.publish.report.numbers import count, counted
from leafly_crawler.publish.report.owners import figures_of, measured_in
from leafly_crawler.publish.report.parts import Cell, Directory, Entry, Figure, Row
from leafly_crawler.publish.report.sample import Sample
from mapreduce_jobs.stats.groups import Groups

Record = dict[str, Any]

MENU_STATUSES = {
    "complete": "whole",
    "incomplete": "in part",
    "imported": "no total to check",
    "no_menu": "no menu",
    "gone": "gone",
    "failed": "failed",
    "pending": "not read",
}


def directory_of(samples: list[Sample], stores: list[Record]) -> Directory:
    directory, known = Directory(), {store["dispensary_id"]: store for store in stores}
    rows: dict[str, list[Row]] = {"Brand": [], "Store": []}
    with_products = set()
    for sample in samples:
        measured = list(measured_in(sample, len(directory.overall)))
        directory.overall += [each.overall() for each in measured]
        for kind, groups in ("Brand", sample.brands), ("Store", Groups(sample.rows, ["dispensary_id"])):
            figures, glances = figures_of(groups.ids, sample, measured)
            counts = {"Products": groups.distinct("product").tolist(), "Listings": groups.count().tolist()}
            counts |= {"Stores": groups.distinct("store").tolist()} if kind == "Brand" else {}
            keys = {owner: key for owner, key in enumerate(groups.table().column(0).to_pylist()) if key is not None}
            with_products |= set(keys.values()) if kind == "Store" else set()
            for owner, key in sorted(keys.items(), key=lambda each: (-counts["Products"][each[0]], each[1])):
                names = {kind: key} if kind == "Brand" else _names(known.get(key) or {"name": key})
                tally = {heading: n[owner] for heading, n in counts.items()}
                rows[kind].append(
                    _row(names | {"Among": sample.among}, tally, glances[owner], figures[owner], directory)
                )
    for key in sorted(known.keys() - with_products):
        rows["Store"].append(_row(_names(known[key]), {"Products": 0}, {}, [], directory))
    n = {"Brand": count_brands(samples), "Store": len(with_products | known.keys())}
    directory.tables = [_table(kind, own, n[kind]) for kind, own in rows.items() if own]
    return directory


def count_brands(samples: list[Sample]) -> int:
    return len({key for sample in samples for key in sample.brand_keys.unique().drop_null().to_pylist()})


def _names(store: Record) -> dict[str, str]:
    place = ", ".join(filter(None, [store.get("city"), store.get("state")]))
    status = MENU_STATUSES.get(store.get("menu_status") or "", "")
    return {"Store": store["name"] or store["dispensary_id"], "Place": place, "Menu": status}


def _row(
    names: dict[str, str],
    tally: dict[str, int],
    glance: dict[str, str],
    figures: list[tuple[int, str, str]],
    directory: Directory,
) -> Row:
    (kind, name), *others = names.items()
    facts = [f"menu: {text}" if heading == "Menu" else text for heading, text in others if text]
    sizes = [counted(n, heading.lower()[:-1]) for heading, n in tally.items() if n or heading == "Products"]
    directory.entries.append(Entry(name, " · ".join([kind, *facts, *sizes]), figures))
    cells = names | {heading: count(n) if n or heading == "Products" else "" for heading, n in tally.items()} | glance
    record: dict[str, Cell] = {**cells, **tally}
    return Row(cells, record, entry=len(directory.entries) - 1)


def _table(kind: str, rows: list[Row], n: int) -> Figure:
    noun = kind.lower()
    note = f"The medians are for the form that the {noun} lists most, and its price is on its commonest terms of sale."
    twice = f" A {noun} has a row for each part of the run that it is in." * (len(rows) > n)
    return Figure(f"Every {noun}", note + twice, counted(n, noun), rows, is_reference=True)
