"""Give each listing the id of its product. Needs every listing of a block in one call."""

from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import distinct, with_columns
from mapreduce_jobs.sectors.common.measures import Attached
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.known import DEFAULT
from mapreduce_jobs.stats.groups import Groups
from mapreduce_jobs.steps.by_sector import rejoined, split_by_sector
from mapreduce_jobs.steps.matching.blocks import for_matching, run_brands
from mapreduce_jobs.steps.matching.brands import Brands
from mapreduce_jobs.steps.matching.linking import link
from mapreduce_jobs.steps.matching.ragged import pairs
from mapreduce_jobs.steps.matching.spellings import Spellings
from mapreduce_jobs.steps.survey import brand_counts


def add_product_ids(rows: pa.Table, attached: Attached | None = None) -> pa.Table:
    """Brands are those of the run's survey, or without one those of these rows."""
    slim, parts = for_matching(rows), []
    for sector, own in split_by_sector(slim):
        brands = run_brands(attached, sector.matching) if attached else Brands(brand_counts(rows), sector.matching)
        parts.append(pa.table(_match_columns(own, brands, sector)))
    found = rejoined(slim, parts)
    return with_columns(rows, {name: found[name] for name in found.column_names})


def _match_columns(rows: pa.Table, brands: Brands, sector: Sector) -> dict[str, pa.Array]:
    spellings = Spellings(rows, brands, sector.matching)
    # Rows with no store count as one store: a catalogue, too, lists a product once.
    linked = link(spellings, distinct(rows["dispensary_id"])[1], sector.matching)
    found = linked.drop_columns("product").take(spellings.of_row)

    texts, text_codes = distinct(linked["product"])
    stores, store_codes = distinct(
        pc.if_else(found["stays_in_store"], pc.coalesce(rows["dispensary_id"], rows["listing_id"]), "")
    )
    text, store, product = pairs(text_codes[spellings.of_row], store_codes)
    keys = pc.binary_join_element_wise(texts.take(text), stores.take(store), "@")
    mark = b"" if sector is DEFAULT else sector.name.encode()  # no two sectors share an id
    # The letter stops a spreadsheet from reading an id such as 12e45 as a number.
    ids = [f"p{blake2b(mark + key, digest_size=8).hexdigest()}" for key in keys.cast(pa.binary()).to_pylist()]

    alone = np.bincount(product)[product] == 1
    entries = Groups(pa.table({"product": product, "id": rows["source_product_id"]}), ["product", "id"])
    shares_entry = rows["source_product_id"].is_valid().to_numpy() & (entries.count()[entries.ids] > 1)
    method = pc.if_else(shares_entry, "catalogue", found["method"])
    return {
        "product_id": pa.array(ids, pa.string()).take(product),
        "match_method": pc.if_else(alone, "single", method),
        "match_score": pc.if_else(alone, None, found["score"]),
    }
