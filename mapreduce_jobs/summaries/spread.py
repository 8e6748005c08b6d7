"""What one product costs at different stores."""

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema import sharing
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column
from mapreduce_jobs.sectors.common.measures import Sample, Summary
from mapreduce_jobs.stats.groups import aggregated, commonest, looked_up, with_numbers
from mapreduce_jobs.stats.medians import medians, sorted_groups
from mapreduce_jobs.stats.tables import BRAND, FORM, STATISTICS, TERMS, TERMS_OF_SALE, summary_table

_PRODUCT = ["product_id", "form", *TERMS]


def _price_spread(sample: Sample) -> pa.Table:
    """A store gives one price, however many listings of the product it has."""
    product = [*sample.within, *_PRODUCT]
    prices = sorted_groups(medians(sample.rows, [*product, "store"], "price"), product, "price")
    statistics = prices.statistics()
    spread = with_numbers(
        prices.groups, stores=prices.n, **statistics, max_over_min=statistics["max"] / statistics["min"]
    )
    return spread.filter(prices.n > 1)


def _named_price_spread(sample: Sample) -> pa.Table:
    spread = _price_spread(sample)
    for name in "name", "brand":
        names = commonest(sample.rows, ["product_id"], name)
        spread = with_columns(spread, {name: looked_up(spread, names, ["product_id"])[name]})
    return spread


def _gap_of_each_product(sample: Sample) -> pa.Table:
    """Null where the prices are equal."""
    product = [*sample.within, *_PRODUCT]
    prices = medians(sample.rows, [*product, "store"], "price")
    ends = aggregated(prices, product, stores=("price", "count"), low=("price", "min"), high=("price", "max"))
    ends = ends.filter(pc.greater(ends["stores"], 1))
    gap = pc.subtract(pc.divide(ends["high"], ends["low"]), 1)
    return ends.select([*sample.within, "form", *TERMS]).append_column("gap", pc.if_else(pc.greater(gap, 0), gap, None))


def _price_gaps(products: pa.Table, by: list[str]) -> pa.Table:
    gaps = sorted_groups(products, [*by, "form", *TERMS], "gap")
    n = gaps.n + gaps.missing
    return with_numbers(gaps.groups, n=n, n_differing=gaps.n, share_differing=gaps.n / n, median_gap=gaps.quantile(0.5))


PRICE_SPREAD = Summary(
    summary_table(
        "price_spread",
        "List prices of each product that two or more stores sell on the same terms.",
        (
            Column("product_id", TEXT, "The same product across stores; joins to products.", shared=sharing.ID),
            FORM,
            *TERMS_OF_SALE,
        ),
        (
            Column("name", TEXT, "The product's commonest name."),
            BRAND,
            Column("stores", COUNT, "Stores with a price; each gives one, the median of its listings."),
            *STATISTICS,
            Column("max_over_min", NUMBER, "The highest price as a multiple of the lowest."),
        ),
    ),
    {"product": _named_price_spread},
)
PRICE_GAPS = Summary(
    summary_table(
        "price_gaps",
        "How often, and how far, the prices in price_spread differ: one row a form and its terms of sale.",
        (FORM, *TERMS_OF_SALE),
        (
            Column("n", COUNT, "Products that two or more stores sell; each counts once."),
            Column("n_differing", COUNT, "Those whose price is not the same at all their stores."),
            Column("share_differing", NUMBER, "n_differing / n.", "0 to 1"),
            Column("median_gap", NUMBER, "Among those, the median of max_over_min - 1."),
        ),
    ),
    {"product": _gap_of_each_product},
    _price_gaps,
    by_state_name="price_gaps_by_state",
)
