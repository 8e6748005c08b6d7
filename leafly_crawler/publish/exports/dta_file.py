"""A Stata 14+ data file, with variable labels and long texts whole."""

import re
import textwrap
import warnings
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.publish.exports.flat import FlatTable, type_name
from leafly_crawler.schema.arrays import distinct
from leafly_crawler.schema.columns import NUMBER, TEXT, Column

NAME_CHARACTERS = 32
LABEL_CHARACTERS = 80
FIXED_TEXT_BYTES = 100  # longer texts are strL, which Stata stores once but cannot merge on
EXACT_INTEGERS = 2**53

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
    batches = list(flat.batches())
    columns = dict(zip(stata_names(flat.table.names), flat.table.columns, strict=True))
    values = {
        name: _storable(pa.chunked_array([arrays[n] for arrays in batches], _flat_type(column)))
        for n, (name, column) in enumerate(columns.items())
    }
    long_texts = [
        name for name in values if values[name].type == TEXT and not name.endswith("_id") and _is_long(values[name])
    ]
    times: dict[Any, Any] = {name: "tc" for name in values if pa.types.is_timestamp(values[name].type)}
    times |= {name: "td" for name, column in columns.items() if type_name(column.type) == "date"}
    # pandas goes through long texts row by row, several times slower if it infers a type for each row.
    with (
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        pd.option_context("future.infer_string", False),
    ):
        pd.DataFrame({name: _series(column) for name, column in values.items()}).to_stata(
            path,
            version=118,
            write_index=False,
            data_label=textwrap.shorten(flat.table.meaning, LABEL_CHARACTERS, placeholder="..."),
            variable_labels={name: _label(column) for name, column in columns.items()},
            convert_dates=times,
            convert_strl=long_texts,
        )
    return []


def _label(column: Column) -> str:
    unit = f" ({column.unit})" if column.unit else ""
    return textwrap.shorten(column.meaning.removesuffix("."), LABEL_CHARACTERS - len(unit), placeholder="...") + unit


def _flat_type(column: Column) -> pa.DataType:
    return TEXT if type_name(column.type) == "string" else column.type


def _storable(values: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text, times or doubles: the types in which pandas passes a missing value on to Stata."""
    kind = type_name(values.type)
    if kind in ("date", "datetime"):
        return values.cast(pa.timestamp("ms"), safe=False)
    if kind == "string" or (kind == "integer" and (pc.max(pc.abs(values)).as_py() or 0) >= EXACT_INTEGERS):
        return pc.replace_substring(values.cast(TEXT).fill_null(""), "\0", " ")
    return values.cast(NUMBER)


def _is_long(texts: pa.ChunkedArray) -> bool:
    return (pc.max(pc.binary_length(texts)).as_py() or 0) > FIXED_TEXT_BYTES


def _series(values: pa.ChunkedArray) -> "pd.Series[Any]":
    if values.type != TEXT:
        return pd.Series(values.to_numpy())
    texts, positions = distinct(values)  # one Python string for each text, however often it comes
    return pd.Series(texts.to_numpy(zero_copy_only=False)[positions], dtype=object)
