"""Potency, prices and discounts, by form, size, city, store and brand."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.columns import Table
from mapreduce_jobs.steps.summaries.groups import Groups, floats, labelled, of_forms, share
from mapreduce_jobs.steps.summaries.observations import DOSED, INHALED
from mapreduce_jobs.steps.summaries.tables import BY_SIZE


class Measure(NamedTuple):
    name: str
    unit: str
    forms: tuple[str, ...] = ()  # all, if empty


POTENCIES = (
    Measure("thc_percent", "%", INHALED),
    Measure("thc_mg_package", "mg", DOSED),
    Measure("thc_mg_piece", "mg", DOSED),
)
PRICE_PER_GRAM = Measure("price_per_g", "USD/g", INHALED)
PRICES = (Measure("price", "USD"), PRICE_PER_GRAM, Measure("price_per_5mg_thc", "USD/5 mg", DOSED))
ON_SALE = Measure("on_sale", "share")
DISCOUNT = Measure("discount_percent", "% off")

TERMS_OF_SALE = ("tax_basis", "market")
MEASURED = (
    "form",
    "store",
    "product",
    *TERMS_OF_SALE,
    "shows_sales",
    *(m.name for m in (*POTENCIES, *PRICES, DISCOUNT)),
)


def describe(rows: pa.Table, table: Table) -> pa.Table:
    """Every measure, for the groups of one summary table."""
    by = table.key[: table.key.index("measure")]
    return pa.concat_tables(_describe(sample, measure, table) for measure, sample in _samples(rows, by))


def describe_sizes(rows: pa.Table) -> pa.Table:
    sized = rows.filter(rows["net_g"].is_valid())
    return _describe(of_forms(sized, PRICE_PER_GRAM.forms), PRICE_PER_GRAM, BY_SIZE)


def _samples(rows: pa.Table, by: tuple[str, ...]) -> Iterator[tuple[Measure, pa.Table]]:
    """Each measure with the rows that it counts."""

    def sample(measure: Measure, *others: str) -> pa.Table:
        slim = rows.select([*by, "store", measure.name, *others])
        return of_forms(slim, measure.forms) if measure.forms else slim

    for measure in POTENCIES:  # one value a product, however many sizes it is sold in
        products = Groups(sample(measure, "product"), [*by, "store", "product"])
        potency = products.quantile(floats(products.rows[measure.name]), 0.5)
        yield measure, labelled(products.table(**{measure.name: potency}), tax_basis="all", market="all")
    for measure in PRICES:
        yield measure, sample(measure, *TERMS_OF_SALE)

    offers = sample(DISCOUNT, *TERMS_OF_SALE)
    discounted = offers[DISCOUNT.name].is_valid()
    yield DISCOUNT, offers.filter(discounted)

    # Where no row of a group could have shown a sale, the share on sale is unknown, not zero.
    groups = Groups(offers, [*by, *TERMS_OF_SALE])
    knowable = groups.count(rows["shows_sales"].to_numpy())[groups.ids] > 0
    on_sale = pc.if_else(rows["price"].is_valid(), discounted.cast("float64"), None)
    yield ON_SALE, offers.append_column(ON_SALE.name, on_sale).filter(knowable)


def _describe(sample: pa.Table, measure: Measure, table: Table) -> pa.Table:
    groups = Groups(sample, [name for name in table.key if name != "measure"])
    values = floats(sample[measure.name])
    known = ~np.isnan(values)
    n, missing = groups.count(known), groups.count(~known)
    described = groups.table(
        n=n,
        n_missing=missing,
        share_missing=share(missing, n + missing),
        stores=groups.distinct("store", known),
        **groups.statistics(values),
    )
    return table.conform(labelled(described, measure=measure.name, unit=measure.unit))
