"""Potency, prices and discounts, by form, city, store and brand."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.columns import Table
from mapreduce_jobs.sectors.common.measures import Measures
from mapreduce_jobs.stats.describing import Measure, describe_measure
from mapreduce_jobs.stats.groups import Groups, floats, labelled, of_forms
from mapreduce_jobs.stats.tables import groups_of

PRICE = Measure("price", "USD")
ON_SALE = Measure("on_sale", "share")
DISCOUNT = Measure("discount_percent", "% off")

TERMS_OF_SALE = ("tax_basis", "market")


def measured_columns(measures: Measures) -> list[str]:
    """What `describe` reads, besides a table's groups."""
    values = (*measures.strengths, PRICE, *measures.unit_prices, DISCOUNT)
    return ["form", "store", "product", *TERMS_OF_SALE, "shows_sales", *(measure.name for measure in values)]


def describe(rows: pa.Table, table: Table, measures: Measures) -> pa.Table:
    """Every measure, for the groups of one summary table."""
    key = groups_of(table)
    samples = _samples(rows, key[: key.index("measure")], measures)
    return pa.concat_tables(describe_measure(sample, measure, table) for measure, sample in samples)


def _samples(rows: pa.Table, by: tuple[str, ...], measures: Measures) -> Iterator[tuple[Measure, pa.Table]]:
    """Each measure with the rows that it counts."""

    def sample(measure: Measure, *others: str) -> pa.Table:
        slim = rows.select([*by, "store", measure.name, *others])
        return of_forms(slim, measure.forms) if measure.forms else slim

    for measure in measures.strengths:  # one value a product, however many sizes it is sold in
        products = Groups(sample(measure, "product"), [*by, "store", "product"])
        potency = products.quantile(floats(products.rows[measure.name]), 0.5)
        yield measure, labelled(products.table(**{measure.name: potency}), tax_basis="all", market="all")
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
