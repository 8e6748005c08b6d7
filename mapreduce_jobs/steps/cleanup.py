"""Clean listings and stores: plain text, one spelling for categories and units, and marks on blurbs and odd prices."""

import re
from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows, map_distinct, with_columns
from leafly_crawler.schema.columns import NUMBER, WORDS
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.places import state_code
from mapreduce_jobs.sectors.common.currencies import per_dollar
from mapreduce_jobs.sectors.common.unit_prices import has_flag
from mapreduce_jobs.steps.plain_text import plain_column
from mapreduce_jobs.steps.row_sectors import column_by_sector

# Stores type a cent, a zero or a row of nines for giveaways and for "ask at the counter".
_LOWEST_PRICE = 0.10
_HIGHEST_PRICE = 9998.0  # in dollars

_LINES = ("dispensary_name", "name", "variant", "brand", "category", "subcategory", "deal_title", "size", "strain_name")
_IMPORT_FLAGS = "import_flags"  # what the importer saw in a whole column
_PARAGRAPHS = ("description", "strain_description")
_UNIT_COLUMNS = tuple(name for name in LISTINGS.names if name.endswith("_unit"))
_NUMBERS = tuple(column.name for column in LISTINGS.columns if column.type == NUMBER)


def clean_listings(raw: pa.Table) -> pa.Table:
    """Raw listings in, the same rows cleaned out, with `source_category` and `flags` added."""
    raw = LISTINGS.conform(raw)
    rows = with_columns(
        raw,
        {name: plain_column(raw[name]) for name in _LINES}
        | {name: plain_column(raw[name], one_line=False) for name in _PARAGRAPHS}
        | {name: map_distinct(raw[name], _normal_unit) for name in _UNIT_COLUMNS}
        | _clean_place(raw)
        | {name: pc.if_else(pc.is_finite(raw[name]), raw[name], None) for name in _NUMBERS},
    )
    category = column_by_sector(
        rows.select(["sector", "category"]), lambda sector, own: _normal_categories(own["category"], sector.categories)
    )
    rows = with_columns(rows, {"source_category": rows["category"], "category": category})
    origins = _description_origins(rows, raw["description"])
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
        "placeholder_price": (price < _LOWEST_PRICE) | (price > _HIGHEST_PRICE * per_dollar(rows)),
        "implausible_price": has_flag(rows, "implausible_price", column=_IMPORT_FLAGS),
        "placeholder_sale_price": (sale < _LOWEST_PRICE) & ~no_sale,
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


def clean_stores(stores: pa.Table) -> pa.Table:
    texts = {name: plain_column(stores[name]) for name in ("name", "address")}
    return with_columns(stores, texts | _clean_place(stores))


def _clean_place(rows: pa.Table) -> dict[str, pa.Array]:
    return {
        "city": plain_column(rows["city"]),
        "state": map_distinct(rows["state"], lambda state: state_code(state) or state.strip() or None),
    }


# One spelling for each category and unit.

_UNITS = {
    "percent": "%, percent, percentage, pct",
    "mg": "mg, milligram, milligrams",
    "mg/g": "mg/g, mg per g, mg_per_g, milligrams_per_gram",
    "g": "g, gram, grams",
    "each": "each, ea",
    "pc": "pc, pcs, piece, pieces",
}


def _by_spelling(spellings: Mapping[str, str]) -> dict[str, str]:
    return {spelling: name for name, listed in spellings.items() for spelling in listed.split(", ")}


_UNIT_OF = _by_spelling(_UNITS)


def _normal_categories(categories: pa.ChunkedArray, spellings: Mapping[str, str]) -> pa.Array:
    known = _by_spelling(spellings)

    def normal(category: str) -> str:
        words = " ".join(re.findall("[a-z]+", category.lower()))
        return known.get(words, category.lower())

    return map_distinct(categories, normal)


def _normal_unit(unit: str) -> str | None:
    """An unknown unit is kept, so that its number is not mistaken for one without a unit."""
    unit = unit.strip().lower()
    return _UNIT_OF.get(unit, unit or None)


# Descriptions that are about a brand, and not about the product that they stand beside.

# Counted within one store: across stores, one product has many spellings. A line of flavors
# may share a text that is true of each, so a few names of one kind are not enough.
_NAMES_OF_SEVERAL_KINDS = 10
_NAMES_OF_ONE_KIND = 20
# A blurb is prose. "0.5g each, 2-pack" is a fact that many products share.
_PROSE = r"(?s)(?:[a-zA-Z]{3}[^a-zA-Z].*){6}"


def _description_origins(listings: pa.Table, raw_descriptions: pa.ChunkedArray) -> pa.Array:
    """`description_origin`, with brand_blurb for such texts. Texts are compared raw, as the shuffle compared them."""
    descriptions, text = distinct(raw_descriptions)
    _, group = distinct_rows(pa.table({"text": text, "store": listings["dispensary_id"]}))
    names = _distinct_in_group(group, listings.select(["name"]))
    kinds = _distinct_in_group(group, pa.table({"kind": pc.coalesce(listings["category"], listings["subcategory"])}))
    is_blurb = np.zeros(len(descriptions), bool)
    is_blurb[text[(names >= _NAMES_OF_ONE_KIND) | ((names >= _NAMES_OF_SEVERAL_KINDS) & (kinds > 1))]] = True
    is_blurb[is_blurb] = pc.match_substring_regex(descriptions.filter(is_blurb), _PROSE).fill_null(False)
    origins = pc.if_else(is_blurb[text], "brand_blurb", listings["description_origin"])
    return pc.if_else(pc.is_valid(listings["description"]), origins, None)


def _distinct_in_group(group: Codes, values: pa.Table) -> Codes:
    """For each row, how many distinct values its group holds."""
    pairs, _ = distinct_rows(values.append_column("group", pa.array(group)))
    return np.bincount(pairs["group"].to_numpy())[group]
