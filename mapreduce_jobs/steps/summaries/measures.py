"""Potency, prices and discounts, by form, city, store and brand."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.columns import Table
from mapreduce_jobs.sectors.common.measures import Measures
from mapreduce_jobs.stats.describing import Measure, describe_measure
from mapreduce_jobs.stats.groups import Groups, floats, labelled, of_forms
from mapreduce_jobs.stats.tables import groups_of

PRICE = Measure("price", "currency")
ON_SALE = Measure("on_sale", "share")
DISCOUNT = Measure("discount_percent", "% off")

TERMS_OF_SALE = ("tax_basis", "market", "currency", "country")


def measured_columns(measures: Measures) -> list[str]:
    """What `describe` reads, besides a table's groups."""
    values = (*measures.strengths, PRICE, *measures.unit_prices, DISCOUNT)
    return ["form", "store", "product", *TERMS_OF_SALE, "shows_sales", *(measure.name for measure in values)]


def describe(rows: pa.Table, table: Table, measures: Measures) -> pa.Table:
    """Every measure, for the groups of one summary table."""
    if not len(rows):
        return table.arrow.empty_table()
    key = groups_of(table)
    samples = _samples(rows, key[: key.index("measure")], measures)
    return pa.concat_tables(describe_measure(sample, measure, table) for measure, sample in samples)


def _samples(rows: pa.Table, by: tuple[str, ...], measures: Measures) -> Iterator[tuple[Measure, pa.Table]]:
    """Each measure with the rows that it counts."""

    def sample(measure: Measure, *others: str) -> pa.Table:
        slim = rows.select([*by, "store", measure.name, *others])
        return of_forms(slim, measure.forms) if measure.forms else slim

    for measure in measures.strengths:
        count_once = _each_choice if measure.is_choice else _median
        products = count_once(sample(measure, "product"), [*by, "store", "product"], measure.name)
        yield measure, labelled(products, **dict.fromkeys(TERMS_OF_SALE, "all"))
    for measure in (PRICE, *measures.unit_prices):
        yield measure, sample(measure, *TERMS_OF_SALE)

    offers = sample(DISCOUNT, *TERMS_OF_SALE)
    discounted = offers[DISCOUNT.name].is_valid()
    yield DISCOUNT, offers.filter(discounted)

    # Where no row of a group could have shown a sale, the share on sale is unknown, not zero.
    groups = Groups(offers, [*by, *TERMS_OF_SALE])
    knowable = groups.count(rows["shows_sales"].to_numpy())[groups.ids] > 0
    on_sale = pc.if_else(rows["price"].is_valid(), discounted.cast("float64"), None)
    yield ON_SALE, offers.append_column(ON_SALE.name, on_sale).filter(knowable)


def _median(rows: pa.Table, product: list[str], name: str) -> pa.Table:
    """One value a product, however many sizes it is sold in."""
    products = Groups(rows, product)
    return products.table(**{name: products.quantile(floats(rows[name]), 0.5)})


def _each_choice(rows: pa.Table, product: list[str], name: str) -> pa.Table:
    """Each value that a product offers, whether its options are rows or a list; one null if it states none."""
    products, values, owners = Groups(rows, product), rows[name], np.arange(len(rows))
    if pa.types.is_list(values.type):
        values, owners = pc.list_flatten(values), np.asarray(pc.list_parent_indices(values), np.int64)
    offers = pa.table({"product": products.ids[owners], name: values.cast("float64")}).drop_null()
    offers = Groups(offers, ["product", name]).table()
    stating = np.asarray(offers["product"], np.int64)
    silent = np.flatnonzero(np.bincount(stating, minlength=products.size) == 0)
    values = np.concatenate([floats(offers[name]), np.full(len(silent), np.nan)])
    return with_columns(products.table().take(np.concatenate([stating, silent])), {name: pa.array(values)})
