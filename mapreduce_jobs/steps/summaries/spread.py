"""What one product costs at different stores."""

import pyarrow as pa

from mapreduce_jobs.stats.groups import Groups, floats
from mapreduce_jobs.stats.tables import groups_of
from mapreduce_jobs.steps.summaries.tables import PRICE_SPREAD


def price_spread(rows: pa.Table) -> pa.Table:
    offers = Groups(rows, [*groups_of(PRICE_SPREAD), "store"])
    prices = offers.quantile(floats(rows["price"]), 0.5)  # a store counts once
    named = Groups(rows, ["product_id"])
    names = {name: named.commonest(name).take(named.ids[offers.member]) for name in ("name", "brand")}

    products = Groups(offers.table(**names), [*groups_of(PRICE_SPREAD), *names])
    statistics = products.statistics(prices)
    spread = products.table(stores=products.count(), max_over_min=statistics["max"] / statistics["min"], **statistics)
    return PRICE_SPREAD.conform(spread.filter(products.count() > 1))
