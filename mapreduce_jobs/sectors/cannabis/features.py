"""Add the features to a table of cleaned listings.

Menus repeat themselves, so each distinct text is read once and each distinct reading is resolved once. Arrow then
spreads the values and their evidence over the rows.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct, distinct_rows, map_distinct, with_columns
from leafly_crawler.schema.columns import TEXT, WORDS
from leafly_crawler.schema.evidence import EVIDENCE
from mapreduce_jobs.sectors.cannabis.columns import FEATURE_COLUMNS
from mapreduce_jobs.sectors.cannabis.extract import extract
from mapreduce_jobs.sectors.cannabis.listing import Fields, Listing
from mapreduce_jobs.sectors.cannabis.prices import unit_prices
from mapreduce_jobs.sectors.cannabis.reading import NOTHING, Reading, read_description, read_name, title_of
from mapreduce_jobs.sectors.cannabis.word_lists import Words
from mapreduce_jobs.sectors.found import FIELD, Found

RULES_VERSION = "1"  # raise it with any change that can alter a value


def add_features(listings: pa.Table, words: Words) -> tuple[pa.Table, pa.Table]:
    """The listings with their features, and the evidence for each value."""
    results, rows = _extract_distinct(listings, words)
    types = {column.name: column.type for column in FEATURE_COLUMNS} | {"strain_type": TEXT}
    values = pa.array([found.values for found in results], pa.struct(types))
    columns = {name: values.field(name).take(rows) for name in types}
    flags = pa.array([sorted(found.flags) for found in results], WORDS).take(rows)
    products = with_columns(listings, columns | {"flags": _joined(listings["flags"].combine_chunks(), flags)})
    prices, price_evidence = unit_prices(products)
    evidence = pa.concat_tables([_evidence(results, rows), *price_evidence])
    ids = pa.DictionaryArray.from_arrays(
        evidence["row"].combine_chunks().cast(pa.int32()), listings["listing_id"].combine_chunks()
    )
    return with_columns(products, prices), evidence.set_column(0, "listing_id", ids)


def _extract_distinct(listings: pa.Table, words: Words) -> tuple[list[Found], Codes]:
    """The distinct results, and each row's position in them."""
    is_blurb = pc.fill_null(pc.equal(listings["description_origin"], "brand_blurb"), False)
    is_untitled = pc.and_(pc.is_null(listings["name"]), pc.invert(is_blurb))
    titles = map_distinct(pc.if_else(is_untitled, listings["description"], None), title_of)
    categories = (listings["source_category"], listings["subcategory"])
    category = pc.binary_join_element_wise(*categories, " / ", null_handling="replace")
    texts = {
        "name": _read(pc.coalesce(listings["name"], titles), lambda text: read_name(text, words)),
        "description": _read(listings["description"], lambda text: read_description(text, words)),
        "category": _read(category, lambda text: read_name(text, words, FIELD)),
        "strain_type": _read(listings["strain_type"], lambda text: read_name(text, words, FIELD)),
        "strain_description": _read(listings["strain_description"], lambda text: read_description(text, words)),
    }
    marks = {"is_variant": pc.is_valid(listings["variant_id"]), "is_blurb": is_blurb, "is_untitled": is_untitled}
    known = with_columns(listings, marks | {name: pa.array(codes) for name, (_, codes) in texts.items()})
    keys, rows = distinct_rows(known.select([*Fields._fields, *texts]))
    fields = map(Fields._make, zip(*(keys[name].to_pylist() for name in Fields._fields), strict=True))
    readings = ([read[code] for code in keys[name].to_pylist()] for name, (read, _) in texts.items())
    return [extract(Listing._make(parts)) for parts in zip(fields, *readings, strict=True)], rows


def _read(column: pa.ChunkedArray, read: Callable[[str], Reading]) -> tuple[list[Reading], Codes]:
    """The distinct readings of a column, and each row's position in them."""
    texts, positions = distinct(column)
    codes = {NOTHING: 0}
    of_text = [codes.setdefault(read(text), len(codes)) if text else 0 for text in texts.to_pylist()]
    return list(codes), np.array(of_text, np.int64)[positions]


def _joined(first: pa.Array, second: pa.Array) -> pa.Array:
    """Two list columns as one, row by row."""
    rows = np.concatenate([pc.list_parent_indices(lists).to_numpy() for lists in (first, second)])
    values = pa.concat_arrays([first.flatten(), second.flatten()]).take(np.argsort(rows, kind="stable"))
    offsets = np.concatenate([[0], np.bincount(rows, minlength=len(first)).cumsum()])
    return pa.ListArray.from_arrays(offsets, values, WORDS)


def _evidence(results: list[Found], rows: Codes) -> pa.Table:
    lines = [line for found in results for line in found.evidence]
    lengths = np.array([len(found.evidence) for found in results], np.int64)
    of_row = lengths[rows]
    row = np.repeat(np.arange(len(rows)), of_row)
    line = np.arange(len(row)) + np.repeat((lengths.cumsum() - lengths)[rows] - (of_row.cumsum() - of_row), of_row)
    columns = {
        name: pa.array([entry[at] for entry in lines], TEXT).dictionary_encode().take(line)
        for at, name in enumerate(EVIDENCE.names[1:])
    }
    return pa.table({"row": row} | columns)
