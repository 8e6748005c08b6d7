"""How common each class of a kind is, such as each flavor.

No task sees all the rows. Listings and products are counted at each store, and descriptions among the rows of some
texts. The table is finished from those counts.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema import sharing
from leafly_crawler.schema.arrays import filtered, with_columns
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column
from mapreduce_jobs.sectors.common.measures import Sample, Summary
from mapreduce_jobs.sectors.known import SECTORS
from mapreduce_jobs.stats.groups import (
    ROWS,
    aggregated,
    coded,
    floats,
    is_one_of,
    labelled,
    looked_up,
    numbered,
    ratio,
    summed,
    with_numbers,
)
from mapreduce_jobs.stats.shares import class_shares
from mapreduce_jobs.stats.tables import ALL, BRAND, FORM_OR_ALL, STORE_ID, interval_of, one_of, summary_table

ANY = "any"
_EVERY_ROW = ""  # as a term, it gives the totals
_UNITS = {
    "described_listings": ("Listings of this form that have a description.", "in the name or the text"),
    "described_products": (
        "Products of this form that have a description. Quote this share first.",
        "in the name or the text",
    ),
    "described_stores": ("Stores that list this form with a description.", "in such a listing"),
    "listings": ("Listings of this form, with a description or without.", "in the name or the text"),
    "products": ("Products of this form, counted at each store.", "in any of their listings"),
    "stores": ("Stores that list this form.", "in any listing of this form"),
    "descriptions": ("Distinct descriptions of this form.", "in every listing that uses them"),
}
_PRODUCTS = ("described_products", "products")  # the units whose shares have intervals


def has_any(kind: str) -> str:
    """The name of the observed column that says whether a listing has any class of a kind. Null is not counted."""
    return f"has_any_{kind}"


def _with_terms(rows: pa.Table, kind: str, columns: list[str]) -> pa.Table:
    """A row for each counted listing and each of its terms, `any` and the term of every row among them."""
    answers = rows[has_any(kind)]
    owners = [np.flatnonzero(answers.is_valid()), np.flatnonzero(answers.fill_null(False))]
    codes, names = [np.full(len(own), code, np.int32) for code, own in enumerate(owners)], [_EVERY_ROW, ANY]
    if pa.types.is_list(rows[kind].type):
        terms = coded(pc.list_flatten(rows[kind]))
        listed = pa.table({"row": pc.list_parent_indices(rows[kind]), "term": terms.indices})
        listed = aggregated(listed.filter(answers.is_valid().take(listed["row"])), ["row", "term"])  # without repeats
        owners.append(listed["row"].to_numpy())
        codes.append(listed["term"].to_numpy() + len(names))
        names += terms.dictionary.to_pylist()
    term = pa.DictionaryArray.from_arrays(np.concatenate(codes), names)
    return rows.select(columns).take(np.concatenate(owners)).append_column("term", term)


def _counts(sample: Sample, columns: list[str], count: Callable[[pa.Table, list[str]], pa.Table]) -> pa.Table:
    """`count` is given the listings with their terms, and the columns of a form."""
    form = [*sample.within, "form"]
    tables = []
    for kind in sample.measures.prevalence:
        pairs = _with_terms(sample.rows, kind, [*form, *columns])
        tables += [labelled(count(own, form), kind=kind) for own in (pairs, labelled(pairs, form=ALL))]
    return pa.concat_tables(tables or [PREVALENCE.table.arrow.empty_table()])


def _counts_at_stores(sample: Sample) -> pa.Table:
    products, product_of_row = numbered(sample.rows, ["product"])

    def count(pairs: pa.Table, form: list[str]) -> pa.Table:
        cells, cell = numbered(pairs, [*form, "term", "store"])
        # Sorting a number for each cell and product finds the distinct ones sooner than a second group-by.
        in_cell = cell * len(products) + pairs["product"].to_numpy()
        counts = {}
        for prefix, listings in ("", in_cell), ("described_", in_cell[np.asarray(pairs["has_description"])]):
            listings = np.sort(listings)
            distinct = listings[np.diff(listings, prepend=-1) != 0]
            counts[f"{prefix}listings"] = np.bincount(listings // len(products), minlength=len(cells))
            counts[f"{prefix}products"] = np.bincount(distinct // len(products), minlength=len(cells))
        return with_numbers(cells, **counts)

    rows = with_numbers(sample.rows, product=product_of_row)
    counts = _counts(sample._replace(rows=rows), ["store", "product", "has_description"], count)
    return pa.concat_tables([counts, *_terms_that_occur(sample)], promote_options="default")


def _terms_that_occur(sample: Sample) -> Iterator[pa.Table]:
    """A class has its rows even if it occurs only in forms that are not counted."""
    for kind in sample.measures.prevalence:
        if pa.types.is_list((lists := sample.rows[kind]).type):
            owners = sample.rows.select(["form", *sample.within]).take(pc.list_parent_indices(lists))
            terms = aggregated(owners.append_column("term", coded(pc.list_flatten(lists))), [*sample.within, "term"])
            yield labelled(terms, kind=kind, form=ALL)


def _counts_in_texts(sample: Sample) -> pa.Table:
    """A shared text has a term only if all its listings do: otherwise the term came from some of their names."""

    def count(pairs: pa.Table, form: list[str]) -> pa.Table:
        text = [*form, "description"]
        having = aggregated(pairs, [*text, "term"], uses=ROWS)
        all_uses = looked_up(having, having.filter(is_one_of(having["term"], [_EVERY_ROW])), text)["uses"]
        return aggregated(having.filter(pc.equal(having["uses"], all_uses)), [*form, "term"], descriptions=ROWS)

    return _counts(sample, ["description"], count)


def _prevalence(counts: pa.Table, by: list[str]) -> pa.Table:
    """Each form has a row for every term of its kind."""
    kind, form = [*by, "kind"], [*by, "kind", "form"]
    cell = [*form, "term"]
    if "descriptions" not in counts.column_names:
        counts = counts.append_column("descriptions", pa.nulls(len(counts), COUNT))
    for prefix in "", "described_":
        is_listed = pc.and_(counts["store"].is_valid(), pc.greater(counts[f"{prefix}listings"], 0))
        counts = with_columns(counts, {f"{prefix}stores": is_listed})
    sums = summed(counts, cell, list(_UNITS))
    is_total = is_one_of(sums["term"], [_EVERY_ROW])
    totals = sums.filter(is_total)
    terms = pa.concat_tables([sums.filter(~is_total), labelled(totals, term=ANY)]).unify_dictionaries()
    grid = totals.drop_columns("term").join(aggregated(terms, [*kind, "term"]), kind, use_threads=False)

    having = looked_up(grid, sums, cell)
    for unit in _UNITS:
        among, own = grid[unit].fill_null(0), having[unit].fill_null(0)
        grid = with_columns(grid, {unit: among, f"{unit}_with": own})
        grid = with_numbers(grid, **{f"share_of_{unit}": ratio(floats(own), floats(among))})

    for unit in _PRODUCTS:
        at_stores = filtered(counts.select([*cell, "store", unit]), pc.greater(counts[unit], 0).fill_null(False))
        is_total = is_one_of(at_stores["term"], [_EVERY_ROW])
        found = class_shares(at_stores.filter(~is_total), at_stores.filter(is_total), form, ["term"], unit)
        found = looked_up(grid, found, cell)
        grid = with_columns(grid, {f"share_of_{unit}_{end}": found[f"share_{end}"] for end in ("low", "high")})
    return grid


def _any_class_by(owner: str) -> Callable[[Sample], pa.Table]:
    def compute(sample: Sample) -> pa.Table:
        rows, kinds = sample.rows, sample.measures.prevalence
        answers = {}
        for kind in kinds:
            answers[f"{kind} products"] = rows[has_any(kind)]
            answers[f"{kind} described_products"] = pc.if_else(rows["has_description"], rows[has_any(kind)], None)
        listings = filtered(with_columns(rows.select([owner, "product"]), answers), rows[owner].is_valid())
        products = aggregated(listings, [owner, "product"], **{name: (name, "any") for name in answers})
        counts = {f"{name} {how}": (name, how) for name in answers for how in ("count", "sum")}
        owners = aggregated(products, [owner], **counts)

        tables = []
        for kind in kinds:
            found = labelled(owners.select([owner]), kind=kind)
            for unit in _PRODUCTS:
                among, own = owners[f"{kind} {unit} count"], owners[f"{kind} {unit} sum"].fill_null(0)
                found = with_columns(found, {unit: among, f"{unit}_with": own})
                found = with_numbers(found, **{f"share_of_{unit}": ratio(floats(own), floats(among))})
            tables.append(found.filter(pc.greater(found["products"], 0)))
        return pa.concat_tables(tables or [PREVALENCE.table.arrow.empty_table()])

    return compute


def _share_columns(unit: str, meaning: str, having: str) -> tuple[Column, ...]:
    return (
        Column(unit, COUNT, meaning),
        Column(f"{unit}_with", COUNT, f"Those with {having}."),
        Column(f"share_of_{unit}", NUMBER, f"{unit}_with / {unit}.", "0 to 1"),
    )


_KINDS = one_of(kind for sector in SECTORS for kind in sector.measures.prevalence)
_KIND = Column("kind", TEXT, f"{_KINDS}: what is counted.", shared=sharing.AS_IS)
_TERM = Column(
    "term",
    TEXT,
    "The class; any for at least one class, or for yes where the kind has no classes.",
    shared=sharing.AS_IS,
)
_OF_AN_OWNER = (
    *_share_columns("described_products", "Its products that have a description, of all counted forms.", "any class"),
    *_share_columns("products", "Its products of all counted forms.", "any class"),
)

PREVALENCE = Summary(
    summary_table(
        "prevalence",
        "How common each flavor, health claim and youth-appeal class is, by form and for all forms.",
        (_KIND, FORM_OR_ALL, _TERM),
        tuple(
            column
            for unit, (meaning, where) in _UNITS.items()
            for column in _share_columns(unit, meaning, f"the term {where}")
        ),
        tuple(column for unit in _PRODUCTS for column in interval_of(f"share_of_{unit}", f"share_of_{unit}", "0 to 1")),
    ),
    {"store": _counts_at_stores, "text": _counts_in_texts},
    _prevalence,
    by_state_name="prevalence_by_state",
    catalogue_name="catalogue_prevalence",
)
PREVALENCE_BY_STORE = Summary(
    summary_table(
        "prevalence_by_store", "The share of each store's products with any class.", (STORE_ID, _KIND), _OF_AN_OWNER
    ),
    {"store": _any_class_by("dispensary_id")},
)
PREVALENCE_BY_BRAND = Summary(
    summary_table(
        "prevalence_by_brand", "The share of each brand's products with any class.", (BRAND, _KIND), _OF_AN_OWNER
    ),
    {"brand": _any_class_by("brand")},
    catalogue_name="catalogue_prevalence_by_brand",
)
