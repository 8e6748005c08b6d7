"""Clean listings: plain text, one spelling for categories and units, and flags on prices that are not offers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import map_distinct, with_columns
from leafly_crawler.schema.columns import NUMBER, WORDS
from leafly_crawler.schema.listings import LISTINGS
from mapreduce_jobs.sectors.common.currencies import per_dollar
from mapreduce_jobs.sectors.common.unit_prices import has_flag
from mapreduce_jobs.steps.by_sector import column_by_sector
from mapreduce_jobs.steps.cleaning.blurbs import description_origins
from mapreduce_jobs.steps.cleaning.places import clean_place
from mapreduce_jobs.steps.cleaning.text import plain_column
from mapreduce_jobs.steps.cleaning.vocabulary import normal_categories, normal_unit

# Stores type a cent, a zero or a row of nines for giveaways and for "ask at the counter".
LOWEST_PRICE = 0.10
HIGHEST_PRICE = 9998.0  # in dollars

_LINES = ("dispensary_name", "name", "variant", "brand", "category", "subcategory", "deal_title", "size", "strain_name")
_IMPORT_FLAGS = "import_flags"  # what the importer saw in a whole column
_PARAGRAPHS = ("description", "strain_description")
_UNITS = tuple(name for name in LISTINGS.names if name.endswith("_unit"))
_NUMBERS = tuple(column.name for column in LISTINGS.columns if column.type == NUMBER)


def clean_listings(raw: pa.Table) -> pa.Table:
    """Raw listings in, the same rows cleaned out, with `source_category` and `flags` added."""
    raw = LISTINGS.conform(raw)
    rows = with_columns(
        raw,
        {name: plain_column(raw[name]) for name in _LINES}
        | {name: plain_column(raw[name], one_line=False) for name in _PARAGRAPHS}
        | {name: map_distinct(raw[name], normal_unit) for name in _UNITS}
        | clean_place(raw)
        | {name: pc.if_else(pc.is_finite(raw[name]), raw[name], None) for name in _NUMBERS},
    )
    category = column_by_sector(
        rows.select(["sector", "category"]), lambda sector, own: normal_categories(own["category"], sector.categories)
    )
    rows = with_columns(rows, {"source_category": rows["category"], "category": category})
    origins = description_origins(rows, raw["description"])
    rows = with_columns(rows, {"description_origin": origins} | _checked_prices(rows))
    return rows.select([name for name in rows.column_names if name != _IMPORT_FLAGS])


def _to_cents(prices: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(over="ignore"):
        return np.where(abs(prices) < 1e15, prices.round(2), prices)  # rounding would make a huge one infinite


def _checked_prices(rows: pa.Table) -> dict[str, pa.Array]:
    price, sale = (_to_cents(rows[name].to_numpy()) for name in ("price", "sale_price"))
    # Exports often fill the sale column with 0, or with the list price, where there is no sale.
    no_sale = (sale == 0) | (sale == price)
    flags = {
        "placeholder_price": (price < LOWEST_PRICE) | (price > HIGHEST_PRICE * per_dollar(rows)),
        "implausible_price": has_flag(rows, "implausible_price", column=_IMPORT_FLAGS),
        "placeholder_sale_price": (sale < LOWEST_PRICE) & ~no_sale,
        "sale_above_price": sale > price,
    }
    unusable = no_sale | flags["placeholder_sale_price"] | flags["sale_above_price"]
    raised = np.column_stack(list(flags.values()))
    offsets = np.concatenate([[0], raised.sum(axis=1).cumsum()])
    return {
        "price": pa.array(price, mask=np.isnan(price)),
        "sale_price": pa.array(sale, mask=np.isnan(sale) | unusable),
        "flags": pa.ListArray.from_arrays(offsets, pa.array(list(flags)).take(raised.nonzero()[1]), WORDS),
    }
