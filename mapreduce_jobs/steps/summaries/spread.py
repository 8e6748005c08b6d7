"""What one product costs at different stores."""

import pyarrow as pa

from mapreduce_jobs.steps.summaries.groups import Groups, floats
from mapreduce_jobs.steps.summaries.tables import PRICE_SPREAD


def price_spread(rows: pa.Table) -> pa.Table:
    offers = Groups(rows, [*PRICE_SPREAD.key, "store"])
    prices = offers.quantile(floats(rows["price"]), 0.5)  # a store counts once
    named = Groups(rows, ["product_id"])
    names = {name: named.commonest(name).take(named.ids[offers.member]) for name in ("name", "brand")}

    products = Groups(offers.table(**names), [*PRICE_SPREAD.key, *names])
    statistics = products.statistics(prices)
    spread = products.table(stores=products.count(), max_over_min=statistics["max"] / statistics["min"], **statistics)
    return PRICE_SPREAD.conform(spread.filter(products.count() > 1))
