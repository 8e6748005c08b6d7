"""Blocks: listings with the same brand, form and amounts. Only listings in one block can be one product."""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import map_distinct
from mapreduce_jobs.sectors.common.matching import Block, Matching
from mapreduce_jobs.sectors.common.measures import Attached
from mapreduce_jobs.steps.by_sector import column_by_sector
from mapreduce_jobs.steps.matching.names import folded

# Words that one store adds to a brand's name and another leaves out.
_BRAND_EXTRAS = frozenset("the and co company inc llc brand brands official lab labs industries".split())
_NO_BRAND = frozenset(["", "na", "none", "nobrand", "unbranded", "unknown", "generic", "house", "other", "various"])


def brand_key(brand: str, matching: Matching) -> str | None:
    words = re.findall(r"[^\W_]+", folded(brand))
    key = "".join([word for word in words if word not in _BRAND_EXTRAS and word not in matching.brand_extras] or words)
    return None if key in _NO_BRAND or "".join(words) in _NO_BRAND else key


def block_keys(rows: pa.Table, attached: Attached | None = None) -> pa.Array:
    """Rows with the same key must be matched in one call."""
    return column_by_sector(rows, lambda sector, own: keys_in_sector(own, sector.matching)).combine_chunks()


def keys_in_sector(rows: pa.Table, matching: Matching) -> pa.Array:
    """One text a row; it starts with | where there is no brand."""
    parts = [map_distinct(rows["brand"], lambda brand: brand_key(brand, matching)), rows["form"]]
    parts += [map_distinct(column, "{:.4g}".format) for column in matching.amounts(rows)]
    return pc.binary_join_element_wise(*parts, "|", null_handling="replace")


@lru_cache(maxsize=1 << 14)
def read_key(key: str, matching: Matching) -> Block:
    _, form, *amounts = key.split("|")
    return matching.block(form, tuple(float(amount or 0) for amount in amounts))
