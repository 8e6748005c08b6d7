"""Every brand and store of a panel, with how often its listings change."""

import pyarrow as pa

from leafly_crawler.publish.report.parts import Cell, Directory, Entry, Figure, Row
from leafly_crawler.publish.report.wording import count, counted
from mapreduce_jobs.stats.groups import ROWS, aggregated, commonest, looked_up
from mapreduce_jobs.summaries.observations import folded

COLUMNS = ["dispensary_id", "dispensary_name", "brand", "sector", "entries", "exits", "price_changes"]
_EVENTS = {"entries": "Entries", "exits": "Exits", "price_changes": "Price changes"}


def panel_directory(units: pa.Table) -> Directory:
    directory, units = Directory(), units.append_column("brand_key", folded(units["brand"]))
    if not len(units):
        return directory
    events = {heading: units[name].to_numpy() for name, heading in _EVENTS.items()}
    for heading, each in events.items():
        directory.overall.append(
            (f"{heading} for 100 listings", "All waves", _rate(each.sum(), len(units)), count(len(units)))
        )
    for kind, key, named_by in ("Brand", "brand_key", "brand"), ("Store", "dispensary_id", "dispensary_name"):
        sums = {heading: (name, "sum") for name, heading in _EVENTS.items()}
        owners, rows = aggregated(units, [key], n=ROWS, **sums), []
        keys, n = owners[key].to_pylist(), owners["n"].to_pylist()
        names = looked_up(owners, commonest(units, [key], named_by), [key])[named_by].to_pylist()
        totals = {heading: owners[heading].to_pylist() for heading in events}
        for owner in sorted((o for o in range(len(owners)) if keys[o]), key=lambda o: (-n[o], keys[o])):
            name, tally = names[owner] or keys[owner], {heading: each[owner] for heading, each in totals.items()}
            figures = [(place, _rate(total, n[owner]), count(n[owner])) for place, total in enumerate(tally.values())]
            directory.entries.append(Entry(name, f"{kind} · {counted(n[owner], 'listing')} followed", figures))
            tally = {"Listings": n[owner]} | tally
            record: dict[str, Cell] = {kind: name, **tally}
            cells = {kind: name} | {heading: count(total) for heading, total in tally.items()}
            rows.append(Row(cells, record, entry=len(directory.entries) - 1))
        if rows:
            note = "A listing counts once, however many waves it is in."
            directory.tables.append(
                Figure(f"Every {kind.lower()}", note, counted(len(rows), kind.lower()), rows, is_reference=True)
            )
    return directory


def _rate(events: int, listings: int) -> str:
    return f"{100 * events / listings:,.1f}"
