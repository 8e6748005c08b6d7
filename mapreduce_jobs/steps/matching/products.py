"""Give each listing the id of its product. Needs every listing of a block in one call."""

from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, with_columns
from mapreduce_jobs.sectors.common.measures import Attached
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.known import DEFAULT
from mapreduce_jobs.stats.groups import Groups
from mapreduce_jobs.steps.by_sector import rejoined, split_by_sector
from mapreduce_jobs.steps.matching.blocks import for_matching, run_brands
from mapreduce_jobs.steps.matching.brands import Brands
from mapreduce_jobs.steps.matching.spellings import read_spellings
from mapreduce_jobs.steps.matching.variants import StoresOf, matches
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
    spellings, blocks, of_row = read_spellings(rows, brands, sector.matching)
    found = list(matches(spellings, blocks, _stores_of(rows, of_row), sector.matching))
    numbers, products, methods, stays_in_store = zip(*found, strict=True) if found else [()] * 4
    places = np.argsort(numbers)[of_row]

    stays = np.array(stays_in_store, np.bool_)[places]
    store = pc.if_else(stays, pc.coalesce(rows["dispensary_id"], rows["listing_id"]), "")
    keys, product = distinct(pc.binary_join_element_wise(pa.array(products, pa.string()).take(places), store, "@"))
    mark = b"" if sector is DEFAULT else sector.name.encode()  # no two sectors share an id
    # The letter stops a spreadsheet from reading an id such as 12e45 as a number.
    ids = [f"p{blake2b(mark + key, digest_size=8).hexdigest()}" for key in keys.cast(pa.binary()).to_pylist()]

    alone = np.bincount(product)[product] == 1
    entries = Groups(pa.table({"product": product, "id": rows["source_product_id"]}), ["product", "id"])
    shares_entry = rows["source_product_id"].is_valid().to_numpy() & (entries.count()[entries.ids] > 1)
    method = pc.if_else(shares_entry, "catalogue", pa.array(methods, pa.string()).take(places))
    return {
        "product_id": pa.array(ids, pa.string()).take(product),
        "match_method": pc.if_else(alone, "single", method),
        "match_score": pa.array(np.array([spelling.name.score for spelling in spellings])[of_row], mask=alone),
    }


def _stores_of(rows: pa.Table, of_row: Codes) -> StoresOf:
    """Rows with no store count as one store: a catalogue, too, lists a product once."""
    pairs = np.sort(pc.unique(pa.array(of_row << 32 | distinct(rows["dispensary_id"])[1])))
    starts = np.searchsorted(pairs >> 32, np.arange(len(rows) + 1)).tolist()
    stores = (pairs & 0xFFFFFFFF).tolist()
    return lambda some: {store for each in some for store in stores[starts[each.number] : starts[each.number + 1]]}
