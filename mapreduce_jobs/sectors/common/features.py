"""Apply rules to a table.

Menus repeat themselves, so each distinct text is read once and each distinct reading is resolved once. Arrow then
spreads the values and their evidence over the rows.
"""

from collections.abc import Callable, Hashable, Mapping
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import Codes, distinct, with_columns
from leafly_crawler.schema.columns import TEXT, WORDS
from leafly_crawler.schema.evidence import EVIDENCE
from mapreduce_jobs.sectors.common.findings import Findings
from mapreduce_jobs.sectors.common.siblings import FORM_RULE, FORM_WORDS
from mapreduce_jobs.sectors.common.unit_prices import UnitPrice, has_flag, unit_prices

Reading = TypeVar("Reading", bound=Hashable)


def read_distinct(
    column: pa.ChunkedArray, nothing: Reading, read: Callable[[str], Reading]
) -> tuple[list[Reading], Codes]:
    """The distinct readings of a column, and each row's position in them. An empty cell reads as `nothing`."""
    texts, positions = distinct(column)
    codes = {nothing: 0}
    of_text = [codes.setdefault(read(text), len(codes)) if text else 0 for text in texts.to_pylist()]
    return list(codes), np.array(of_text, np.int64)[positions]


def has_blurb(listings: pa.Table) -> pa.ChunkedArray:
    """Whether each row's description is one that many of its store's products share."""
    return pc.fill_null(pc.equal(listings["description_origin"], "brand_blurb"), False)


def spread(
    listings: pa.Table,
    results: list[Findings],
    rows: Codes,
    types: Mapping[str, pa.DataType],
    prices: Mapping[str, UnitPrice],
    is_mispriced: Callable[[pa.Table], NDArray[np.bool_]] | None = None,
) -> tuple[pa.Table, pa.Table]:
    """The listings with a column for each of `types` and `prices`, and the evidence. Row i has results[rows[i]].

    `is_mispriced` marks the products whose price no menu could hold. They are flagged, and get no unit price.
    """
    values = pa.array([found.values for found in results], pa.struct(types))
    columns = {name: values.field(name).take(rows) for name in types} | _form_evidence(results, rows)
    flags = pa.array([sorted(found.flags) for found in results], WORDS).take(rows)
    products = with_columns(listings, columns | {"flags": _joined(listings["flags"].combine_chunks(), flags)})
    if is_mispriced:
        marks = is_mispriced(products) & ~has_flag(products, "placeholder_price", "implausible_price")
        products = with_flag(products, "implausible_price", marks)
    price_columns, price_evidence = unit_prices(products, prices)
    evidence = pa.concat_tables([_evidence(results, rows), *price_evidence])
    ids = pa.DictionaryArray.from_arrays(
        evidence["row"].combine_chunks().cast(pa.int32()), listings["listing_id"].combine_chunks()
    )
    return with_columns(products, price_columns), evidence.set_column(0, "listing_id", ids)


def with_flag(products: pa.Table, flag: str, marks: NDArray[np.bool_]) -> pa.Table:
    flags = pa.array([[], [flag]], WORDS).take(marks.astype(np.int8))
    return with_columns(products, {"flags": _joined(products["flags"].combine_chunks(), flags)})


def _form_evidence(results: list[Findings], rows: Codes) -> dict[str, pa.Array]:
    lines = [next((line for line in found.evidence if line.column == "form"), None) for found in results]
    return {
        FORM_RULE: pa.array([line and line.rule for line in lines], TEXT).take(rows),
        FORM_WORDS: pa.array([line and line.matched for line in lines], TEXT).take(rows),
    }


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    """Two list columns as one, row by row."""
    rows = np.concatenate([pc.list_parent_indices(lists).to_numpy() for lists in (first, second)])
    values = pa.concat_arrays([first.flatten(), second.flatten()]).take(np.argsort(rows, kind="stable"))
    offsets = np.concatenate([[0], np.bincount(rows, minlength=len(first)).cumsum()])
    return pa.ListArray.from_arrays(offsets, values, WORDS)


def _evidence(results: list[Findings], rows: Codes) -> pa.Table:
    lines = [line for found in results for line in found.evidence]
    lengths = np.array([len(found.evidence) for found in results], np.int64)
    of_row = lengths[rows]
    row = np.repeat(np.arange(len(rows)), of_row)
    first_of_result, first_of_row = lengths.cumsum() - lengths, of_row.cumsum() - of_row
    line = np.arange(len(row)) + np.repeat(first_of_result[rows] - first_of_row, of_row)
    columns = {
        name: pa.array([entry[at] for entry in lines], TEXT).dictionary_encode().take(line)
        for at, name in enumerate(EVIDENCE.names[1:])
    }
    return pa.table({"row": row} | columns)
