"""Saved replies of Sweed. The store is named in the request, and not in the reply."""

from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Found, Shape
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.menus import Menu, Reading, Traits
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import Json, as_id, child, children, number, or_null, required_text, text

PLATFORM = "sweed"
TRAITS = Traits("Sweed")

_ITEM = Shape(
    (b'"availableQty"', b'"promoPrice"', b'"pageSize"'),
    lambda entry: any("promoPrice" in option or "availableQty" in option for option in children(entry, "variants")),
    lambda page: page.get("list") == [] and {"total", "page", "pageSize"} <= page.keys(),
)


def recognises(reply: Reply) -> bool:
    return _ITEM.is_in(reply)


def read(reply: Reply) -> Reading:
    reading = Reading()
    options = partial(_options, notes=reading.notes)
    for found in _ITEM.find(reply):
        items = found.items(options)
        total, page = found.count("total"), found.count("page")
        reading.menus.append(Menu(None, items, total, _selection(found), page, wrapping=found.wrapping))
    return reading


def _selection(found: Found) -> str | None:
    filters = children(found.envelopes[0], "filters") if found.envelopes else []
    chosen = [option for kind in filters for option in children(kind, "options") if option.get("selected")]
    return ", ".join(filter(None, (or_null(text, option, "name") for option in chosen))) or None


def _options(item: Json, notes: set[str]) -> Iterator[Listing]:
    strain = child(item, "strain")
    product = {
        "name": required_text(item, "name"),
        **{key: or_null(text, child(item, key), "name", notes) for key in ("brand", "category", "subcategory")},
        "strain_name": or_null(text, strain, "name", notes),
        "strain_type": fields.strain_type(child(strain, "prevalence").get("name")),
        "image_url": fields.first_picture(item.get("images")),
        **fields.description(or_null(text, item, "description", notes)),
    }
    for variant in children(item, "variants") or [{}]:
        title, tests = text(variant, "name"), child(variant, "labTests")
        thc, cbd = child(tests, "thc"), child(tests, "cbd")
        yield RangedListing(
            **product,
            **_prices(variant),
            **fields.stock(or_null(number, variant, "availableQty", notes)),
            **fields.potency("thc", thc.get("value"), thc.get("unitAbbr"), notes),
            **fields.potency("cbd", cbd.get("value"), cbd.get("unitAbbr"), notes),
            variant_id=as_id(variant.get("id")) or title,
            variant=title,
            size=_size(variant, notes) or title,
            is_medical=fields.is_medical(variant.get("saleType")),
        )


def _size(variant: Json, notes: set[str]) -> str | None:
    """Only for a package of one: of several, it is not known whether `unitSize` is of each or of all."""
    size = child(variant, "unitSize")
    value, unit = or_null(number, size, "value", notes), or_null(text, size, "unitAbbr", notes)
    is_single = (or_null(number, variant, "unitsInPackage", notes) or 1) == 1
    return f"{value:g}{unit.lower()}" if value and unit and is_single else None


def _prices(variant: Json) -> Columns:
    promotions = children(variant, "promos")
    is_conditional = bool(promotions) and all(each.get("isConditional") or each.get("isBogo") for each in promotions)
    titles = "; ".join(filter(None, (or_null(text, each, "shortName") for each in promotions)))
    reduced = None if is_conditional else number(variant, "promoPrice")
    return fields.prices(number(variant, "price"), reduced) | {"deal_title": titles or None}
