"""Arrow's group-by, with named results, and the few operations on columns that the statistics share."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import Codes, distinct, filtered, whole, with_columns
from mapreduce_jobs.stats.intervals import Floats

Mask = NDArray[np.bool_]
Aggregate = tuple[str | list[str], str]  # a column, and the name of one of Arrow's aggregate functions

ROWS: Aggregate = ([], "count_all")


def aggregated(rows: pa.Table, by: Sequence[str], /, **results: Aggregate) -> pa.Table:
    """One row for each group, in no set order. Null is a group like any other, and a list keeps the rows' order."""
    found = rows.group_by(list(by), use_threads=False).aggregate(list(results.values()))
    return found.rename_columns([*by, *results])


def summed(rows: pa.Table, by: Sequence[str], counts: Sequence[str]) -> pa.Table:
    return aggregated(rows, by, **{name: (name, "sum") for name in counts})


def numbered(rows: pa.Table, by: Sequence[str]) -> tuple[pa.Table, Codes]:
    """The groups, and each row's place among them."""
    places = rows.select(by).append_column("place", pa.array(np.arange(len(rows))))
    groups = aggregated(places, by, members=("place", "list"))
    group_of_row = np.empty(len(rows), np.int64)
    group_of_row[pc.list_flatten(groups["members"])] = pc.list_parent_indices(groups["members"])
    return groups.select(by), group_of_row


def looked_up(rows: pa.Table, others: pa.Table, by: Sequence[str]) -> pa.Table:
    """For each row, the one of `others` that agrees in `by`, or nulls. Unlike a join, it keeps order and null keys."""
    groups, group_of_row = numbered(pa.concat_tables([others.select(by), rows.select(by)]).unify_dictionaries(), by)
    places = np.full(len(groups), -1)
    places[group_of_row[: len(others)]] = np.arange(len(others))
    found = places[group_of_row[len(others) :]]
    return others.drop_columns(by).take(pa.array(found, mask=found < 0))


def commonest(rows: pa.Table, by: Sequence[str], name: str) -> pa.Table:
    """Each group's most frequent text, nulls aside; the first in sort order on a tie."""
    texts = aggregated(rows, [*by, name], n=(name, "count"))
    groups, group_of_text = numbered(texts, by)
    n, most = texts["n"].to_numpy(), np.zeros(len(groups), np.int64)
    np.maximum.at(most, group_of_text, n)
    return aggregated(texts.filter(n == most[group_of_text]), by, **{name: (name, "min")})


def ordered_sums(group: Codes, terms: Floats, groups: int) -> Floats:
    """Each group's sum, from its least term up, so that the order of the rows changes no bit."""
    order = np.argsort(terms)
    return np.bincount(group[order], terms[order], groups).astype(np.float64)


def coded(column: pa.ChunkedArray | pa.Array) -> pa.DictionaryArray:
    """A column of few distinct texts as codes, which are quicker to send and to group by."""
    return pc.dictionary_encode(whole(column) if isinstance(column, pa.ChunkedArray) else column)


def beside(rows: pa.Table, more: pa.Table) -> pa.Table:
    return with_columns(rows, dict(zip(more.column_names, more.columns, strict=True)))


def labelled(rows: pa.Table, **labels: str) -> pa.Table:
    """The rows with constant columns, in place of any with those names."""
    first = pa.array(np.zeros(len(rows), np.int32))
    constants = {name: pa.DictionaryArray.from_arrays(first, [label], safe=False) for name, label in labels.items()}
    return with_columns(rows, constants)


def with_numbers(rows: pa.Table, **columns: NDArray[np.number]) -> pa.Table:
    """The rows with these columns, in which NaN becomes null."""
    return with_columns(rows, {name: pa.array(values, from_pandas=True) for name, values in columns.items()})


def floats(column: pa.ChunkedArray | pa.Array) -> Floats:
    """The column with NaN for null."""
    return np.asarray(column.cast("float64"), np.float64)


def ratio(part: Floats, total: Floats) -> Floats:
    """NaN where the total is 0."""
    return np.asarray(part / np.where(total > 0, total, np.nan))


def is_one_of(column: pa.ChunkedArray, values: Sequence[str]) -> Mask:
    codes = coded(column)
    return np.asarray(pc.is_in(codes.dictionary, pa.array(values, pa.string())).take(codes.indices).fill_null(False))


def of_forms(rows: pa.Table, forms: Sequence[str], columns: Sequence[str]) -> pa.Table:
    """These columns of the rows of these forms, or of all the rows if no form is named."""
    return filtered(rows.select(columns), is_one_of(rows["form"], forms)) if forms else rows.select(columns)


def flagged(products: pa.Table, pattern: str) -> pa.ChunkedArray:
    return has_term(products["flags"], pattern)


def has_term(lists: pa.ChunkedArray, pattern: str, but: Sequence[str] = ()) -> pa.ChunkedArray:
    """Whether each list has a term that matches the pattern in full, leaving aside the terms in `but`."""
    terms, positions = distinct(pc.list_flatten(lists))
    matching = pc.match_substring_regex(terms, f"^(?:{pattern})$").fill_null(False)
    wanted = pc.and_not(matching, pc.is_in(terms, pa.array(but, pa.string())))
    found = np.zeros(len(lists), np.bool_)
    found[np.asarray(pc.list_parent_indices(lists), np.int64)[np.asarray(wanted)[positions]]] = True
    return pa.chunked_array([found])
