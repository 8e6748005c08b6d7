"""Add the cannabis features to a table of cleaned listings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows, map_distinct, with_columns
from leafly_crawler.schema.columns import NUMBER, TEXT, YES_NO
from mapreduce_jobs.sectors.cannabis.columns import FEATURE_COLUMNS
from mapreduce_jobs.sectors.cannabis.descriptions import read_description, title_of
from mapreduce_jobs.sectors.cannabis.extract import extract
from mapreduce_jobs.sectors.cannabis.listing import Fields, Listing, Potencies, read_option
from mapreduce_jobs.sectors.cannabis.marketing import Setting
from mapreduce_jobs.sectors.cannabis.names import read_name, read_names
from mapreduce_jobs.sectors.cannabis.prices import UNIT_PRICES, is_mispriced
from mapreduce_jobs.sectors.cannabis.reading import NOTHING, Reading
from mapreduce_jobs.sectors.common.found import FIELD, Found
from mapreduce_jobs.sectors.common.spreading import read_distinct, spread
from mapreduce_jobs.sectors.common.words import Words

RULES_VERSION = "2"  # raise it with any change that can alter a value

_TYPES = {column.name: column.type for column in FEATURE_COLUMNS} | {"strain_type": TEXT, "is_medical": YES_NO}
_ONLINE_SHOPS = pa.array(["shopify", "woocommerce", "web_page"])
_FIXED_SIZES = pa.array(["weedmaps", "jane"])  # a store must put each price under one of the platform's sizes

Row = tuple[Listing, Potencies, Setting]


def add_features(listings: pa.Table, words: Words) -> tuple[pa.Table, pa.Table]:
    """The listings with their features, and the evidence for each value."""
    distinct_listings, rows = read_listings(listings, words)
    results: list[Found] = [extract(*row) for row in distinct_listings]
    return spread(listings, results, rows, _TYPES, UNIT_PRICES, is_mispriced)


def read_listings(listings: pa.Table, words: Words) -> tuple[list[Row], Codes]:
    """The listings that the rules can tell apart, and each row's position in them."""
    marks = _marks(listings)
    texts = _texts(listings, marks["is_untitled"], words)
    absent = {name: pa.nulls(len(listings), NUMBER) for name in Potencies._fields if name not in listings.column_names}
    known = with_columns(listings, marks | absent | {name: pa.array(codes) for name, (_, codes) in texts.items()})
    keys, rows = distinct_rows(known.select([*Fields._fields, *Potencies._fields, *texts, "is_medical"]))
    cells = keys.to_pydict()
    cells |= {name: [readings[code] for code in cells[name]] for name, (readings, _) in texts.items()}
    fields = map(Fields, *(cells[name] for name in Fields._fields))
    own = map(Listing, fields, cells["name"], cells["description"], cells["category"], cells["variant"])
    potencies = map(Potencies, *(cells[name] for name in Potencies._fields))
    settings = map(Setting, *(cells[name] for name in Setting._fields))
    return list(zip(own, potencies, settings, strict=True)), rows


def _marks(listings: pa.Table) -> dict[str, pa.Array]:
    is_blurb = pc.fill_null(pc.equal(listings["description_origin"], "brand_blurb"), False)
    brands, positions = distinct(listings["brand"])
    hemp_brands = pc.match_substring_regex(brands, r"(?i)cbd|hemp").fill_null(False).take(positions)
    is_option = pc.or_(pc.is_valid(listings["variant_id"]), pc.is_valid(listings["variant"]))
    return {
        "is_option": pc.and_not(is_option, _is_only_size(listings)),
        "is_blurb": is_blurb,
        "is_untitled": pc.and_not(pc.is_null(listings["name"]), is_blurb),
        "is_hemp_seller": pc.or_(hemp_brands, pc.is_in(listings["platform"], _ONLINE_SHOPS)),
    }


def _is_only_size(listings: pa.Table) -> pa.Array:
    """A 10 g jar is listed under "1/8 oz" for want of a better size. Equal texts are always worked on together."""
    fixed = pc.and_(pc.is_in(listings["platform"], _FIXED_SIZES), pc.is_valid(listings["menu_item_id"]))
    if not pc.any(fixed).as_py():
        return fixed
    _, item = distinct_rows(listings.select(["dispensary_id", "menu_item_id", "name", "description"]))
    sizes, _ = distinct_rows(pa.table({"item": item, "size": listings["size"]}))
    return pc.and_(fixed, pa.array(np.bincount(sizes["item"].to_numpy())[item] == 1))


def _texts(listings: pa.Table, is_untitled: pa.Array, words: Words) -> dict[str, tuple[list[Reading], Codes]]:
    def as_field(text: str) -> Reading:
        return read_name(text, words, FIELD)

    def as_prose(text: str) -> Reading:
        return read_description(text, words)

    titles = map_distinct(pc.if_else(is_untitled, listings["description"], None), title_of)
    categories = (listings["source_category"], listings["subcategory"])
    category = pc.binary_join_element_wise(*categories, " / ", null_handling="replace")
    return {
        "name": read_names(pc.coalesce(listings["name"], titles), words),
        "description": read_distinct(listings["description"], NOTHING, as_prose),
        "category": read_distinct(category, NOTHING, as_field),
        "variant": read_distinct(listings["variant"], NOTHING, lambda text: read_option(text, as_field(text))),
        "strain_type": read_distinct(listings["strain_type"], NOTHING, as_field),
        "strain_description": read_distinct(listings["strain_description"], NOTHING, as_prose),
        "brand": _brands_in_names(listings, words),
    }


def _brands_in_names(listings: pa.Table, words: Words) -> tuple[list[Reading], Codes]:
    """The flavors and markets that a name only seems to give, as they are words of its brand."""

    def misleading(brand: str) -> Reading:
        reading = read_name(brand, words, FIELD)
        return Reading(flavors=reading.flavors, markets=reading.markets)

    readings, codes = read_distinct(listings["brand"], NOTHING, misleading)
    rows = np.flatnonzero(codes)
    names, brands = (pc.utf8_lower(listings[column].take(rows)).to_pylist() for column in ("name", "brand"))
    codes[rows] *= np.array([brand in (name or "") for name, brand in zip(names, brands, strict=True)], bool)
    return readings, codes
