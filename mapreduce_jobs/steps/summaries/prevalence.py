"""How common flavors, health claims and youth-appeal terms are."""

from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.stats.groups import Groups, Integers, Mask, is_given, is_one_of, labelled, share
from mapreduce_jobs.steps.summaries.tables import PREVALENCE


def prevalence(rows: pa.Table, forms_by_kind: Mapping[str, tuple[str, ...]]) -> pa.Table:
    applies = {kind: is_one_of(rows["form"], forms) for kind, forms in forms_by_kind.items()}
    pooled = labelled(rows.drop_columns("form"), form="all")
    return pa.concat_tables(table for sample in (rows, pooled) for table in _shares(sample, applies))


def _shares(rows: pa.Table, applies: dict[str, Mask]) -> Iterator[pa.Table]:
    forms, products, texts = (Groups(rows, ["form", *by]) for by in ([], ["product"], ["description"]))
    product_form, text_form = forms.ids[products.member], forms.ids[texts.member]
    is_text = is_given(rows["description"])[texts.member]

    def tally(listings: Mask, uses: Integers) -> dict[str, Integers]:
        # A shared text has a term only if all its listings do: otherwise the term came from some of their names.
        in_every_use = is_text & (uses > 0) & (texts.count(listings) == uses)
        return {
            "listings": forms.count(listings),
            "products": np.bincount(product_form[products.count(listings) > 0], minlength=forms.size),
            "descriptions": np.bincount(text_form[in_every_use], minlength=forms.size),
        }

    for kind, counted in applies.items():
        uses = texts.count(counted)
        totals = tally(counted, uses)
        for term, has_term in _terms(rows[kind]):
            found = tally(counted & has_term, uses)
            counts = forms.table(
                **totals,
                **{f"{unit}_with": found[unit] for unit in totals},
                **{f"share_of_{unit}": share(found[unit], totals[unit]) for unit in totals},
            )
            yield PREVALENCE.conform(labelled(counts, kind=kind, term=term)).filter(totals["listings"] > 0)


def _terms(lists: pa.ChunkedArray) -> Iterator[tuple[str, Mask]]:
    """Each term that occurs, and the rows that have it."""
    yield "any", pc.list_value_length(lists).fill_null(0).to_numpy() > 0
    terms = pc.dictionary_encode(pc.list_flatten(lists).combine_chunks())
    owners, codes = pc.list_parent_indices(lists).to_numpy(), terms.indices.to_numpy()
    for code, term in enumerate(terms.dictionary.to_pylist()):
        has_term = np.zeros(len(lists), dtype=np.bool_)
        has_term[owners[codes == code]] = True
        yield term, has_term
