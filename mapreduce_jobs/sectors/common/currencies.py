"""The rough size of each currency, to tell a price that no menu could hold. It never converts a price."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import distinct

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


def per_dollar(rows: pa.Table) -> NDArray[np.float64]:
    """For each row: 1 where no currency is stated, and NaN, which fails every comparison, for an unknown one."""
    codes, positions = distinct(rows["currency"])
    return np.array([_OF_CODE.get((code or "USD").upper(), np.nan) for code in codes.to_pylist()])[positions]
