"""How common flavors, health claims and youth-appeal terms are.

No task sees all the rows. Listings, products and stores are counted among the rows of some stores, and descriptions
among the rows of some texts. `added_up` makes the table from such counts.
"""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import with_columns
from mapreduce_jobs.stats.groups import Groups, Integers, encoded, is_given, is_one_of, labelled, share
from mapreduce_jobs.steps.summaries.tables import PREVALENCE

Kinds = Mapping[str, tuple[str, ...]]  # the forms in which each is counted

_UNITS = [name.removesuffix("_with") for name in PREVALENCE.names if name.endswith("_with")]
_EVERY_ROW = ""  # as a term, it gives the totals


def counts_in_stores(rows: pa.Table, kinds: Kinds) -> pa.Table:
    def count(pairs: pa.Table, cells: Groups) -> dict[str, Integers]:
        described = np.asarray(pairs["is_described"])
        counts = {"listings": cells.count(), "described_listings": cells.count(described)}
        for unit in "product", "store":
            within = Groups(pa.table({"cell": cells.ids, unit: pairs[unit]}), ["cell", unit])
            is_real = is_given(pairs[unit])[within.member]
            for prefix, is_counted in ("", is_real), ("described_", is_real & (within.count(described) > 0)):
                counts[f"{prefix}{unit}s"] = np.bincount(cells.ids[within.member[is_counted]], minlength=cells.size)
        return counts

    return pa.concat_tables(_counts(rows, kinds, count))


def counts_in_texts(rows: pa.Table, kinds: Kinds) -> pa.Table:
    """A shared text has a term only if all its listings do: otherwise the term came from some of their names."""

    def count(pairs: pa.Table, cells: Groups) -> dict[str, Integers]:
        texts, having = Groups(pairs, ["form", "description"]), Groups(pairs, ["form", "description", "term"])
        uses = texts.count(is_one_of(pairs["term"], [_EVERY_ROW]))
        in_every_use = having.member[having.count() == uses[texts.ids[having.member]]]
        return {"descriptions": np.bincount(cells.ids[in_every_use], minlength=cells.size)}

    return pa.concat_tables(_counts(rows, kinds, count))


def added_up(counts: pa.Table) -> pa.Table:
    """The table, from the counts of all stores and texts. Each form has a row for every term of its kind."""
    cells = Groups(counts, ["sector", "kind", "form", "term"])
    keys = list(zip(*cells.table().to_pydict().values(), strict=True))
    sums = {unit: np.bincount(cells.ids, counts[f"{unit}_with"], cells.size + 1).astype(np.int64) for unit in _UNITS}
    place = {key: at for at, key in enumerate(keys)}  # the sums have one place more, for a cell with no rows
    terms = {(sector, kind, term) for sector, kind, _, term in keys if term != _EVERY_ROW}
    forms = [key[:3] for at, key in enumerate(keys) if key[3] == _EVERY_ROW and sums["listings"][at]]
    grid = [(*form, term[2]) for form in forms for term in terms if term[:2] == form[:2]]
    columns = {name: pa.array([key[at] for key in grid], pa.string()) for at, name in enumerate(cells.by)}
    having, among = [place.get(key, cells.size) for key in grid], [place[*key[:3], _EVERY_ROW] for key in grid]
    for unit, total in sums.items():
        shares = pa.array(share(total[having], total[among]), from_pandas=True)
        columns |= {unit: total[among], f"{unit}_with": total[having], f"share_of_{unit}": shares}
    return PREVALENCE.conform(pa.table(columns))


def _counts(
    rows: pa.Table, kinds: Kinds, count: Callable[[pa.Table, Groups], dict[str, Integers]]
) -> Iterator[pa.Table]:
    """`count` is given a row for each listing and each of its terms, and their groups by form and term."""
    for kind, forms in kinds.items():
        owners, terms = _terms(rows[kind])
        is_counted = is_one_of(rows["form"], forms)[owners]
        pairs = rows.drop_columns(list(kinds)).take(owners[is_counted]).append_column("term", terms.filter(is_counted))
        for sample in pairs, labelled(pairs.drop_columns("form"), form="all"):
            cells = Groups(sample, ["form", "term"])
            yield _as_rows(cells.table(), kind, count(sample, cells))
        yield _as_rows(labelled(pa.table({"term": terms.dictionary}), form="all"), kind, {})  # even if none is counted


def _as_rows(cells: pa.Table, kind: str, counts: dict[str, Integers]) -> pa.Table:
    columns = {f"{unit}_with": pa.array(counts.get(unit, np.zeros(len(cells), np.int64))) for unit in _UNITS}
    return PREVALENCE.conform(labelled(with_columns(cells, columns), kind=kind), fill=False)


def _terms(column: pa.ChunkedArray) -> tuple[Integers, pa.DictionaryArray]:
    """Pairs of a row's number and a term that it has. A yes-or-no column has only `any`, and null is neither."""
    is_list = column.type != pa.bool_()
    has_any = pc.list_value_length(column).fill_null(0) if is_list else column.fill_null(False)
    owners = [np.arange(len(column)) if is_list else np.flatnonzero(column.is_valid()), np.flatnonzero(has_any)]
    codes, names = [np.full(len(some), code) for code, some in enumerate(owners)], [_EVERY_ROW, "any"]
    if is_list:
        listed = pa.table({"row": pc.list_parent_indices(column), "term": pc.list_flatten(column)})
        listed = Groups(listed, ["row", "term"]).table()  # a term that a row repeats counts once
        terms = encoded(listed["term"])
        owners.append(np.asarray(listed["row"]))
        codes.append(np.asarray(terms.indices) + len(names))
        names += terms.dictionary.to_pylist()
    return np.concatenate(owners), pa.DictionaryArray.from_arrays(np.concatenate(codes), names)
