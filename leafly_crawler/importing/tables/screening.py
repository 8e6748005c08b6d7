"""Rows that are no products: totals, headings, notes, repeated headers."""

import re
from collections.abc import Iterator
from functools import reduce
from statistics import median

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import Field
from leafly_crawler.importing.tables.headers import USUAL
from leafly_crawler.importing.tables.sections import HEADED, Sections
from leafly_crawler.importing.tables.vocabulary import is_category, is_strain_type
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.storage.delimited import header_key

MAX_CELL_CHARACTERS = 100_000

Cells = dict[Field, pa.Array]

_SUMS = r"(?:grand |sub[ -]?)?totals?|averages?|avg|mean|median|sum|count|min(?:imum)?|max(?:imum)?"
_SUM = re.compile(rf"\b(?:{_SUMS})\b", re.I)
_OF_A_SUM = re.compile(
    r"\(.*\)|\b(?:for|of|all|overall|items?|products?|rows?|prices?|value|menu|page|\d+|"
    r"sales|inventory|stock|costs?|amount|revenue|units|quantity|listings|skus)\b|[\W_]",
    re.I,
)
_MAY_BE_A_SUM = rf"(?i)^\W*(?:{_SUMS})\b|total\W*(?:\(.*\))?$|^\d+ (?:items|products|rows|listings)$"
_WORDING = ("name", "description", "brand", "category")


def faults(cells: Cells) -> Iterator[tuple[str, list[int]]]:
    """Reasons, each with the rows that it holds for."""
    texts = {field: values for field, values in cells.items() if values.type == TEXT}
    for field, values in texts.items():
        if (pc.max(pc.binary_length(values)).as_py() or 0) > MAX_CELL_CHARACTERS:
            reason = f"the {field.header} cell is over {MAX_CELL_CHARACTERS:,} characters"
            yield reason, rows_where(pc.greater(pc.utf8_length(values), MAX_CELL_CHARACTERS))
    if names := [values for field, values in texts.items() if field.column == "name"]:
        headers = {header_key(field.header) for field in cells}
        suspects = pc.is_in(names[0], pa.array([field.header for field in cells], TEXT))
        yield "the row repeats the header", [row for row in rows_where(suspects) if _is_header(texts, row, headers)]
    if len(cells) > 1:
        for label in dict.fromkeys([*list(texts)[:1], *(field for field in texts if field.column == "name")]):
            suspects = pc.match_substring_regex(texts[label], _MAY_BE_A_SUM)
            yield "the row is a total", [row for row in rows_where(suspects) if _is_total(texts, label, row)]


def rows_where(mask: pa.Array) -> list[int]:
    return list(pc.indices_nonzero(mask).to_pylist()) if mask.true_count else []


def _is_header(texts: Cells, row: int, headers: set[str]) -> bool:
    keys = [header_key(cell) for values in texts.values() if (cell := values[row].as_py())]
    known = sum(key in headers or key in USUAL for key in keys)
    return known > 2 or known == len(keys)


def _is_total(texts: Cells, label: Field, row: int) -> bool:
    """ "Flower Total" is one, and "Total Eclipse" a product."""
    text = texts[label][row].as_py()
    rest = " ".join(_OF_A_SUM.sub(" ", _SUM.sub("", text[:200])).split())
    others = {f.column: v[row].as_py() for f, v in texts.items() if f != label and f.column in _WORDING}
    if not rest and label.column == "name" and "total" in text.lower():
        return not others.get("description")
    described = [value for column, value in others.items() if value and not value[0].isdigit() and column != "category"]
    if described or (others.get("category") and re.match("(?i)m(?:in|ax)", text)):
        return False
    is_of_a_group = re.match(r"(?i)sub[ -]?total|totals?(?: for| of|\s?[:-])|.*\btotals?\W*(?:\(.*\))?$", text)
    return not rest or is_category(rest) or is_strain_type(rest) or bool(is_of_a_group and not others.get("category"))


def headings(cells: Cells, sections: Sections, *, is_end: bool) -> tuple[dict[int, str], dict[str, pa.Array]]:
    """The rows of one cell that are no products, with the reason; and what the headings say of every row."""
    counts = reduce(pc.add, (values.is_valid().cast(pa.int16()) for values in cells.values()))
    reasons: dict[int, str] = {}
    starts, states = [0], [dict(sections.values)]
    if len(cells) > 1 and (lone := rows_where(pc.equal(counts, 1))):
        full = rows_where(pc.greater(counts, 1))
        is_dense = bool(full) and median(counts.take(full).to_pylist()) > 2
        names = next((v.take(full[:200]).drop_null() for f, v in cells.items() if f.column == "name" and full), None)
        shouts = names is None or 2 * pc.utf8_is_upper(names).true_count > len(names)
        for row in lone:
            field, text = next((f, str(v[row].as_py())) for f, v in cells.items() if v[row].is_valid)
            is_loud = (text.isupper() and not shouts and not re.search(r"\d", text)) or text.endswith(":")
            is_last = is_end and is_dense and row > full[-1]
            if reason := sections.take(text, field.column, stands_out=is_dense and is_loud, is_last=is_last):
                reasons[row] = reason
                starts.append(row)
                states.append(dict(sections.values))
    lengths = [end - start for start, end in zip(starts, [*starts[1:], len(counts)], strict=True)]
    said = [column for column in HEADED if any(state[column] for state in states)]
    return reasons, {
        column: pa.concat_arrays(
            [pa.repeat(pa.scalar(s[column], TEXT), n) for s, n in zip(states, lengths, strict=True)]
        )
        for column in said
    }
