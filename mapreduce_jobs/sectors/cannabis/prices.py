"""Prices for a gram and for 5 mg of THC."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.columns import TEXT
from mapreduce_jobs.sectors.found import DERIVED

STANDARD_DOSE_MG = 5
_UNIT_PRICES = {
    f"{price}_per_{unit}": (price, amount, per)
    for price in ("price", "sale_price")
    for unit, amount, per in (("g", "net_g", 1), ("5mg_thc", "thc_mg_package", STANDARD_DOSE_MG))
}


def unit_prices(products: pa.Table) -> tuple[dict[str, pa.Array], list[pa.Table]]:
    """The unit price columns, and their evidence by row number."""
    flags = products["flags"].combine_chunks()
    is_offer = np.ones(len(products), bool)
    is_offer[pc.list_parent_indices(flags).filter(pc.equal(flags.flatten(), "placeholder_price")).to_numpy()] = False
    columns, evidence = {}, []
    for column, (price, amount, per) in _UNIT_PRICES.items():
        dollars, size = products[price].to_numpy(), products[amount].to_numpy()
        (rows,) = np.nonzero(is_offer & (dollars > 0) & (size > 0))
        values = np.full(len(products), np.nan)
        values[rows] = (dollars[rows] * per / size[rows]).round(4)
        columns[column] = pa.array(values, from_pandas=True)
        prices = pa.array(values[rows]).dictionary_encode()
        working = f"{price} / {amount}" + (f" x {per}" if per != 1 else "")
        same = np.zeros(len(rows), np.int32)
        evidence.append(
            pa.table(
                {
                    "row": rows,
                    "column": pa.DictionaryArray.from_arrays(same, [column]),
                    "value": pa.DictionaryArray.from_arrays(prices.indices, prices.dictionary.cast(TEXT)),
                    "origin": pa.DictionaryArray.from_arrays(same, [DERIVED]),
                    "matched": pa.DictionaryArray.from_arrays(same, [working]),
                    "rule": pa.DictionaryArray.from_arrays(same, ["unit_price"]),
                }
            )
        )
    return columns, evidence
