"""Every brand and store, with its figures beside the whole run's."""

from typing import Any

from leafly_crawler.publish.report.numbers import count, counted
from leafly_crawler.publish.report.owners import figures_of, measured_in
from leafly_crawler.publish.report.parts import Cell, Directory, Entry, Figure, Row
from leafly_crawler.publish.report.sample import Sample
from leafly_crawler.publish.report.wording import capital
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


def directory_of(samples: dict[tuple[str, str], Sample], stores: list[Record]) -> Directory:
    directory, known = Directory(), {store["dispensary_id"]: store for store in stores}
    rows: dict[str, list[tuple[int, Row]]] = {"Brand": [], "Store": []}
    with_listings = set()
    for (sector, place), sample in samples.items():
        among = ", ".join(filter(None, [sector * (len({s for s, _ in samples}) > 1), place]))
        measured = list(measured_in(sample, len(directory.overall)))
        directory.overall += [each.overall() for each in measured]
        for kind, groups in ("Brand", sample.brands), ("Store", Groups(sample.rows, ["dispensary_id"])):
            own, glances = figures_of(groups.ids, sample, measured)
            counts = {"Products": groups.distinct("product").tolist(), "Listings": groups.count().tolist()}
            counts |= {"Stores": groups.distinct("store").tolist()} if kind == "Brand" else {}
            for owner, key in enumerate(groups.table().column(0).to_pylist()):
                if key is None:
                    continue
                names = {kind: key} if kind == "Brand" else _names(known.get(key) or {"name": key})
                with_listings |= {key} if kind == "Store" else set()
                tally = {heading: n[owner] for heading, n in counts.items()}
                row = _row(names | {"Among": capital(among.lower())}, tally, glances[owner], own[owner], directory)
                rows[kind].append((tally["Products"], row))
    for key in sorted(known.keys() - with_listings):
        rows["Store"].append((0, _row(_names(known[key]), {"Products": 0}, {}, [], directory)))
    directory.tables = [_table(kind, own) for kind, own in rows.items() if own]
    return directory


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


def _table(kind: str, rows: list[tuple[int, Row]]) -> Figure:
    rows.sort(key=lambda pair: (-pair[0], pair[1].cells[kind]))
    n = len({row.cells[kind] for _, row in rows}) if kind == "Brand" else len(rows)
    return Figure(
        f"Every {kind.lower()}",
        f"The medians are for the form that the {kind.lower()} lists most, and its price is on its commonest terms.",
        counted(n, "brand") if kind == "Brand" else counted(n, "row"),
        [row for _, row in rows],
        prints_whole=False,
    )
