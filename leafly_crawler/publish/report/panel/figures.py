"""A panel's price index, and what came and went."""

from collections import defaultdict
from typing import Any

from leafly_crawler.publish.report.panel.changes import Changes
from leafly_crawler.publish.report.parts import Behind, Cell, Figure, Headline, Line, Row, Series
from leafly_crawler.publish.report.wording import INTERVAL, count, counted, label, plain, sentences, span
from leafly_crawler.study.panel.overview import by_country
from leafly_crawler.study.panel.price_index import ALL
from mapreduce_jobs.sectors.common.countries import TOGETHER, in_country
from mapreduce_jobs.stats.intervals import FEWEST_STORES

Record = dict[str, Any]

FORMS_DRAWN = 10
_AXIS = "Index of like-for-like prices, first wave = 100"
_INDEX = {
    "price_index": "List prices",
    "price_index_low": "List prices, lower 95% limit",
    "price_index_high": "List prices, upper 95% limit",
    "sale_price_index": "With sales",
    "sale_price_index_low": "With sales, lower 95% limit",
    "sale_price_index_high": "With sales, upper 95% limit",
    "n": "Listings",
    "stores": "Stores",
}
_COUNTS = {
    "stores": "Stores",
    "stores_whole": "Whole menus",
    "listed": "Listed",
    "added": "Added",
    "returned": "Returned",
    "removed": "Removed",
    "unobserved": "Unobserved",
    "price_changed": "Repriced",
}
_DRAWN = {"Added or returned": ("added", "returned"), "Removed": ("removed",), "Repriced": ("price_changed",)}


def wave_name(wave: Record) -> str:
    date = wave["wave_date"]
    return f"{date.day} {date:%b %Y}" if date else f"Wave {wave['wave']}"


def index_figures(waves: list[Record], index: list[Record], changes: Changes) -> list[Figure]:
    return [
        figure
        for country, own in by_country(index).items()
        for figure in _of_country(waves, own, changes, in_country(country))
    ]


def _of_country(waves: list[Record], index: list[Record], changes: Changes, where: str) -> list[Figure]:
    forms: dict[str, list[Record]] = defaultdict(list)
    for record in sorted(index, key=lambda record: record["wave"]):
        forms[record["form"]].append(record)
    linked = {form: own for form, own in forms.items() if any(record["price_index"] for record in own[1:])}
    if not (overall := linked.pop(ALL, None)):
        return []
    names, last = list(map(wave_name, waves)), next(r for r in reversed(overall) if r["price_index"])
    note = sentences(
        "The index follows the same listing at the same store, so a change in what is stocked does not move it. "
        "The waves are drawn evenly spaced, whatever their dates.",
        "There is no index where no like-for-like price links a wave to the first."
        * any(not r["price_index"] for r in overall),
        f"An interval is given only with at least {FEWEST_STORES} stores."
        * any(record["price_index"] and not record["price_index_low"] for record in index if record["wave"] > 1),
    )
    lines = [_line("List prices", overall, waves)]
    if any(record["sale_price_index"] != record["price_index"] for record in overall):
        lines.append(Line("With sales", _values(overall, waves, "sale_price_index")))
    rows, n = [_row(record, changes) for record in overall], f"{counted(last['n'], 'listing')} in wave {last['wave']}"
    interval = span(last["price_index_low"], last["price_index_high"], _level)
    detail = "; ".join(filter(None, [interval and f"95% interval {interval}", "first wave = 100"]))
    headline = Headline(
        _level(last["price_index"]),
        f"price index in wave {last['wave']}{where}",
        detail,
        rows[overall.index(last)].behind,
    )
    figures = [Figure(f"Price index{where}", note, n, rows, Series({"All forms": lines}, names, _AXIS, 100), headline)]
    if linked:
        largest = sorted(linked, key=lambda form: -max(record["n"] for record in linked[form]))
        panels = {label(form): [_line("", linked[form], waves)] for form in largest[:FORMS_DRAWN]}
        rows = [_row(record, changes) for form in largest for record in linked[form]]
        for row in rows:
            row.on_request = row.cells["Wave"] != str(last["wave"])
        note = sentences(
            f"Each panel has its own scale. The table has wave {last['wave']}; the download has every wave.",
            f"The chart draws the {FORMS_DRAWN} largest forms." * (len(linked) > FORMS_DRAWN),
        )
        figures.append(Figure(f"Index of list prices by form{where}", note, n, rows, Series(panels, names, _AXIS, 100)))
    return figures


def turnover(waves: list[Record], changes: Changes) -> Figure:
    rows = []
    for wave in waves:
        names = {"Date": wave_name(wave), "Wave": str(wave["wave"])}
        summary = ", ".join(f"{wave[name]:,} {name}" for name in ("listed", "added", "returned", "removed")) + "."
        behind = Behind(f"Wave {wave['wave']}", summary, changes.of_menus(wave["wave"]))
        record: dict[str, Cell] = {**_when(wave), **{heading: wave[name] for name, heading in _COUNTS.items()}}
        known = list(_COUNTS.items())[: 3 if wave is waves[0] else None]
        rows.append(Row(names | {heading: count(wave[name]) for name, heading in known}, record, behind))
    # The first wave has nothing before it, so its counts of changes are unknown and not zero.
    lines = [
        Line(name, [None, *(sum(wave[part] for part in parts) for wave in waves[1:])]) for name, parts in _DRAWN.items()
    ]
    entries, exits, repriced = (sum(filter(None, line.values)) for line in lines)
    detail = f"with {counted(entries, 'entry', 'entries')} and {counted(exits, 'exit')}"
    return Figure(
        "Listings added, removed and repriced",
        "A listing is added or removed only against a whole menu. One that a partial or missing menu lacks is "
        "unobserved. A repriced listing has a new list or sale price, like for like. A menu from your own table "
        "counts as whole unless you said otherwise.",
        f"{counted(sum(wave['listed'] for wave in waves), 'sighting')} in {counted(len(waves), 'wave')}",
        rows,
        Series({"All forms": lines}, list(map(wave_name, waves)), "Listings in each wave", 0)
        if len(waves) > 2
        else None,
        Headline(count(repriced), "price change" + "s" * (repriced != 1), detail) if waves[1:] else None,
    )


def _level(value: float) -> str:
    return f"{value:,.1f}"


def _when(record: Record) -> dict[str, Cell]:
    return {"Wave": record["wave"], "Date": record["wave_date"] and f"{record['wave_date']:%Y-%m-%d}"}


def _values(records: list[Record], waves: list[Record], name: str) -> list[float | None]:
    known = {record["wave"]: record[name] for record in records}
    return [known.get(wave["wave"]) for wave in waves]


def _line(name: str, records: list[Record], waves: list[Record]) -> Line:
    return Line(name, *(_values(records, waves, f"price_index{end}") for end in ("", "_low", "_high")))


def _row(record: Record, changes: Changes) -> Row:
    wave, form = record["wave"], record["form"]
    names = {} if form == ALL else {"Form": label(form)}
    cells = names | {"Date": wave_name(record), "Wave": str(wave)}
    for heading, interval, name in (
        ("List prices", INTERVAL, "price_index"),
        ("With sales", "Its interval", "sale_price_index"),
    ):
        cells[heading] = _level(record[name]) if record[name] else ""
        cells[interval] = span(record[f"{name}_low"], record[f"{name}_high"], _level) if wave > 1 else ""
    cells |= {"Listings": count(record["n"]), "Stores": count(record["stores"])}
    summary = (
        f"{counted(record['n'], 'listing')} have a like-for-like price in another wave. Changes are from the last."
    )
    summary += " The examples are from all countries." * (record["country"] != TOGETHER)
    behind = Behind(f"Prices in wave {wave}: {plain(form)}", summary, changes.of_prices(wave, form))
    numbers = {**names, **_when(record), **{heading: record[name] for name, heading in _INDEX.items()}}
    return Row(cells, numbers, behind, None if form == ALL else form)
