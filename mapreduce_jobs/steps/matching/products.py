"""Give each listing the id of its product. Needs every listing of a block in one call."""

from collections import defaultdict
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows, with_columns
from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.sectors.common.measures import Attached
from mapreduce_jobs.sectors.common.sector import Sector
from mapreduce_jobs.sectors.known import DEFAULT
from mapreduce_jobs.steps.by_sector import rejoined, split_by_sector
from mapreduce_jobs.steps.matching.blocks import keys_in_sector, read_key
from mapreduce_jobs.steps.matching.grouping import Name, choose_leaders
from mapreduce_jobs.steps.matching.names import run_together, telling_words

# Without a brand, "Blue Dream" in two stores is two makers' product. A name this long carries its brand itself.
WORDS_THAT_NAME_A_BRAND = 4


class Spelling(NamedTuple):
    """One way in which listings spell a product."""

    block: str
    name: Name
    variety: str
    is_vague: bool  # too little to follow from store to store


def add_product_ids(rows: pa.Table, attached: Attached | None = None) -> pa.Table:
    return rejoined(rows, [_matched(own, sector) for sector, own in split_by_sector(rows)])


def _matched(rows: pa.Table, sector: Sector) -> pa.Table:
    matching = sector.matching
    keys, spelling_of_row = distinct_rows(_spelt(rows, matching))
    blocks: defaultdict[str, dict[str, Name]] = defaultdict(dict)
    spellings = []
    for count, block, text, brand, catalogue_id in zip(
        np.bincount(spelling_of_row).tolist(), *keys.to_pydict().values(), strict=True
    ):
        said = read_key(block, matching)
        words, variety = telling_words(text or "", brand, said, matching)
        is_vague = said.is_vague(words, variety) or (block[0] == "|" and len(words) < WORDS_THAT_NAME_A_BRAND)
        if is_vague and catalogue_id and words:
            block, is_vague = catalogue_id + block, False  # the catalogue entry says what the listing does not
        key = " ".join(in_order := sorted(words))
        name = blocks[block].get(key) or blocks[block].setdefault(key, Name(in_order, key))
        name.listings += count
        name.joined.add(run_together(words))
        if catalogue_id:
            name.catalogue_ids.add(catalogue_id)
        spellings.append(Spelling(block, name, variety, is_vague))
    for names in blocks.values():
        if len(names) > 1:
            choose_leaders(names.values(), matching.descriptive)
    return with_columns(rows, _match_columns(rows, spellings, spelling_of_row, sector))


def _spelt(rows: pa.Table, matching: Matching) -> pa.Table:
    # A size that extraction could not read still tells two price options apart, so it joins the name.
    unread = pc.is_null(pc.coalesce(*(rows[name] for name in matching.sizes))) if matching.sizes else True
    size = pc.if_else(pc.and_(unread, pc.match_substring_regex(rows["size"], r"[02-9]|1\d")), rows["size"], None)
    name = pc.binary_join_element_wise(pc.coalesce(rows["name"], rows["description"]), size, " ", null_handling="skip")
    return pa.table(
        [keys_in_sector(rows, matching), name, rows["brand"], rows["source_product_id"]],
        ["block", "name", "brand", "id"],
    )


def _products(spellings: list[Spelling]) -> list[str]:
    """Each spelling's product, as text. Stores may leave out a variety, so it counts only where two differ."""
    products = [f"{spelling.block}|{(spelling.name.leader or spelling.name).text}" for spelling in spellings]
    types = defaultdict(set)
    for product, spelling in zip(products, spellings, strict=True):
        if spelling.variety:
            types[product].add(spelling.variety)
    return [
        f"{product}|{kind}" if kind and (len(types[product]) > 1 or not name.words) else product
        for product, (_, name, kind, _) in zip(products, spellings, strict=True)
    ]


def _match_columns(rows: pa.Table, spellings: list[Spelling], of_row: Codes, sector: Sector) -> dict[str, pa.Array]:
    is_vague = np.array([spelling.is_vague for spelling in spellings])[of_row]
    store = pc.if_else(is_vague, pc.coalesce(rows["dispensary_id"], rows["listing_id"]), "")
    keys, product = distinct(pc.binary_join_element_wise(pa.array(_products(spellings)).take(of_row), store, "@"))
    mark = b"" if sector is DEFAULT else sector.name.encode()  # no two sectors share an id
    # The letter stops a spreadsheet from reading an id such as 12e45 as a number.
    ids = [f"p{blake2b(mark + key, digest_size=8).hexdigest()}" for key in keys.cast(pa.binary()).to_pylist()]
    alone = np.bincount(product)[product] == 1
    _, entry = distinct_rows(pa.table({"product": product, "id": rows["source_product_id"]}))
    shares_entry = pc.is_valid(rows["source_product_id"]).to_numpy() & (np.bincount(entry)[entry] > 1)
    methods = pa.array([spelling.name.method for spelling in spellings]).take(of_row)
    return {
        "product_id": pa.array(ids).take(product),
        "match_method": pc.if_else(alone, "single", pc.if_else(shares_entry, "catalogue", methods)),
        "match_score": pa.array(np.array([spelling.name.score for spelling in spellings])[of_row], mask=alone),
    }
