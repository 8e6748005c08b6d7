"""The discovery form of a menu: `data.menu_items[]`. Only its address names the store."""

import re
from collections.abc import Iterator
from functools import partial

from leafly_crawler.schema.listings import Listing, RangedListing
from leafly_crawler.sources import fields
from leafly_crawler.sources.envelopes import Shape, as_object
from leafly_crawler.sources.fields import Columns
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Menu, Reading, item_of
from leafly_crawler.sources.values import Json, child, children, number, or_null, required_text, text
from leafly_crawler.sources.weedmaps.json_api import size

ITEM = Shape(
    (b'"edge_category"', b'"total_menu_items"'),
    lambda entry: "edge_category" in entry and any(isinstance(entry.get(key), dict) for key in ("price", "prices")),
    lambda page: child(page, "data").get("menu_items") == [] and "total_menu_items" in child(page, "meta"),
)
SEARCH_HIT = Shape((b'"price_stats"',), lambda entry: "edge_category" in entry and "listing" in child(entry, "variant"))

_SLUG = re.compile(r"/listings/[^/]+/([^/]+)/menu_items")


def menus(reply: Reply, reading: Reading) -> Iterator[Menu]:
    options = partial(_options, notes=reading.notes)
    address = _SLUG.search(reply.url or "")
    store_id = reading.stores[0].dispensary_id if len(reading.stores) == 1 else None
    for found in ITEM.find(reply):
        items = [item_of(entry, as_object(entry).get("id"), options) for entry in found.entries]
        total, slug = found.count("meta.total_menu_items"), address[1] if address else None
        yield Menu(store_id, items, total, store_slug=slug, wrapping=found.wrapping)


def _options(item: Json, notes: set[str]) -> Iterator[Listing]:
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
        yield RangedListing(**product, **_option(offer, sizes.get("grams_per_eighth")))


def _option(offer: Json, grams_per_eighth: object) -> Columns:
    label, paid = text(offer, "label"), number(offer, "price")
    listed = number(offer, "original_price") if offer.get("on_sale") else None
    option = {"variant_id": label, "variant": label, "size": size(label, grams_per_eighth)}
    return option | fields.prices(listed or paid, paid)
