"""Saved replies of Weedmaps: menus in its JSON:API and discovery forms, and its store objects."""

import re
from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.schema.places import state_code
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Shape
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.menus import Menu, NotAMenu, Reading, Traits
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import (
    Json,
    as_id,
    child,
    children,
    count,
    number,
    or_null,
    required_id,
    required_text,
    text,
    yes_no,
)

PLATFORM = "weedmaps"
TRAITS = Traits("Weedmaps")

_ITEM = Shape(
    (b'"menu_item"', b'"per_page"'),
    lambda entry: entry.get("type") == "menu_item" and "attributes" in entry,
    lambda page: page.get("data") == [] and {"page", "per_page", "total"} <= child(page, "meta").keys(),
)

# The keys of `prices`, and the labels that `variants` has for the same sizes.
_LABELS = {
    "unit": "each",
    "half_gram": "1/2 g",
    "gram": "1 g",
    "two_grams": "2 g",
    "eighth": "1/8 oz",
    "quarter": "1/4 oz",
    "half_ounce": "1/2 oz",
    "ounce": "1 oz",
}
_KEYS = {label: key for key, label in _LABELS.items()}

_DISCOVERY_ITEM = Shape(
    (b'"edge_category"', b'"total_menu_items"'),
    lambda entry: "edge_category" in entry and any(isinstance(entry.get(key), dict) for key in ("price", "prices")),
    lambda page: child(page, "data").get("menu_items") == [] and "total_menu_items" in child(page, "meta"),
)
_SEARCH_HIT = Shape(
    (b'"price_stats"',), lambda entry: "edge_category" in entry and "listing" in child(entry, "variant")
)

_SLUG = re.compile(r"/listings/[^/]+/([^/]+)/menu_items")

_STORE = Shape((b'"wmid"',), lambda entry: {"wmid", "id", "slug", "name"} <= entry.keys() and "price" not in entry)

_LICENSES = {"hybrid": "both", "medical": "medical", "recreational": "recreational"}


def recognises(reply: Reply) -> bool:
    return any(shape.is_in(reply) for shape in (_ITEM, _DISCOVERY_ITEM, _SEARCH_HIT, _STORE))


def read(reply: Reply) -> Reading:
    reading = Reading()
    reading.menus += _menus(reply, reading.notes)
    _STORE.add_stores(reply, partial(_store, notes=reading.notes), reading)
    reading.menus += _discovery_menus(reply, reading)
    if not reading.menus and _SEARCH_HIT.is_in(reply):
        raise NotAMenu("a search across stores, which shows one store's offer for each product and is not a menu")
    return reading


def _menus(reply: Reply, notes: set[str]) -> Iterator[Menu]:
    """The JSON:API form of a menu: `data[].attributes`, with `meta.total`."""
    for found in _ITEM.find(reply):
        items = found.items(partial(_options, notes=notes))
        total, page = found.count("meta.total"), found.count("meta.page")
        yield from found.menus(items, partial(_related, kind="listing"), total, page)


def _related(entry: Json, kind: str) -> str | None:
    return as_id(child(child(child(entry, "relationships"), kind), "data").get("id"))


def _options(entry: Json, notes: set[str]) -> Iterator[Listing]:
    item = child(entry, "attributes")
    category = or_null(text, item, "category_name", notes)
    product = {
        "name": required_text(item, "name"),
        "source_product_id": _related(entry, "product"),
        "brand": or_null(text, item, "brand_name", notes),
        "category": category,
        "subcategory": or_null(text, child(item, "sub_category"), "name", notes),
        "is_medical": fields.is_medical(item.get("license_type")),
        "strain_type": fields.strain_type(item.get("genetics")),
        "image_url": or_null(text, item, "picture_url", notes),
        **fields.description(or_null(text, item, "body", notes)),
        **fields.stock(or_null(number, item, "inventory_quantity", notes)),
        **_potencies(item, category, notes),
        **fields.lab_results(children(item, "measurements")),
        **_deal(child(item, "sale"), notes),
    }
    if child(item, "prices").get("prices_other"):
        notes.add("some products have prices under prices_other, which are not read")
    for option in list(_offers(item, notes)) or [{}]:
        yield RangedListing(**(product | option))


def _offers(item: Json, notes: set[str]) -> Iterator[Columns]:
    """`prices` has 0 for a size that is not offered. `variants` repeats it, adds to it, or is empty."""
    offered = {key: price for key in _LABELS if (price := number(child(item, "prices"), f"price_{key}"))}
    for variant in children(item, "variants"):
        label = text(variant, "label") or text(variant, "name") or "each"
        key = _KEYS.get(label, label)
        if price := number(child(variant, "price"), "amount"):
            if offered.pop(key, price) != price:
                notes.add("some products' prices and variants disagree, and the variant's price was taken")
            option = _option(key, price, item) | {"currency": or_null(text, child(variant, "price"), "currency", notes)}
            quantity = or_null(number, variant, "inventory_quantity", notes)
            yield option if quantity is None else option | fields.stock(quantity)
    for key, price in offered.items():
        yield _option(key, price, item)


def _option(key: str, price: float, item: Json) -> Columns:
    label = _LABELS.get(key, key)
    size = _size(label, item.get("grams_per_eighth"))
    return {"variant_id": key, "variant": label, "size": size, **fields.prices(price)}


def _size(label: str | None, grams_per_eighth: object) -> str | None:
    """A store may sell an eighth of another weight than 3.5 g."""
    grams = or_null(number, {"grams": str(grams_per_eighth).removesuffix("grams")}, "grams")
    if label == "1/8 oz" and grams and grams != 3.5:
        return f"{grams:g} g"
    return None if label == "each" else label


def _potencies(item: Json, category: str | None, notes: set[str]) -> Columns:
    """A product may be measured in both percent and milligrams. `cannabinoids` repeats a figure without its unit."""
    preferred = "mg" if fields.is_dosed(category) else "%"
    measurements = sorted(children(item, "measurements"), key=lambda entry: entry.get("unit") == preferred)
    found: Columns = {}
    for name in ("thc", "thca", "cbd"):
        found |= fields.potency(name, child(item, "cannabinoids").get(name), None, notes)
        for entry in measurements:
            if str(entry.get("name")).lower() == name:
                found |= fields.potency(name, entry.get("value"), entry.get("unit"), notes)
    return found


def _deal(sale: Json, notes: set[str]) -> Columns:
    if not sale:
        return {}
    notes.add(
        "some products are marked as on sale, and the reply does not say whether their price is before or after it, "
        "so sale_price is empty and the discount is in deal_discount_amount"
    )
    kind = or_null(text, sale, "type", notes)
    return {
        "deal_kind": "sale",
        "deal_discount_type": "percent" if kind == "percentage" else kind,
        "deal_discount_amount": or_null(number, sale, "amount", notes),
    }


def _discovery_menus(reply: Reply, reading: Reading) -> Iterator[Menu]:
    """The discovery form of a menu: `data.menu_items[]`. Only its address names the store."""
    address = _SLUG.search(reply.url or "")
    slug = address[1] if address else None
    store_id = reading.stores[0].dispensary_id if len(reading.stores) == 1 else None
    for found in _DISCOVERY_ITEM.find(reply):
        items = found.items(partial(_discovery_options, notes=reading.notes))
        yield Menu(store_id, items, found.count("meta.total_menu_items"), store_slug=slug, wrapping=found.wrapping)


def _discovery_options(item: Json, notes: set[str]) -> Iterator[Listing]:
    """`category` may be a strain type. The kind of product is `edge_category`, or the first of its ancestors."""
    edge, measured = child(item, "edge_category"), child(child(item, "metrics"), "aggregates")
    ancestors = children(edge, "ancestors")
    product = {
        "name": required_text(item, "name"),
        "brand": or_null(text, child(item, "brand_endorsement"), "brand_name", notes)
        or or_null(text, child(item, "brand"), "name", notes),
        "category": or_null(text, ancestors[0] if ancestors else edge, "name", notes),
        "subcategory": or_null(text, edge, "name", notes) if ancestors else None,
        "strain_type": fields.strain_type(child(item, "category").get("name")),
        "is_medical": fields.is_medical(item.get("license_type")),
        "deal_title": or_null(text, item, "current_deal_title", notes),
        "image_url": or_null(text, child(item, "avatar_image"), "original_url", notes),
        **fields.potency("thc", measured.get("thc"), measured.get("thc_unit"), notes),
        **fields.potency("cbd", measured.get("cbd"), measured.get("cbd_unit"), notes),
    }
    # `prices` has every size, by unit, and `price` repeats one of them.
    sizes = child(item, "prices")
    offers = [offer for unit in sizes for offer in children(sizes, unit) or [child(sizes, unit)] if offer]
    if (shown := child(item, "price")) and shown.get("label") not in [offer.get("label") for offer in offers]:
        offers.append(shown)
    for offer in offers or [{}]:
        yield RangedListing(**product, **_discovery_option(offer, sizes.get("grams_per_eighth")))


def _discovery_option(offer: Json, grams_per_eighth: object) -> Columns:
    label, paid = text(offer, "label"), number(offer, "price")
    listed = number(offer, "original_price") if offer.get("on_sale") else None
    option = {"variant_id": label, "variant": label, "size": _size(label, grams_per_eighth)}
    return option | fields.prices(listed or paid, paid)


def _store(entry: Json, notes: set[str]) -> Dispensary:
    """Weedmaps calls a store a listing."""
    state, ordering = or_null(text, entry, "state", notes), child(entry, "online_ordering")
    return Dispensary(
        dispensary_id=required_id(entry, "id"),
        slug=or_null(text, entry, "slug", notes),
        name=required_text(entry, "name"),
        address=or_null(text, entry, "address", notes),
        city=or_null(text, entry, "city", notes),
        state=state and (state_code(state) or state),
        zip=or_null(text, entry, "zip_code", notes),
        latitude=or_null(number, entry, "latitude", notes),
        longitude=or_null(number, entry, "longitude", notes),
        time_zone=or_null(text, entry, "timezone", notes),
        phone=or_null(text, entry, "phone_number", notes),
        rating=or_null(number, entry, "rating", notes) or None,
        review_count=or_null(count, entry, "reviews_count", notes),
        has_delivery=or_null(yes_no, ordering, "enabled_for_delivery", notes),
        has_pickup=or_null(yes_no, ordering, "enabled_for_pickup", notes),
        license_type=_LICENSES.get(or_null(text, entry, "license_type", notes) or ""),
        tier=or_null(text, entry, "package_level", notes),
        menu_status="no_menu" if or_null(count, entry, "menu_items_count", notes) == 0 else None,
        url=or_null(text, entry, "web_url", notes),
    )
