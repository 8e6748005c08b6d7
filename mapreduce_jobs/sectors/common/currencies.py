"""The rough size of each currency, to tell a price that no menu could hold. It never converts a price."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import distinct
from mapreduce_jobs.sectors.common.countries import countries_shown
from mapreduce_jobs.stats.tables import UNKNOWN

# About how many units buy a US dollar. A factor of two either way does no harm.
_PER_DOLLAR = {
    1: "USD EUR GBP CHF",
    1.5: "CAD AUD NZD SGD BGN",
    4: "ILS PLN AED SAR PEN RON MYR",
    7: "BRL CNY DKK HKD",
    10: "SEK NOK MAD",
    20: "MXN ZAR CZK",
    40: "THB TRY UYU TWD UAH PHP",
    90: "INR RUB",
    150: "JPY JMD ISK",
    400: "HUF CRC",
    1200: "CLP KRW ARS",
    4000: "COP",
    20_000: "IDR VND",
}
_OF_CODE = {code: float(units) for units, codes in _PER_DOLLAR.items() for code in codes.split()}
# Where a price is near enough to dollars, whether it is in those or in the country's own currency.
_DOLLAR_SIZED = {
    None,
    UNKNOWN,
    *"US CA AU NZ SG GB CH EU AT BE CY DE EE ES FI FR GR HR IE IT LT LU LV MT NL PT SI SK".split(),
}


def per_dollar(rows: pa.Table) -> NDArray[np.float64]:
    """For each row. It is NaN, which fails every comparison, where the size of its currency is not known."""
    codes, positions = distinct(rows["currency"])
    stated = np.array([_OF_CODE.get((code or "").upper(), np.nan) for code in codes.to_pylist()])[positions]
    if not rows["currency"].null_count:
        return stated
    shown, positions = countries_shown(rows)
    unstated = np.array([1 if country in _DOLLAR_SIZED else np.nan for _, country in shown])[positions]
    return np.where(rows["currency"].is_null(), unstated, stated)
