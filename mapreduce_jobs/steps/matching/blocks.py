"""Blocks: listings with the same brand, form, size and dose. Only listings in one block can be one product."""

import re
from functools import lru_cache

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import map_distinct
from mapreduce_jobs.steps.matching.names import Block, folded

AMOUNTS = ("net_g", "pack_count", "thc_mg_package", "thc_mg_piece", "cbd_mg_package", "volume_ml")

# Words that one store adds to a brand's name and another leaves out.
_BRAND_EXTRAS = frozenset(
    "the and co company inc llc brand brands cannabis official farm farms lab labs extracts edibles industries".split()
)
_NO_BRAND = frozenset(["", "na", "none", "nobrand", "unbranded", "unknown", "generic", "house", "other", "various"])


def brand_key(brand: str) -> str | None:
    words = re.findall(r"[^\W_]+", folded(brand))
    key = "".join([word for word in words if word not in _BRAND_EXTRAS] or words)
    return None if key in _NO_BRAND or "".join(words) in _NO_BRAND else key


def block_keys(rows: pa.Table) -> pa.Array:
    """One text a row; it starts with | where there is no brand."""
    amounts = {name: rows[name] for name in AMOUNTS}
    amounts["pack_count"] = pc.if_else(pc.greater(rows["pack_count"], 1), rows["pack_count"], None)
    amounts["thc_mg_piece"] = pc.if_else(pc.is_null(rows["thc_mg_package"]), rows["thc_mg_piece"], None)
    parts = [map_distinct(rows["brand"], brand_key), rows["form"]]
    parts += [map_distinct(column, "{:.4g}".format) for column in amounts.values()]
    return pc.binary_join_element_wise(*parts, "|", null_handling="replace")


@lru_cache(maxsize=1 << 14)
def read_key(key: str) -> Block:
    _, form, grams, count, *doses = key.split("|")
    return Block(form, float(grams or 0), float(count or 1), tuple(float(dose) for dose in doses if dose))
