"""A Stata 14+ data file, with variable labels and long texts whole."""

import re
import textwrap
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.exports.dta_format import BYTE, DOUBLE, LARGEST, LONG, LONG_TEXT, Variable, write_dataset
from leafly_crawler.publish.exports.flat import FlatTable, type_name
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column

NAME_CHARACTERS = 32
LABEL_CHARACTERS = 80
FIXED_TEXT_BYTES = 100  # longer texts are strL, which Stata stores once but cannot merge on
FIXED_ID_BYTES = 2045
EXACT_INTEGERS = 2**53
DAYS_FROM_1960_TO_1970 = 3653

_RESERVED = re.compile(
    r"\d.*|_(all|b|coef|cons|n|N|pi|pred|rc|se|skip)?|byte|double|float|i[fn]|int|long|str(L|\d+)|using|with"
)


def stata_names(names: list[str]) -> list[str]:
    """Distinct names that Stata allows."""
    chosen: dict[str, None] = {}
    for name in names:
        stem = re.sub(r"\W+", "_", name, flags=re.ASCII)
        stem = f"v_{stem}" if _RESERVED.fullmatch(stem) else stem
        suffixes = (f"_{n}" * (n > 1) for n in count(1))
        candidates = (stem[: NAME_CHARACTERS - len(suffix)] + suffix for suffix in suffixes)
        chosen[next(candidate for candidate in candidates if candidate not in chosen)] = None
    return list(chosen)


def write_dta(flat: FlatTable, path: Path) -> list[str]:
    columns, sizes = flat.table.columns, [0.0] * len(flat.table.columns)
    for arrays in flat.batches():
        sizes = list(map(max, sizes, map(_size, arrays)))
    variables = list(map(_variable, stata_names(flat.table.names), columns, sizes))

    def batches() -> Iterator[list[pa.Array]]:
        return (list(map(_storable, arrays, variables)) for arrays in flat.batches())

    write_dataset(path, _shortened(flat.table.meaning, LABEL_CHARACTERS), variables, flat.rows, batches())
    too_large = [column.name for column, size in zip(columns, sizes, strict=True) if size > LARGEST[DOUBLE]]
    return [f"{path.name}: values of {name} that are too large for Stata are missing." for name in too_large]


def _size(values: pa.Array) -> float:
    """The longest text in bytes, or the largest number."""
    if values.type == TEXT:
        return float(pc.max(pc.binary_length(values)).as_py() or 0)
    if type_name(values.type) in ("integer", "number"):
        return float(pc.max(pc.abs(values.cast(NUMBER, safe=False))).as_py() or 0)
    return 0


def _variable(name: str, column: Column, size: float) -> Variable:
    match type_name(column.type):
        case "string":
            fits = size <= (FIXED_ID_BYTES if name.endswith("_id") else FIXED_TEXT_BYTES)
            storage, display = max(1, int(size)) if fits else LONG_TEXT, f"%-{min(max(9, int(size)), 40)}s"
        case "integer" if size >= EXACT_INTEGERS:
            storage, display = 20, "%20s"
        case "integer":
            storage, display = LONG if size <= LARGEST[LONG] else DOUBLE, "%16.0g"
        case kind:
            storage = BYTE if kind == "boolean" else DOUBLE
            display = {"boolean": "%8.0g", "date": "%td", "datetime": "%tc"}.get(kind, "%10.0g")
    unit = f" ({column.unit})" if column.unit else ""
    label = _shortened(column.meaning.removesuffix("."), LABEL_CHARACTERS - len(unit)) + unit
    return Variable(name, storage, display, label)


def _shortened(text: str, characters: int) -> str:
    return textwrap.shorten(text, characters, placeholder="...")


def _storable(values: pa.Array, variable: Variable) -> pa.Array:
    if variable.storage not in LARGEST:
        return pc.replace_substring(values.cast(TEXT).fill_null(""), "\0", " ")
    if variable.display == "%tc":
        milliseconds = values.cast(pa.timestamp("ms"), safe=False).cast(COUNT)
        return pc.add(milliseconds, DAYS_FROM_1960_TO_1970 * 86_400_000)
    if variable.display == "%td":
        return pc.add(values.cast(pa.date32()).cast(pa.int32()), DAYS_FROM_1960_TO_1970)
    numbers = values.cast(NUMBER)
    return pc.if_else(pc.less_equal(pc.abs(numbers), LARGEST[DOUBLE]), numbers, None)
