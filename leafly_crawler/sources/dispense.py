"""Saved replies of Dispense, which state no total."""

from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Shape
from leafly_crawler.sources.menus import Reading, Traits
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import Json, as_id, child, children, number, or_null, required_text, text

PLATFORM = "dispense"
TRAITS = Traits("Dispense")

_ITEM = Shape(
    (b'"venue"',),
    lambda entry: "venue" in entry and ("priceWithDiscounts" in entry or "cannabisComplianceType" in entry),
)


def recognises(reply: Reply) -> bool:
    return _ITEM.is_in(reply)


def read(reply: Reply) -> Reading:
    reading = Reading()
    options = partial(_options, notes=reading.notes)
    for found in _ITEM.find(reply):
        reading.menus += found.menus(found.items(options, _id), lambda item: item.get("venue"), found.greater_total())
    return reading


def _id(item: Json) -> str | None:
    return as_id(item.get("id") or item.get("_id"))


def _options(item: Json, notes: set[str]) -> Iterator[Listing]:
    """A variant is a whole product. The list of them may repeat the item, or be empty."""
    others = [variant for variant in children(item, "variants") if _id(variant) != _id(item)]
    shared = {key: item.get(key) for key in ("name", "brand", "cannabisComplianceType", "subType", "description")}
    return (_listing(option, notes) for option in [item, *(shared | variant for variant in others)])


def _listing(item: Json, notes: set[str]) -> Listing:
    labs, grams = child(item, "labs"), or_null(number, item, "weightInGrams", notes)
    # A store names its own categories, as in "Staff picks", so the regulator's kind comes first.
    kind = or_null(text, item, "cannabisComplianceType", notes) or or_null(text, item, "productCategoryName", notes)
    return RangedListing(
        variant_id=_id(item),
        name=required_text(item, "name"),
        brand=or_null(text, child(item, "brand"), "name", notes),
        category=kind,
        subcategory=or_null(text, item, "subType", notes),
        size=or_null(text, item, "weightFormatted", notes)
        or (fields.option_size(f"{grams:g}g", kind) if grams else None),
        strain_type=fields.strain_type(item.get("cannabisType")),
        image_url=or_null(text, item, "image", notes),
        url=or_null(text, item, "productUrl", notes),
        **fields.description(or_null(text, item, "description", notes)),
        **fields.prices(number(item, "price"), number(item, "priceWithDiscounts")),
        **fields.stock(or_null(number, item, "quantity", notes)),
        **fields.potency("thc", _ends(labs, "thc"), labs.get("thcContentUnit"), notes),
        **fields.potency("cbd", _ends(labs, "cbd"), labs.get("cbdContentUnit"), notes),
        **fields.potency("thca", labs.get("thcA"), labs.get("thcAContentUnit"), notes),
    )


def _ends(labs: Json, name: str) -> list[object]:
    return [labs[name], labs.get(f"{name}Max") or None] if labs.get(name) else []
