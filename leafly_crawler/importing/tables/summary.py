"""How the tables were read, for the user to check."""

import re
import shlex
from collections import defaultdict
from collections.abc import Container

from leafly_crawler.importing.tables.columns import HELPERS, Field
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.headers import meanings
from leafly_crawler.importing.tables.sample import LOOKS, Sample

MOST_TABLES = 5
MOST_SUGGESTIONS = 3

# The main columns, each with what its header may hold and what its cells may look like.
_MAIN = {
    "name": ("name|nom|title|produ[ckit]|item|label|strain|heading", ""),
    "brand": ("brand|vendor|maker|produc[eo]r|grow|cultivat|compan|supplier|manufact|farm", ""),
    "category": ("categ|^cat|type|kind|class|group|section|depart|form", ""),
    "price": ("price|cost|msrp|amount|usd|retail|prix|precio|preis", r"^(?:[$€£] ?\d[\d.,]*|\d[\d.,]* ?[$€£])$"),
    "size": ("size|weight|wt|net|volume", r"(?i)^[\d./]+ ?(?:g|oz|ml)$"),
    "thc": ("thc|potency|strength", r"^[\d.,]+ ?%$"),
    "cbd": ("cbd", ""),
    "description": ("desc|body|about|text|detail|summary", r"(?s)^(?:\S+\s+){12}"),
    "dispensary_name": ("store|shop|dispens|retailer|location|site|seller|branch|outlet", ""),
    "fetched_at": ("date|time|scraped|crawled|_at$", ""),
}


_NEVER = {
    "size": "variant|ship|unit",
    "price": r"(?:per|/)[ _]?(?:g|oz|ounce|mg|ml)",
    "thc": "discount|off|tax|margin|terp|cb[gn]",
    "fetched_at": "sale|creat|expir|harvest|packag",
}


def likely_headers(fields: list[Field], sample: Sample, explained: Container[int]) -> dict[str, list[str]]:
    """For each main column that was not found, the headers or positions that might be it."""
    found, likely = {field.column for field in fields}, {}
    unused = [(n, f.header) for n, f in enumerate(fields) if not f.column and n not in explained and sample.filled(n)]
    for column, (in_header, in_cell) in _MAIN.items():
        if column in found:
            continue
        scores = {}
        for position, header in unused:
            others = {meaning.column for meaning in meanings(header)} - {column}
            by_header = bool(re.search(in_header, header, re.I)) and not re.search(
                r"(?i)\bid$|_id$|url|metafields", header
            )
            by_header = by_header and sample.share(position, bool if column == "size" else LOOKS[column]) > 0.5
            by_cells = bool(in_cell) and sample.share(position, re.compile(in_cell).match) > 0.5
            if (by_header or by_cells) and not others and not re.search(_NEVER.get(column, "(?!)"), header, re.I):
                scores[header or str(position + 1)] = by_header + by_cells
        likely[column] = sorted(scores, key=lambda header: -scores[header])[:MOST_SUGGESTIONS]
    return likely


def option(column: str, header: str) -> str:
    return f"--column {column}={shlex.quote(header)}"


def how_read(
    tables: list[Conversion], likely: dict[Conversion, dict[str, list[str]]], stated: frozenset[str]
) -> list[str]:
    """Tables with the same columns are shown as one."""
    alike = defaultdict(list)
    for table in tables:
        alike[frozenset(table.staged.types), frozenset(table.given)].append(table)
    lines = [line for group in list(alike.values())[:MOST_TABLES] for line in _lines(group, likely[group[0]], stated)]
    if len(alike) > MOST_TABLES:
        lines.append(
            f"manifest.json says how the headers of {len(alike) - MOST_TABLES:,} more kinds of table were read."
        )
    return lines


def _lines(tables: list[Conversion], likely: dict[str, list[str]], stated: frozenset[str]) -> list[str]:
    first, rows = tables[0], sum(table.staged.rows for table in tables)
    others = [f.column for f in first.staged.types if f.column and f.header != f.column]
    cells = [("our column", "your header", "filled")]
    absent = []
    for column in dict.fromkeys([*_MAIN, *others, *first.given]):
        if field := first.staged.field(column):
            share = sum(table.share_filled(field) * table.staged.rows for table in tables) / rows
            header = field.header or (field.carried_as or "(by position)")
            shown = f"({column.replace('_', ' ')})" if column in HELPERS else column
            cells.append((shown, header[:50] + (f", in {field.unit}" if field.unit else ""), _percent(share)))
        elif column in first.given:
            cells.append((column, first.given[column][1], "100%"))
        elif column not in stated:
            absent.append(column)
    widths = [max(len(row[n]) for row in cells) for n in range(2)]
    more = f" and {len(tables) - 1:,} more like it" if len(tables) > 1 else ""
    lines = [f"{first.name}{more} ({first.staged.grid.kind}, {rows:,} row{'s' * (rows != 1)}):"]
    lines += [f"  {ours:{widths[0]}}  {theirs:{widths[1]}}  {share:>6}" for ours, theirs, share in cells]
    for column in (column for column in absent if likely.get(column)):
        lines.append(f"  {column:{widths[0]}}  not found; try {' or '.join(option(column, h) for h in likely[column])}")
    if unlikely := [column for column in absent if not likely.get(column)]:
        lines.append(f"  Not found: {', '.join(unlikely)}. Name one with --column {unlikely[0]}=HEADER.")
    return ["".join(each if each.isprintable() else " " for each in line) for line in lines]


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    return f"{share:.0%}" if share in (0, 1) else f"{min(max(share, 0.01), 0.99):.0%}"
