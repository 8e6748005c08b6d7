"""Add the nicotine features to a table of cleaned listings."""

from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import distinct_rows
from mapreduce_jobs.sectors.common.currencies import per_dollar
from mapreduce_jobs.sectors.common.found import FIELD, NAME
from mapreduce_jobs.sectors.common.spreading import spread
from mapreduce_jobs.sectors.common.unit_prices import UnitPrice
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.nicotine.columns import DISPOSABLE, E_LIQUID, FEATURE_COLUMNS, PREFILLED_POD
from mapreduce_jobs.sectors.nicotine.extract import extract
from mapreduce_jobs.sectors.nicotine.listing import Description, Listing
from mapreduce_jobs.sectors.nicotine.passages import Passage, read_description, read_name

RULES_VERSION = "1"  # raise it with any change that can alter a value

_DOLLARS_PER_ML = {E_LIQUID: (0.01, 5), DISPOSABLE: (0.05, 40), PREFILLED_POD: (0.05, 40)}
_TYPES = {column.name: column.type for column in FEATURE_COLUMNS}
UNIT_PRICES = {
    f"{price}_per_{unit}": UnitPrice(price, amount, per)
    for price in ("price", "sale_price")
    for unit, amount, per in (("ml", "volume_ml", 1), ("100mg_nicotine", "nicotine_mg_package", 100))
}


def add_features(listings: pa.Table, words: Words) -> tuple[pa.Table, pa.Table]:
    """The listings with their features, and the evidence for each value."""
    texts = {
        "description": listings["description"],  # first, so that the rows that share one come together
        "option": _joined(listings, "variant", "size"),
        "name": listings["name"],
        "brand": listings["brand"],
        "category": _joined(listings, "source_category", "subcategory"),
        "is_blurb": pc.fill_null(pc.equal(listings["description_origin"], "brand_blurb"), False),
    }
    keys, rows = distinct_rows(pa.table(texts))

    def line(text: str | None, origin: str) -> Passage:
        return read_name(text or "", origin, words)

    prose = lru_cache(1)(lambda text: Description(read_description(text or "", words)))
    read = (
        Listing(line(option, FIELD), line(name, NAME), line(brand, FIELD), line(category, FIELD), prose(text), is_blurb)
        for text, option, name, brand, category, is_blurb in zip(*keys.to_pydict().values(), strict=True)
    )
    return spread(listings, [extract(listing, words) for listing in read], rows, _TYPES, UNIT_PRICES, _is_mispriced)


def _is_mispriced(products: pa.Table) -> NDArray[np.bool_]:
    """Usually a box's price beside one piece's size, or the reverse."""
    with np.errstate(divide="ignore", invalid="ignore"):
        dollars_per_ml = products["price"].to_numpy() / per_dollar(products) / products["volume_ml"].to_numpy()
    marks = np.zeros(len(products), bool)
    for form, (least, most) in _DOLLARS_PER_ML.items():
        marks |= np.asarray(pc.equal(products["form"], form)) & ((dollars_per_ml < least) | (dollars_per_ml > most))
    return marks


def _joined(listings: pa.Table, first: str, second: str) -> pa.ChunkedArray:
    both = pc.binary_join_element_wise(listings[first], listings[second], " | ")
    return pc.coalesce(both, listings[first], listings[second])
