"""Find descriptions that are about a brand, not about the product that they stand beside."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows

# Counted within one store: across stores, one product has many spellings. A line of flavors
# may share a text that is true of each, so a few names of one kind are not enough.
NAMES_OF_SEVERAL_KINDS = 10
NAMES_OF_ONE_KIND = 20
# A blurb is prose. "0.5g each, 2-pack" is a fact that many products share.
_PROSE = r"(?s)(?:[a-zA-Z]{3}[^a-zA-Z].*){6}"


def description_origins(listings: pa.Table, raw_descriptions: pa.ChunkedArray) -> pa.Array:
    """`description_origin`, with brand_blurb for such texts. Texts are compared raw, as the shuffle compared them."""
    descriptions, text = distinct(raw_descriptions)
    _, group = distinct_rows(pa.table({"text": text, "store": listings["dispensary_id"]}))
    names = _distinct_in_group(group, listings.select(["name"]))
    kinds = _distinct_in_group(group, pa.table({"kind": pc.coalesce(listings["category"], listings["subcategory"])}))
    is_blurb = np.zeros(len(descriptions), bool)
    is_blurb[text[(names >= NAMES_OF_ONE_KIND) | ((names >= NAMES_OF_SEVERAL_KINDS) & (kinds > 1))]] = True
    is_blurb[is_blurb] = pc.match_substring_regex(descriptions.filter(is_blurb), _PROSE).fill_null(False)
    origins = pc.if_else(is_blurb[text], "brand_blurb", listings["description_origin"])
    return pc.if_else(pc.is_valid(listings["description"]), origins, None)


def _distinct_in_group(group: Codes, values: pa.Table) -> Codes:
    """For each row, how many distinct values its group holds."""
    pairs, _ = distinct_rows(values.append_column("group", pa.array(group)))
    return np.bincount(pairs["group"].to_numpy())[group]
