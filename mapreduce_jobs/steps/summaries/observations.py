"""What a listing contributes to the summaries: the choices a reviewer would ask about are made here."""

from collections.abc import Callable
from hashlib import blake2b

import pyarrow as pa
import pyarrow.compute as pc

UNKNOWN = "unknown"
INHALED = ("flower", "infused flower", "preroll", "infused preroll", "vape", "concentrate")
DOSED = ("edible", "beverage", "tincture", "capsule", "topical")

_COPIED = ("dispensary_name", "state", "city", "brand", "name", "product_id", "flavors", "claims", "youth_appeal")


def observe(products: pa.Table) -> pa.Table:
    """One row a listing that is not an accessory, with only values that are fit for a mean."""
    priced = has_real_price(products)
    price = pc.if_else(priced, products["price"], None)
    on_sale = pc.and_(priced, pc.less(products["sale_price"], price).fill_null(False))
    store = pc.coalesce(products["dispensary_id"], products["dispensary_name"])
    rows = pa.table(
        {name: products[name] for name in _COPIED}
        | {
            "dispensary_id": store,
            "store": _fingerprint(store),
            "product": _fingerprint(_product_at_store(products, store)),
            "description": _fingerprint(products["description"]),
            "form": analysis_form(products),
            "tax_basis": products["tax_basis"].fill_null(UNKNOWN),
            "market": pc.if_else(products["is_medical"], "medical", "recreational").fill_null(UNKNOWN),
            "net_g": pc.round(products["net_g"], 2),
            "thc_percent": thc_percent(products),
            "thc_mg_package": products["thc_mg_package"],
            "thc_mg_piece": products["thc_mg_piece"],
            "price": price,
            "price_per_g": pc.if_else(priced, products["price_per_g"], None),
            "price_per_5mg_thc": pc.if_else(priced, products["price_per_5mg_thc"], None),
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
    return rows.filter(pc.not_equal(rows["form"], "accessory"))


def analysis_form(products: pa.Table) -> pa.ChunkedArray:
    """The form, with infused flower and infused prerolls apart from the plain ones."""
    form = products["form"].fill_null("other")
    infused = pc.or_(products["is_infused"].fill_null(False), _flagged(products, "probably_infused"))
    infused = pc.and_(infused, pc.is_in(form, pa.array(["flower", "preroll"])))
    return pc.if_else(infused, pc.binary_join_element_wise("infused", form, " "), form)


def thc_percent(products: pa.Table) -> pa.ChunkedArray:
    """Total THC where it is known, else the stated THC. Delta-9 without its THCA would read as hemp."""
    stated = pc.if_else(pc.equal(products["thc_basis"], "delta9").fill_null(False), None, products["thc_pct"])
    return pc.coalesce(products["total_thc_pct"], stated)


def folded(names: pa.ChunkedArray) -> pa.ChunkedArray:
    """Names without case, accents, spaces or punctuation; null where nothing is left."""

    def fold(distinct: pa.Array) -> pa.Array:
        letters = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(distinct), "NFD"), r"[^\pL\pN]+", "")
        return pc.if_else(pc.equal(letters, ""), None, letters)

    return _once_each(names, fold)


def has_real_price(products: pa.Table) -> pa.ChunkedArray:
    return pc.and_not(pc.greater(products["price"], 0).fill_null(False), _flagged(products, "placeholder_price"))


def _flagged(products: pa.Table, flag: str) -> pa.ChunkedArray:
    return pc.match_substring(pc.binary_join(products["flags"], " "), flag).fill_null(False)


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
    coded = pc.dictionary_encode(texts.combine_chunks())
    return pa.chunked_array([convert(coded.dictionary).take(coded.indices)])
