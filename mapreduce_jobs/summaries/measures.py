"""Strengths, prices and discounts, by form and by state, city, store or brand."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema import sharing
from leafly_crawler.schema.arrays import filtered, with_columns
from leafly_crawler.schema.columns import TEXT, Column, Table
from mapreduce_jobs.sectors.common.measures import Measure, Measures, Sample, Summary
from mapreduce_jobs.sectors.known import SECTORS
from mapreduce_jobs.stats.groups import aggregated, beside, labelled, looked_up, numbered, of_forms
from mapreduce_jobs.stats.medians import describe, medians
from mapreduce_jobs.stats.shares import shares
from mapreduce_jobs.stats.tables import ALL, BRAND, FORM, STATE, STORE_ID, TERMS, interval_of, measures_table
from mapreduce_jobs.steps.survey import has_several_states

PRICE = Measure("price", "currency")
ON_SALE = Measure("on_sale", "share")
DISCOUNT = Measure("discount_percent", "% off")

_NAMES = [
    *(measure.name for sector in SECTORS for measure in sector.measures.strengths),
    PRICE.name,
    *(measure.name for sector in SECTORS for measure in sector.measures.unit_prices),
    "on_sale (its mean is the share on sale)",
    DISCOUNT.name,
]
_CITY = Column("city", TEXT, "The store's city, in its commonest spelling.", shared=sharing.AS_IS)
_STORE_NAME = Column("dispensary_name", TEXT, "The store's name.", shared=sharing.STORE)


def measured_columns(measures: Measures) -> list[str]:
    """What `describe_measures` reads, besides its groups."""
    values = (*measures.strengths, PRICE, *measures.unit_prices, DISCOUNT)
    return ["form", "store", "product", *TERMS, "shows_sales", *(measure.name for measure in values)]


def table_by(name: str, meaning: str, *groups: Column) -> Table:
    """For what `describe_measures` gives."""
    return measures_table(name, meaning, (*groups, FORM), _NAMES, interval_of("mean", "the share on sale", "0 to 1"))


def describe_measures(rows: pa.Table, groups: Sequence[str], measures: Measures) -> pa.Table:
    """Every measure, for each form within any groups of observed listings."""
    described = []
    for terms, each_measure in ([], _strengths), (TERMS, _prices):
        keys, group = numbered(rows, [*groups, "form", *terms])  # once, for all these measures
        keys = keys if terms else labelled(keys, **dict.fromkeys(TERMS, ALL))
        for measure, found in each_measure(rows.append_column("group", pa.array(group)), measures):
            found = beside(keys.take(found["group"]), found.drop_columns("group"))
            described.append(labelled(found, measure=measure.name, unit=measure.unit))
    return pa.concat_tables(described, promote_options="default")


def strengths_of_products(rows: pa.Table, by: Sequence[str], measure: Measure) -> pa.Table:
    """One value a product, however many sizes it is sold in, or else each value that it offers. Null if it has none."""
    product = [*by, "store", "product"]
    rows = of_forms(rows, measure.forms, [*product, measure.name])
    return _each_choice(rows, product, measure.name) if measure.is_choice else medians(rows, product, measure.name)


def _strengths(rows: pa.Table, measures: Measures) -> Iterator[tuple[Measure, pa.Table]]:
    for measure in measures.strengths:
        yield measure, describe(strengths_of_products(rows, ["group"], measure), ["group"], measure.name)


def _prices(rows: pa.Table, measures: Measures) -> Iterator[tuple[Measure, pa.Table]]:
    for measure in PRICE, *measures.unit_prices:
        yield (
            measure,
            describe(of_forms(rows, measure.forms, ["group", "store", measure.name]), ["group"], measure.name),
        )

    offers = rows.select(["group", "store", PRICE.name, DISCOUNT.name])
    yield DISCOUNT, describe(offers.filter(offers[DISCOUNT.name].is_valid()), ["group"], DISCOUNT.name)

    # Where no row of a group could have shown a sale, its share on sale is unknown, and not zero.
    offers = offers.filter(pc.is_in(offers["group"], offers["group"].filter(rows["shows_sales"]).unique()))
    is_on_sale = pc.if_else(offers[PRICE.name].is_valid(), offers[DISCOUNT.name].is_valid(), None)
    offers = offers.append_column(ON_SALE.name, is_on_sale)
    found = describe(offers, ["group"], ON_SALE.name)
    share = looked_up(found, shares(offers, ["group"], ON_SALE.name), ["group"])
    yield ON_SALE, with_columns(found, {"mean_low": share["share_low"], "mean_high": share["share_high"]})


def _each_choice(rows: pa.Table, product: list[str], name: str) -> pa.Table:
    """The same whether a product's options are rows or a list."""
    products, owner = numbered(rows, product)
    values = rows[name]
    if pa.types.is_list(values.type):
        values, owner = pc.list_flatten(values), owner[pc.list_parent_indices(values)]
    stated = aggregated(pa.table({"owner": owner, name: values.cast("float64")}).drop_null(), ["owner", name])
    silent = np.flatnonzero(np.bincount(stated["owner"], minlength=len(products)) == 0)
    choices = pa.concat_tables([stated, pa.table({"owner": silent})], promote_options="default")
    return products.take(choices["owner"]).append_column(name, choices[name])


def _by(*groups: str, needed: str = "form") -> Callable[[Sample], pa.Table]:
    """A row with no value in `needed` is left out."""

    def compute(sample: Sample) -> pa.Table:
        return describe_measures(filtered(sample.rows, sample.rows[needed].is_valid()), groups, sample.measures)

    return compute


def _without_state(sample: Sample) -> pa.Table:
    rows = filtered(sample.rows, sample.rows["state"].is_null()) if has_several_states(sample.attached) else None
    return describe_measures(rows, [], sample.measures) if rows else WITHOUT_STATE.table.arrow.empty_table()


BY_FORM = Summary(
    table_by("summary_by_form", "Potency, prices and discounts: one row a form and measure."),
    {"form": _by()},
    catalogue_name="catalogue_by_form",
)
BY_STATE = Summary(
    table_by("summary_by_state", "As summary_by_form, for each state.", STATE), {"form": _by("state", needed="state")}
)
WITHOUT_STATE = Summary(
    table_by("summary_without_state", "As summary_by_form, for listings with no state in a run where others have one."),
    {"form": _without_state},
)
BY_CITY = Summary(
    table_by("summary_by_city", "As summary_by_form, for each city.", STATE, _CITY),
    {"place": _by("state", "city", needed="city")},
)
BY_STORE = Summary(
    table_by("summary_by_store", "As summary_by_form, for each store.", STORE_ID, _STORE_NAME, STATE, _CITY),
    {"place": _by("dispensary_id", "dispensary_name", "state", "city", needed="dispensary_id")},
)
BY_BRAND = Summary(
    table_by("summary_by_brand", "As summary_by_form, for each brand.", BRAND),
    {"brand": _by("brand")},
    catalogue_name="catalogue_by_brand",
)
