"""Saved items of Joint, which passes on a store's Dutchie menu in a shape of its own."""

from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Shape
from leafly_crawler.sources.menus import Reading, Traits
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import Json, as_id, children, number, or_null, required_text, text, yes_no

PLATFORM = "joint"
TRAITS = Traits("Joint")

_ITEM = Shape((b'"jointId"',), lambda entry: {"jointId", "businessId", "variants"} <= entry.keys())


def recognises(reply: Reply) -> bool:
    return _ITEM.is_in(reply)


def read(reply: Reply) -> Reading:
    reading = Reading()
    options = partial(_options, notes=reading.notes)
    for found in _ITEM.find(reply):
        items = found.items(options, lambda item: item.get("jointId"))
        reading.menus += found.menus(items, lambda item: item.get("businessId"), found.greater_total())
    return reading


def _options(item: Json, notes: set[str]) -> Iterator[Listing]:
    category = or_null(text, item, "category", notes)
    subcategory = or_null(text, item, "subCategory", notes)
    product = {
        "name": required_text(item, "name"),
        "source_product_id": as_id(item.get("globalProductId")),
        "brand": or_null(text, item, "brandName", notes),
        "category": category,
        "subcategory": None if subcategory == "DEFAULT" else subcategory,
        "strain_type": fields.strain_type(item.get("strainType")),
        "is_staff_pick": or_null(yes_no, item, "staffPick", notes),
        "image_url": or_null(text, item, "primaryImage", notes),
        **fields.description(or_null(text, item, "description", notes)),
        **fields.thca(item, "cannabinoids", notes),
        **fields.lab_results(children(item, "cannabinoids")),
    }
    for name in ("Thc", "Cbd"):
        ends = [item.get(f"potency{name}Range{end}") for end in ("Low", "High")]
        product |= fields.potency(name.lower(), ends, item.get(f"potency{name}Unit"), notes)
    for variant in children(item, "variants") or [{}]:
        label = text(variant, "option")
        size = fields.option_size(label, category)
        titles = (or_null(text, special, "specialName", notes) for special in children(variant, "appliedSpecials"))
        yield RangedListing(
            **product,
            **fields.prices(number(variant, "price"), number(variant, "specialPrice")),
            **fields.stock(or_null(number, variant, "quantity", notes)),
            variant_id=as_id(variant.get("jointId")) or label,
            variant=size and label,
            size=size,
            is_medical=fields.is_medical(variant.get("menuType")),
            deal_title="; ".join(filter(None, titles)) or None,
        )
