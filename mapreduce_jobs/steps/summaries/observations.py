"""What a listing contributes to the summaries: the choices a reviewer would ask about are made here."""

from collections.abc import Callable
from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import filtered, whole
from mapreduce_jobs.sectors.common.columns import ACCESSORY
from mapreduce_jobs.sectors.common.countries import TOGETHER, Countries
from mapreduce_jobs.sectors.common.measures import Measures
from mapreduce_jobs.stats.groups import flagged, has_term
from mapreduce_jobs.stats.tables import UNKNOWN
from mapreduce_jobs.steps.by_sector import column_by_sector
from mapreduce_jobs.steps.matching.known_brands import words_of
from mapreduce_jobs.steps.products import PRODUCTS

_COPIED = ("dispensary_name", "state", "city", "name", "product_id")


def observe(products: pa.Table, measures: Measures, countries: Countries) -> pa.Table:
    """One row a listing of one sector that is not an accessory, with only values that are fit for a mean."""
    products = PRODUCTS.conform(products)
    priced, impossible = has_real_price(products), _has_impossible_figure(products)
    price = pc.if_else(priced, products["price"], None)
    on_sale = pc.and_(priced, pc.less(products["sale_price"], price).fill_null(False))
    store = pc.coalesce(products["dispensary_id"], products["dispensary_name"])
    values = dict(zip(products.column_names, products.columns, strict=True)) | measures.values(products)
    figures = (*measures.also_reads, *(measure.name for measure in measures.strengths))
    rows = pa.table(
        {name: values[name] for name in (*_COPIED, *measures.prevalence)}
        | {name: pc.if_else(impossible, None, values[name]) for name in figures}
        | {measure.name: pc.if_else(priced, values[measure.name], None) for measure in measures.unit_prices}
        | {
            "brand": _once_each(products["brand"], _without_placeholders),
            "dispensary_id": store,
            "store": _fingerprint(store),
            "product": _fingerprint(_product_at_store(products, store)),
            "description": _fingerprint(products["description"]),
            "is_described": products["description"].is_valid(),
            "form": measures.form(products),
            "tax_basis": products["tax_basis"].fill_null(UNKNOWN),
            "market": pc.if_else(products["is_medical"], "medical", "recreational").fill_null(UNKNOWN),
            "currency": products["currency"].fill_null(UNKNOWN),
            "country": pc.if_else(products["currency"].is_valid(), TOGETHER, countries.of(products)),
            "price": price,
            "discount_percent": pc.if_else(
                on_sale, pc.divide(pc.multiply(pc.subtract(price, products["sale_price"]), 100), price), None
            ),
            # A crawled row would have shown a sale. A user's table may simply lack the column.
            "shows_sales": pc.or_(
                products["sale_price"].is_valid(),
                pc.and_(products["variant_id"].is_valid(), products["url"].is_valid()),
            ),
        }
    )
    return filtered(rows, pc.not_equal(rows["form"], ACCESSORY).fill_null(False))


def analysis_form(products: pa.Table) -> pa.ChunkedArray:
    """Each row's form as its sector's summaries group it."""
    return column_by_sector(products, lambda sector, own: sector.measures.form(own))


def folded(names: pa.ChunkedArray) -> pa.ChunkedArray:
    """Names without case, accents, spaces or punctuation; null where nothing is left."""

    def fold(distinct: pa.Array) -> pa.Array:
        letters = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(distinct), "NFD"), r"[^\pL\pN]+", "")
        return pc.if_else(pc.equal(letters, ""), None, letters)

    return _once_each(names, fold)


def has_real_price(products: pa.Table) -> pa.ChunkedArray:
    unusable = flagged(products, "placeholder_price|implausible_.*")
    return pc.and_not(pc.greater(products["price"], 0).fill_null(False), unusable)


def _without_placeholders(brands: pa.Array) -> pa.Array:
    return pa.array([brand if words_of(brand) else None for brand in brands.to_pylist()], pa.string())


def _has_impossible_figure(products: pa.Table) -> pa.ChunkedArray:
    """Such a listing was mistyped or misread, so its other figures are in doubt too. A bad price spoils only prices."""
    return has_term(products["flags"], "implausible_.*", but=["implausible_price"])


def _product_at_store(products: pa.Table, store: pa.ChunkedArray) -> pa.ChunkedArray:
    """What price options share: the menu item, else a store, brand and name. Any other row stands alone."""
    return pc.coalesce(
        pc.binary_join_element_wise("item", store.fill_null(""), products["menu_item_id"], "\t"),
        pc.binary_join_element_wise("name", store, products["brand"].fill_null(""), products["name"], "\t"),
        pc.binary_join_element_wise("row", products["listing_id"], "\t"),
    )


def _fingerprint(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    """Eight bytes that stand for a text through the shuffle."""

    def digest(distinct: pa.Array) -> pa.Array:
        digests = b"".join([blake2b(text, digest_size=8).digest() for text in distinct.cast("binary").to_pylist()])
        return pa.Array.from_buffers(pa.int64(), len(distinct), [None, pa.py_buffer(digests)])

    return _once_each(texts, digest)


def _once_each(texts: pa.ChunkedArray, convert: Callable[[pa.Array], pa.Array]) -> pa.ChunkedArray:
    coded = pc.dictionary_encode(whole(texts))
    return pa.chunked_array([convert(coded.dictionary).take(coded.indices)])
