"""Saved replies of Dutchie: its own menus, whose options are parallel arrays, and the items of Dutchie Plus."""

from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Found, Shape
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.menus import Menu, Reading, Traits
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import BadValue, Json, as_id, child, children, number, or_null, required_text, text

PLATFORM = "dutchie"
TRAITS = Traits("Dutchie")

_ITEM = Shape(
    (b'"Options"', b'"queryInfo"'),
    lambda entry: "Options" in entry and not entry.keys().isdisjoint(("DispensaryID", "recPrices", "medicalPrices")),
    lambda page: page.get("products") == [] and "totalCount" in child(page, "queryInfo"),
)
_PLUS_ITEM = Shape(
    (b'"priceRec"', b'"priceMed"'),
    lambda entry: any("priceRec" in variant or "priceMed" in variant for variant in children(entry, "variants")),
)


def recognises(reply: Reply) -> bool:
    return _ITEM.is_in(reply) or _PLUS_ITEM.is_in(reply)


def read(reply: Reply) -> Reading:
    reading = Reading()
    options = partial(_options, notes=reading.notes)
    for found in _ITEM.find(reply):
        items = found.items(options, lambda item: item.get("id", item.get("_id")))
        reading.menus += found.menus(items, lambda item: item.get("DispensaryID"), found.count("queryInfo.totalCount"))
    reading.menus += [_plus_menu(found, reading.notes) for found in _PLUS_ITEM.find(reply)]
    return reading


def _options(item: Json, notes: set[str]) -> Iterator[Listing]:
    product = _product(item, notes) | {
        "name": required_text(item, "Name"),
        "category": or_null(text, item, "type", notes),
        "image_url": or_null(text, item, "Image", notes),
        **_potencies(child(item, "THCContent"), child(item, "CBDContent"), notes),
        **fields.thca(item, "cannabinoidsV2", notes),
        **fields.lab_results(children(item, "cannabinoidsV2")),
    }
    # Stock is listed for sizes that are not on offer too, so it is looked up by the option's label.
    stock = {str(entry.get("option")): entry.get("inventory") for entry in children(item, "manualInventory")}
    for entry in children(child(item, "POSMetaData"), "children"):
        stock[str(entry.get("option"))] = entry.get("quantityAvailable")
    labels = item["Options"] if isinstance(item.get("Options"), list) and item["Options"] else [None]
    recreational, medical = (_parallel_prices(item, market, len(labels)) for market in ("rec", "medical"))
    for at, given in enumerate(labels):
        label = text({"an option": given}, "an option")
        option = product | _option(label, label, product, or_null(number, stock, str(label), notes))
        yield from _for_each_market(
            option, None if item.get("medicalOnly") else recreational[at], None if item.get("recOnly") else medical[at]
        )


def _parallel_prices(item: Json, market: str, options: int) -> list[Columns]:
    def array(key: str) -> list[float | None]:
        values = item.get(key) or [None] * options
        if not isinstance(values, list) or len(values) != options:
            raise BadValue(key, values, "one price for each option")
        return [number({key: value}, key) for value in values]

    listed = f"{market}Prices" if item.get("recPrices") or item.get("medicalPrices") else "Prices"
    return list(map(fields.prices, array(listed), array(f"{market}SpecialPrices")))


def _plus_menu(found: Found, notes: set[str]) -> Menu:
    items = found.items(partial(_plus_options, notes=notes))
    filters = child(found.envelopes[0], "testprod_categories") if found.envelopes else {}
    total, page = found.count("products_count", "productsCount"), found.count("current_page")
    others = [f"{key}=…" for key, value in filters.items() if value and key not in ("categories", "sort_order")]
    selection = ", ".join(filter(None, [or_null(text, filters, "categories"), *others])) or None
    return Menu(None, items, total, selection, page, wrapping=found.wrapping)


def _plus_options(item: Json, notes: set[str]) -> Iterator[Listing]:
    product = _product(item, notes) | {
        "name": required_text(item, "name"),
        "category": or_null(text, item, "category", notes),
        "image_url": or_null(text, item, "image", notes),
        **_potencies(child(item, "potencyThc"), child(item, "potencyCbd"), notes),
        **fields.thca(item, "cannabinoids", notes),
        **fields.lab_results(children(item, "cannabinoids")),
    }
    markets = item["menuTypes"] if isinstance(item.get("menuTypes"), list) else []
    for variant in children(item, "variants") or [{}]:
        label = text(variant, "option")
        quantity = or_null(number, variant, "quantity", notes)
        recreational, medical = (
            fields.prices(number(variant, f"price{market}"), number(variant, f"specialPrice{market}"))
            for market in ("Rec", "Med")
        )
        yield from _for_each_market(
            product | _option(as_id(variant.get("id")) or label, label, product, quantity),
            None if fields.is_medical(*markets) is True else recreational,
            None if fields.is_medical(*markets) is False else medical,
        )


def _product(item: Json, notes: set[str]) -> Columns:
    return {
        "source_product_id": as_id(item.get("enterpriseProductId")),
        "brand": or_null(text, item, "brandName", notes) or or_null(text, child(item, "brand"), "name", notes),
        "subcategory": or_null(text, item, "subcategory", notes),
        "strain_type": fields.strain_type(item.get("strainType")),
        **fields.description(or_null(text, item, "description", notes)),
    }


def _potencies(thc: Json, cbd: Json, notes: set[str]) -> Columns:
    return {
        **fields.potency("thc", thc.get("range"), thc.get("unit"), notes),
        **fields.potency("cbd", cbd.get("range"), cbd.get("unit"), notes),
    }


def _option(variant_id: str | None, label: str | None, product: Columns, quantity: float | None) -> Columns:
    size = fields.option_size(label, product["category"])
    return {"variant_id": variant_id, "variant": size and label, "size": size} | fields.stock(quantity)


def _for_each_market(option: Columns, recreational: Columns | None, medical: Columns | None) -> Iterator[Listing]:
    """Dutchie fills both markets' prices even where the law allows one, so equal prices are one row of no market."""
    offers = {market: offer for market, offer in ((False, recreational), (True, medical)) if offer and offer["price"]}
    if not offers or offers.get(False) == offers.get(True):
        yield RangedListing(**option, **offers.get(False, {}))
        return
    for is_medical, offer in offers.items():
        twin: Columns = {"variant_id": f"{option['variant_id']}~medical"} if is_medical and len(offers) == 2 else {}
        yield RangedListing(**(option | twin), **offer, is_medical=is_medical)
