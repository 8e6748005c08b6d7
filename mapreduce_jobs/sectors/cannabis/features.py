"""Add the cannabis features to a table of cleaned listings."""

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct_rows, map_distinct, with_columns
from leafly_crawler.schema.columns import TEXT
from mapreduce_jobs.sectors.cannabis.columns import FEATURE_COLUMNS
from mapreduce_jobs.sectors.cannabis.extract import extract
from mapreduce_jobs.sectors.cannabis.listing import Fields, Listing
from mapreduce_jobs.sectors.cannabis.reading import NOTHING, read_description, read_name, title_of
from mapreduce_jobs.sectors.common.found import FIELD, Found
from mapreduce_jobs.sectors.common.spreading import read_distinct, spread
from mapreduce_jobs.sectors.common.unit_prices import UnitPrice
from mapreduce_jobs.sectors.common.words import Words

RULES_VERSION = "1"  # raise it with any change that can alter a value

STANDARD_DOSE_MG = 5
_TYPES = {column.name: column.type for column in FEATURE_COLUMNS} | {"strain_type": TEXT}
_UNIT_PRICES = {
    f"{price}_per_{unit}": UnitPrice(price, amount, per)
    for price in ("price", "sale_price")
    for unit, amount, per in (("g", "net_g", 1), ("5mg_thc", "thc_mg_package", STANDARD_DOSE_MG))
}


def add_features(listings: pa.Table, words: Words) -> tuple[pa.Table, pa.Table]:
    """The listings with their features, and the evidence for each value."""
    results, rows = _extract_distinct(listings, words)
    return spread(listings, results, rows, _TYPES, _UNIT_PRICES)


def _extract_distinct(listings: pa.Table, words: Words) -> tuple[list[Found], Codes]:
    """The distinct results, and each row's position in them."""
    is_blurb = pc.fill_null(pc.equal(listings["description_origin"], "brand_blurb"), False)
    is_untitled = pc.and_(pc.is_null(listings["name"]), pc.invert(is_blurb))
    titles = map_distinct(pc.if_else(is_untitled, listings["description"], None), title_of)
    categories = (listings["source_category"], listings["subcategory"])
    category = pc.binary_join_element_wise(*categories, " / ", null_handling="replace")
    texts = {
        "name": read_distinct(pc.coalesce(listings["name"], titles), NOTHING, lambda text: read_name(text, words)),
        "description": read_distinct(listings["description"], NOTHING, lambda text: read_description(text, words)),
        "category": read_distinct(category, NOTHING, lambda text: read_name(text, words, FIELD)),
        "strain_type": read_distinct(listings["strain_type"], NOTHING, lambda text: read_name(text, words, FIELD)),
        "strain_description": read_distinct(
            listings["strain_description"], NOTHING, lambda text: read_description(text, words)
        ),
    }
    marks = {"is_variant": pc.is_valid(listings["variant_id"]), "is_blurb": is_blurb, "is_untitled": is_untitled}
    known = with_columns(listings, marks | {name: pa.array(codes) for name, (_, codes) in texts.items()})
    keys, rows = distinct_rows(known.select([*Fields._fields, *texts]))
    fields = map(Fields._make, zip(*(keys[name].to_pylist() for name in Fields._fields), strict=True))
    readings = ([read[code] for code in keys[name].to_pylist()] for name, (read, _) in texts.items())
    return [extract(Listing._make(parts)) for parts in zip(fields, *readings, strict=True)], rows
