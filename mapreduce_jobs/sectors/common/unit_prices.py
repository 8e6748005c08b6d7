"""Prices for a standard amount."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.columns import TEXT
from mapreduce_jobs.sectors.common.found import DERIVED


class UnitPrice(NamedTuple):
    """The column `price` over the column `amount`, times `per`."""

    price: str
    amount: str
    per: int = 1


def has_flag(rows: pa.Table, *names: str, column: str = "flags") -> NDArray[np.bool_]:
    marks = np.zeros(len(rows), bool)
    if column in rows.column_names:
        flags = rows[column].combine_chunks()
        marks[pc.list_parent_indices(flags).filter(pc.is_in(flags.flatten(), pa.array(names))).to_numpy()] = True
    return marks


def unit_prices(products: pa.Table, prices: Mapping[str, UnitPrice]) -> tuple[dict[str, pa.Array], list[pa.Table]]:
    """The unit price columns, and their evidence by row number."""
    is_offer = ~has_flag(products, "placeholder_price", "implausible_price")
    columns, evidence = {}, []
    for column, (price, amount, per) in prices.items():
        money, size = products[price].to_numpy(), products[amount].to_numpy()
        (rows,) = np.nonzero(is_offer & (money > 0) & (size > 0))
        values = np.full(len(products), np.nan)
        values[rows] = (money[rows] * per / size[rows]).round(4)
        columns[column] = pa.array(values, from_pandas=True)
        coded = pa.array(values[rows]).dictionary_encode()
        working = f"{price} / {amount}" + (f" x {per}" if per != 1 else "")
        same = np.zeros(len(rows), np.int32)
        evidence.append(
            pa.table(
                {
                    "row": rows,
                    "column": pa.DictionaryArray.from_arrays(same, [column]),
                    "value": pa.DictionaryArray.from_arrays(coded.indices, coded.dictionary.cast(TEXT)),
                    "origin": pa.DictionaryArray.from_arrays(same, [DERIVED]),
                    "matched": pa.DictionaryArray.from_arrays(same, [working]),
                    "rule": pa.DictionaryArray.from_arrays(same, ["unit_price"]),
                }
            )
        )
    return columns, evidence
