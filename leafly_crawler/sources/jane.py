"""Saved replies of Jane. Past a store's first records it sends only ids, so a saved menu is seldom whole."""

from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Shape
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.menus import Item, Reading, Traits, item_of
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import (
    Json,
    as_id,
    as_object,
    child,
    children,
    count,
    number,
    or_null,
    reject_record,
    required_text,
    text,
)

PLATFORM = "jane"
TRAITS = Traits("Jane")

_SIZES = {
    "each": None,
    "half_gram": "0.5 g",
    "gram": "1 g",
    "two_gram": "2 g",
    "eighth_ounce": "1/8 oz",
    "quarter_ounce": "1/4 oz",
    "half_ounce": "1/2 oz",
    "ounce": "1 oz",
}


def _is_stub(record: Json) -> bool:
    is_bare = not record.get("search_attributes") and record.keys().isdisjoint(("name", "title", "price"))
    return is_bare and "object_id" in record and "product_id" in record


def _attributes(record: Json) -> Json:
    return child(record, "search_attributes") or record


def _is_record(record: Json) -> bool:
    attributes = _attributes(record)
    return _is_stub(record) or (isinstance(attributes.get("available_weights"), list) and "kind" in attributes)


_RECORD = Shape((b'"available_weights"', b'"object_id"'), _is_record)


def recognises(reply: Reply) -> bool:
    return _RECORD.is_in(reply)


def read(reply: Reply) -> Reading:
    reading = Reading()
    for found in _RECORD.find(reply):
        records = list(map(as_object, found.entries))
        items = [_item(record, reading.notes) for record in records]
        reading.menus += found.menus(items, _store_id, found.greater_total())
        by_store = {_store_id(record): record for record in records}
        reading.stores += [_store(store_id, record) for store_id, record in by_store.items() if store_id]
    return reading


def _store_id(record: Json) -> str | None:
    return as_id(_attributes(record).get("store_id"))


def _store(store_id: str, record: Json) -> Dispensary:
    point = child(_attributes(record), "_geoloc")
    return Dispensary(
        store_id,
        name=or_null(text, record, "store_name_scraped") or "",
        latitude=or_null(number, point, "lat"),
        longitude=or_null(number, point, "lng"),
    )


def _item(record: Json, notes: set[str]) -> Item:
    item = _attributes(record)
    item_id = record.get("object_id") or item.get("objectID") or item.get("product_id")
    if _is_stub(record):
        reject = Reject("import", "listing", "the reply gives only the product's id", record=reject_record(record))
        return Item(str(as_id(item_id)), rejects=[reject], is_stub=True)
    return item_of(item, item_id, partial(_options, notes=notes))


def _options(item: Json, notes: set[str]) -> Iterator[Listing]:
    markets = item.get("store_types")
    product = {
        "name": required_text(item, "name"),
        "source_product_id": as_id(item.get("product_id")),
        "brand": or_null(text, item, "brand", notes),
        "category": or_null(text, item, "kind", notes),
        "subcategory": or_null(text, item, "root_subtype", notes) or or_null(text, item, "kind_subtype", notes),
        "strain_type": fields.strain_type(item.get("category")),
        "is_medical": fields.is_medical(*markets) if isinstance(markets, list) else None,
        "rating": or_null(number, item, "aggregate_rating", notes) or None,
        "review_count": or_null(count, item, "review_count", notes),
        "image_url": fields.first_picture(item.get("image_urls")),
        **fields.description(or_null(text, item, "description", notes)),
    }
    listed = item.get("available_weights")
    weights = [str(weight).replace(" ", "_") for weight in listed] if listed and isinstance(listed, list) else ["each"]
    for weight in weights:
        # An odd size, such as 4.2 g, is sold under a standard weight and stated in `amount`.
        amount = or_null(text, item, "amount", notes) if len(weights) == 1 else None
        prices = fields.prices(number(item, f"price_{weight}"), number(item, f"discounted_price_{weight}"))
        yield RangedListing(
            **product,
            **prices,
            **_potencies(item, weight, len(weights) == 1, notes),
            **fields.lab_results(_tests(item, weight), "compound_name"),
            variant_id=weight,
            variant=weight.replace("_", " "),
            size=amount or _SIZES.get(weight, weight.replace("_", " ")),
            deal_title=or_null(text, item, "special_title", notes) if prices["sale_price"] else None,
        )


def _potencies(item: Json, weight: str, is_only_weight: bool, notes: set[str]) -> Columns:
    """Each weight is a batch with its own tests, and `percent_thc` is only one of them."""
    batches = children(item, "inventory_potencies")
    batch = next((entry for entry in batches if entry.get("price_id") == weight), {})
    found: Columns = {}
    for name in ("thc", "cbd"):
        if is_only_weight or not batches:
            found |= fields.potency(name, item.get(f"percent_{name}"), "%", notes)
        if weight != "each":  # the batch's figure has no unit, and is a percentage only for what is sold by weight
            found |= fields.potency(name, batch.get(f"{name}_potency"), "%", notes)
    for test in _tests(item, weight):
        if test.get("compound_name") == "THCA":
            found |= fields.potency("thca", test.get("value"), test.get("unit"), notes)
    return found


def _tests(item: Json, weight: str) -> Iterator[Json]:
    for batch in children(item, "lab_results"):
        if batch.get("price_id") == weight:
            yield from children(batch, "lab_results")
