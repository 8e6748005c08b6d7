"""How common flavors, health claims and youth-appeal terms are."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.stats.groups import Groups, Integers, is_given, is_one_of, labelled, share
from mapreduce_jobs.steps.summaries.tables import PREVALENCE


def prevalence(rows: pa.Table, forms_by_kind: Mapping[str, tuple[str, ...]]) -> pa.Table:
    samples = _Units(rows), _Units(labelled(rows.drop_columns("form"), form="all"))
    tables = []
    for kind, forms in forms_by_kind.items():
        counted = is_one_of(rows["form"], forms)
        if rows[kind].type == pa.bool_():  # null is neither yes nor no
            counted = counted & rows[kind].is_valid().to_numpy()
        terms = {term: having[counted[having]] for term, having in _terms(rows[kind])}
        for units in samples:
            shares = pa.concat_tables(units.shares(np.flatnonzero(counted), terms))
            tables.append(PREVALENCE.conform(labelled(shares, kind=kind)))
    return pa.concat_tables(tables)


class _Units:
    """Counts, for each form, the listings, products, stores and descriptions that some rows belong to."""

    def __init__(self, rows: pa.Table) -> None:
        self.forms = Groups(rows, ["form"])
        self.products, self.stores, self.texts = (
            Groups(rows, ["form", by]) for by in ("product", "store", "description")
        )
        self.has_store, self.has_text = is_given(rows["store"]), is_given(rows["description"])

    def shares(self, counted: Integers, terms: Mapping[str, Integers]) -> Iterator[pa.Table]:
        """A table for each term. Rows are given by their numbers."""
        uses = self._uses(counted)
        totals = self._tally(counted, uses)
        for term, having in terms.items():
            found = self._tally(having, uses)
            counts = self.forms.table(
                **totals,
                **{f"{unit}_with": found[unit] for unit in totals},
                **{f"share_of_{unit}": share(found[unit], totals[unit]) for unit in totals},
            )
            yield labelled(counts, term=term).filter(totals["listings"] > 0)

    def _tally(self, rows: Integers, uses: Integers) -> dict[str, Integers]:
        described = rows[self.has_text[rows]]
        tally = {}
        for prefix, some in ("", rows), ("described_", described):
            tally[f"{prefix}listings"] = self._by_form(some)
            tally[f"{prefix}products"] = self._once_each(self.products, some)
            tally[f"{prefix}stores"] = self._once_each(self.stores, some[self.has_store[some]])
        # A shared text has a term only if all its listings do: otherwise the term came from some of their names.
        in_every_use = (uses > 0) & (self._uses(described) == uses)
        return tally | {"descriptions": self._by_form(self.texts.member[in_every_use])}

    def _uses(self, rows: Integers) -> Integers:
        return np.bincount(self.texts.ids[rows], minlength=self.texts.size)

    def _once_each(self, groups: Groups, rows: Integers) -> Integers:
        present = np.zeros(groups.size, np.bool_)
        present[groups.ids[rows]] = True
        return self._by_form(groups.member.take(np.flatnonzero(present)))

    def _by_form(self, rows: Integers) -> Integers:
        return np.bincount(self.forms.ids[rows], minlength=self.forms.size)


def _terms(column: pa.ChunkedArray) -> Iterator[tuple[str, Integers]]:
    """Each term that occurs, and the rows that have it. A yes-or-no column has only the term `any`."""
    if column.type == pa.bool_():
        yield "any", np.flatnonzero(column.fill_null(False))
        return
    yield "any", np.flatnonzero(pc.list_value_length(column).fill_null(0))
    terms = pc.dictionary_encode(pc.list_flatten(column).combine_chunks())
    owners, codes = pc.list_parent_indices(column).to_numpy(), terms.indices.to_numpy()
    for code, term in enumerate(terms.dictionary.to_pylist()):
        having = owners[codes == code]  # in order
        yield term, having[np.diff(having, prepend=-1) > 0]
