"""A page of a store's menu: one Listing a price option, or a Reject that says why not."""

import hashlib
from dataclasses import dataclass, field
from datetime import datetime

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing
from leafly_crawler.schema.places import STATE_NAMES
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.leafly.product import item_strain
from leafly_crawler.sources.menus import Item
from leafly_crawler.sources.reply import embedded_json, require, require_total
from leafly_crawler.sources.values import (
    BadValue,
    Json,
    as_id,
    child,
    count,
    moment,
    number,
    or_null,
    reject_record,
    required_id,
    required_text,
    text,
    yes_no,
)

PLATFORM = "leafly"

CATEGORIES = ("Flower", "PreRoll", "Cartridge", "Concentrate", "Edible", "Topical", "Accessory", "Seeds", "Clone")
KNOWN_VALUES = {
    "category": {*CATEGORIES, "Other"},
    "quantity_unit": {"g", "mg", "each", "pc"},
    "thc_unit": {"percent", "mg"},
    "cbd_unit": {"percent", "mg"},
    "deal_kind": {"sale", "bogo", "bundle"},
    "deal_discount_type": {"percent", "fixed_cent"},
}
# An item repeats these for its first variant. Its price is left out: a variant's price is its own, or unknown.
_OPTION_KEYS = ("quantity", "unit", "displayQuantity", "medical", "deal")

# A deal with any of these is not simply the price of one unit to whoever comes.
_DEAL_CONDITIONS = ("promoCode", "windowStartTime", "windowEndTime", "getQuantity", "dealTiers", "dealSegments")


@dataclass(slots=True)
class MenuPage:
    total: int
    items: list[Item]
    notes: set[str]  # quiet drift, such as "unknown category 'Beverage'"
    store_ids: set[str] = field(default_factory=set)  # whose menu the page and its items say that it is
    updated_at: str | None = None  # the store's lastMenuUpdate, as the site writes it


def parse_menu(body: bytes, store: Dispensary, url: str, fetched_at: datetime) -> MenuPage:
    data = embedded_json(body)
    entries = require(data, "props.pageProps.menuData.menuItems", list)
    page = MenuPage(require_total(data, "props.pageProps.menuData.totalItems"), [], set())
    props = data["props"]["pageProps"]
    owners = [_store_id(entry) for entry in entries if isinstance(entry, dict)]
    page.store_ids = set(filter(None, owners)) or set(filter(None, [as_id(child(props, "dispensary").get("id"))]))
    page.updated_at = or_null(text, child(props, "dispensary") | props["menuData"], "lastMenuUpdate", page.notes)
    context = {
        "dispensary_id": store.dispensary_id,
        "platform": PLATFORM,
        "currency": "USD" if store.state in STATE_NAMES else None,
        "dispensary_name": store.name,
        "city": store.city,
        "state": store.state,
        "tax_basis": store.tax_basis,
        "url": url,
        "fetched_at": fetched_at,
    }
    for position, entry in enumerate(entries):
        if isinstance(entry, dict):
            page.items.append(read_item(entry, context, page.notes))
        else:
            reject = _reject("the item is not an object", entry, context, None)
            page.items.append(Item(f"{url}#{position}", rejects=[reject]))
    return page


def _store_id(item: Json) -> str | None:
    return as_id(item.get("dispensaryId")) or as_id(child(item, "dispensary").get("id"))


def read_item(item: Json, context: Columns, notes: set[str]) -> Item:
    item_id = as_id(item.get("menuItemId"))
    parsed = Item(item_id or hashlib.sha256(reject_record(item).encode()).hexdigest())
    product: Columns = {}
    seen = set()
    variants = item.get("variants") or [item]
    if not isinstance(variants, list):
        variants = [None]  # which is rejected below
    for variant in variants:
        listing_id = None
        try:
            if not isinstance(variant, dict):
                raise BadValue("a variant", variant, "an object")
            variant_id = required_id(variant, "id")
            listing_id = f"{context['dispensary_id']}-{required_id(item, 'menuItemId')}-{variant_id}"
            if variant_id in seen:
                raise BadValue("id", variant_id, "distinct within its item")
            product = product or (context | _product(item, notes))
            if variant_id == as_id(item.get("id")):
                variant = {key: item.get(key) for key in _OPTION_KEYS} | variant
            option = _option(variant, context.get("fetched_at"), notes)
            listing = Listing(listing_id, menu_item_id=item_id, **product, **option)
        except BadValue as error:
            record = item if variant is item else item | {"variants": [variant]}
            parsed.rejects.append(_reject(str(error), record, context, listing_id))
            continue
        seen.add(variant_id)
        parsed.listings.append(listing)
        for name, known in KNOWN_VALUES.items():
            if (value := getattr(listing, name)) is not None and value not in known:
                notes.add(f"unknown {name} {value[:40]!r}")
    return parsed


def _product(item: Json, notes: set[str]) -> Columns:
    """What an item's price options share."""
    catalogue = child(item, "product")
    own_text = text(item, "description")
    catalogue_text = or_null(text, catalogue, "description", notes)
    description = own_text or catalogue_text
    origin = "menu" if own_text else "catalogue"
    stock = or_null(number, item, "stockQuantity", notes)
    details = {
        "source_product_id": as_id(catalogue.get("id")),
        "name": required_text(item, "name"),
        "brand": text(item, "brandName") or or_null(text, child(item, "brand"), "name", notes),
        "category": text(item, "productCategory"),
        "subcategory": or_null(text, catalogue, "subcategoryName", notes),
        "description": description,
        "description_origin": origin if description else None,
        "thc": number(item, "thcContent"),
        "thc_unit": _potency_unit(item, "thc"),
        "cbd": number(item, "cbdContent"),
        "cbd_unit": _potency_unit(item, "cbd"),
        "in_stock": None if stock is None or stock < 0 else stock > 0,
        "stock_quantity": stock,
        "order_count": or_null(count, item, "orderCount", notes),
        "view_count": or_null(count, item, "viewCount", notes),
        "is_staff_pick": or_null(yes_no, item, "isStaffPick", notes),
        "rating": or_null(number, catalogue, "avgApprovedPublicReviewRating", notes) or None,
        "review_count": or_null(count, catalogue, "countApprovedPublicReviews", notes),
        "image_url": or_null(text, item, "imageUrl", notes),
    }
    if (taxed := or_null(yes_no, item, "priceIncludesTax", notes)) is not None:
        details["tax_basis"] = "included" if taxed else "excluded"
    return details | item_strain(item, "menu", notes)


def _potency_unit(item: Json, cannabinoid: str) -> str | None:
    if unit := text(item, f"{cannabinoid}Unit"):
        return unit
    label = or_null(text, item, f"{cannabinoid}ContentLabel") or ""
    if label.endswith("%"):
        return "percent"
    return "mg" if label.endswith("mg") else None


def _option(variant: Json, fetched_at: datetime | None, notes: set[str]) -> Columns:
    price, is_medical = number(variant, "price"), yes_no(variant, "medical")
    if price is not None and price < 0:
        raise BadValue("price", price, "zero or more")
    return {
        "variant_id": required_id(variant, "id"),
        "price": price,
        "is_medical": is_medical,
        "size": text(variant, "displayQuantity"),
        "quantity": number(variant, "quantity"),
        "quantity_unit": text(variant, "unit"),
    } | _deal(child(variant, "deal"), price, is_medical, fetched_at, notes)


def _reject(reason: str, record: object, context: Columns, listing_id: str | None) -> Reject:
    return Reject(
        "crawl", "listing", reason, context["dispensary_id"], listing_id, context["url"], reject_record(record)
    )


def _deal(
    deal: Json, price: float | None, is_medical: bool | None, fetched_at: datetime | None, notes: set[str]
) -> Columns:
    if not deal:
        return {}
    kind, days = or_null(text, deal, "kind", notes), deal.get("daysOfWeek")
    if kind is None:
        notes.add("a deal without a kind")
    is_sale = kind == "sale" and _is_unconditional(deal, is_medical, fetched_at, notes)
    return {
        "sale_price": _sale_price(deal, price, notes) if is_sale else None,
        "deal_title": or_null(text, deal, "title", notes),
        "deal_kind": kind,
        "deal_discount_type": or_null(text, deal, "discountType", notes),
        "deal_discount_amount": or_null(number, deal, "discountAmount", notes),
        "deal_is_active": or_null(yes_no, deal, "active", notes),
        "deal_starts_at": or_null(moment, deal, "startsAt", notes),
        "deal_ends_at": or_null(moment, deal, "endsAt", notes),
        "deal_days": [str(day) for day in days if isinstance(day, str | int)] if isinstance(days, list) else None,
    }


def _is_unconditional(deal: Json, is_medical: bool | None, fetched_at: datetime | None, notes: set[str]) -> bool:
    """A condition that cannot be read is taken to be unmet."""
    buyers = {True: ["isMedical"], False: ["isRecreational"], None: ["isMedical", "isRecreational"]}[is_medical]
    try:
        starts, ends = moment(deal, "startsAt"), moment(deal, "endsAt")
        return not (
            any(yes_no(deal, key) is False for key in ("active", *buyers))
            or any(deal.get(key) not in (None, "", [], {}, 0) for key in _DEAL_CONDITIONS)
            or (number(deal, "buyQuantity") or 1) > 1
            or (fetched_at and ((starts and fetched_at < starts) or (ends and fetched_at >= ends)))
        )
    except BadValue as error:
        notes.add(error.note)
        return False


def _sale_price(deal: Json, price: float | None, notes: set[str]) -> float | None:
    """The price that the site shows, in dollars. It is never worked out from the discount."""
    cents = or_null(number, deal, "discountedPrice", notes)
    if cents is None or cents < 0:
        notes.add("a sale without a discountedPrice")
        return None
    if price is not None and cents / 100 >= price:
        notes.add("a sale whose discountedPrice is not below the price")
        return None
    return cents / 100
