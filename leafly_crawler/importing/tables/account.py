"""The lines that tell the user how each table was read, and which option would read more of it."""

import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from leafly_crawler.importing.tables.attributes import label_of
from leafly_crawler.importing.tables.columns import HELPERS, POTENCIES
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.fields import MAIN_COLUMNS, SAMPLE_ROWS
from leafly_crawler.importing.tables.headers import Rules
from leafly_crawler.prose import counted
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.attributes import parsed
from leafly_crawler.schema.listings import LISTINGS

MOST_TABLES_SHOWN = 5

Likely = dict[str, list[str]]  # for each column that was not found, the headers that might be it


class _Facts(NamedTuple):
    """What the rules of a table's sector make of its attributes."""

    labels: list[str]  # those that they know
    columns: list[str]  # the extracted ones that --column takes

    def has(self, column: str) -> bool:
        """Whether one of the main columns means anything in the sector."""
        return column not in POTENCIES or not self.columns or any(each.startswith(column) for each in self.columns)


def how_read(
    likely: dict[Conversion, Likely],
    first_rows: Callable[[Conversion], pa.Table],
    stated: Mapping[str, Any],
    rules: Rules | None,
) -> list[str]:
    """Tables with the same columns are shown as one."""
    alike = defaultdict(list)
    for table in likely:
        alike[frozenset(table.staged.types), frozenset(table.given)].append(table)
    shown = list(alike.values())[:MOST_TABLES_SHOWN]
    lines: list[str] = []
    for tables in shown:
        facts = _facts(first_rows(tables[0]), stated.get("sector"), rules) if rules else _Facts([], [])
        lines += _found(tables, likely[tables[0]], stated, facts)
    if more := len(alike) - len(shown):
        lines.append(f"manifest.json says how the headers of {more:,} more kinds of table were read.")
    return ["".join(each if each.isprintable() else " " for each in line) for line in lines]


def _facts(rows: pa.Table, sector: str | None, rules: Rules) -> _Facts:
    labels = dict.fromkeys(label for cell in rows["attributes"].unique().to_pylist() for label, _ in parsed(cell))
    rows = rows.take(pa.arange(0, len(rows), len(rows) // SAMPLE_ROWS + 1))
    absent = {c.name: pa.nulls(len(rows), c.type) for c in LISTINGS.columns if c.name not in rows.column_names}
    sector = sector or rules.sector_of(with_columns(rows, absent))
    return _Facts(rules.known_labels(sector, labels), rules.stated_columns(sector))


def _found(tables: list[Conversion], likely: Likely, stated: Mapping[str, Any], facts: _Facts) -> Iterator[str]:
    first, rows = tables[0], sum(table.staged.count for table in tables)
    cells = [("our column", "your header", "filled"), *_filled(tables, rows)]
    left, middle = (max(len(row[n]) for row in cells) for n in range(2))
    more = f" and {len(tables) - 1:,} more like it" if len(tables) > 1 else ""
    yield f"{first.name}{more} ({first.staged.grid.kind}, {counted(rows, 'row')}):"
    yield from (f"  {ours:{left}}  {theirs:{middle}}  {filled:>6}" for ours, theirs, filled in cells)
    found = {*stated, *(ours for ours, *_ in cells)}
    absent = [column for column in MAIN_COLUMNS if column not in found and facts.has(column)]
    unread = {c: [h for h in headers if label_of(h) not in facts.labels] for c, headers in likely.items()}
    for column in filter(unread.get, absent if first.is_own_export else [*absent, *facts.columns]):
        yield f"  {column:{left}}  not found; try {column_options(column, unread[column])}"
    if unlikely := [column for column in absent if not unread.get(column)]:
        yield f"  Not found: {', '.join(unlikely)}. Name one with --column {unlikely[0]}=HEADER."
    if facts.labels:
        yield f"  Read as stated facts: {', '.join(facts.labels)}."


def _filled(tables: list[Conversion], rows: int) -> Iterator[tuple[str, str, str]]:
    """Our column, its header, and the share of rows that have a value."""
    first = tables[0]
    renamed = [each.column for each in first.staged.types if each.column not in ("", "attributes", each.header)]
    for column in dict.fromkeys([*MAIN_COLUMNS, *renamed, *first.given]):
        if each := first.staged.field(column):
            ours = f"({column.replace('_', ' ')})" if column in HELPERS else column
            header = (each.header or each.carried_as or "(by position)")[:50]
            # A former price stands in where there is no other.
            sources = [each, first.staged.field("former_price") or each] if column == "price" else [each]
            share = max(sum(table.rows_filled(source) for table in tables) for source in sources) / rows
            yield ours, f"{header}, in {each.unit}" if each.unit else header, _percent(share)
        elif column in first.given:
            yield column, "(file or sheet name)", "100%"
    for each in first.staged.types:
        if each.chosen_for:
            share = sum(table.staged.filled[each] for table in tables) / rows
            ours = "description" if each.is_description else each.chosen_for
            yield ours, (each.header or each.carried_as)[:50], _percent(share)


def column_options(column: str, headers: list[str]) -> str:
    return " or ".join(f"--column {column}={shlex.quote(header)}" for header in headers)


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.01), 0.99):.0%}"
