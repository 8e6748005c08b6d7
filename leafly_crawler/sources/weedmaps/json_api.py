"""The JSON:API form of a menu: `data[].attributes`, with `meta.total`."""

from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Shape, as_object
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Menu, item_of
from leafly_crawler.sources.values import Json, as_id, child, children, number, or_null, required_text, text

ITEM = Shape(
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


def menus(reply: Reply, notes: set[str]) -> Iterator[Menu]:
    options = partial(_options, notes=notes)
    for found in ITEM.find(reply):
        items = (
            (_related(as_object(entry), "listing"), item_of(entry, as_object(entry).get("id"), options))
            for entry in found.entries
        )
        yield from found.menus(items, found.count("meta.total"), found.count("meta.page"))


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
    return {"variant_id": key, "variant": label, "size": size(label, item.get("grams_per_eighth"))} | fields.prices(
        price
    )


def size(label: str | None, grams_per_eighth: object) -> str | None:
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
