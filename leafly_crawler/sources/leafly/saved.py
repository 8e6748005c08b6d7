"""Leafly's own pages and API replies, as someone saved them: menus, stores, and lists of stores."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.envelopes import Found, Shape
from leafly_crawler.sources.leafly import menu
from leafly_crawler.sources.leafly.store_pages import read_store
from leafly_crawler.sources.leafly.urls import LEAFLY_URL, store_slug
from leafly_crawler.sources.menus import Item, Menu, Reading, Traits, without_secrets
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.values import BadValue, Json, as_id, as_object, child

PLATFORM = menu.PLATFORM
TRAITS = Traits("Leafly", has_bare_ids=True)  # so that a saved page and a crawl name a store alike

_ITEM = Shape(
    (b'"productCategory"', b'"menuItems"'),
    lambda entry: "productCategory" in entry and not entry.keys().isdisjoint(("menuItemId", "sortPrice")),
    lambda page: page.get("menuItems") == [] and "totalItems" in page,
)
_STORE = Shape(
    (b'"hasMenuItems"', b'"menuTaxPricing"'),
    lambda entry: "id" in entry and not entry.keys().isdisjoint(("hasMenuItems", "menuTaxPricing")),
)


def recognises(reply: Reply) -> bool:
    return _ITEM.is_in(reply) or _STORE.is_in(reply)


def read(reply: Reply) -> Reading:
    reading = Reading()
    _STORE.add_stores(reply, partial(_store, reply=reply, notes=reading.notes), reading)
    for found in _ITEM.find(reply):
        if not _is_sample(found):
            reading.menus += _menus(found, reply, reading)
    return reading


def _is_sample(found: Found) -> bool:
    """Of a page's items only `menuData` is the menu. The others are carousels, which may show other stores."""
    page = next((envelope["pageProps"] for envelope in found.envelopes if "pageProps" in envelope), None)
    return page is not None and found.envelopes[0] is not as_object(page).get("menuData")


def _store(entry: Json, reply: Reply, notes: set[str]) -> Dispensary:
    store = read_store(entry, LEAFLY_URL, reply.fetched_at, notes)
    return replace(store, menu_status="no_menu" if store.menu_status == "no_menu" else None)


def _menus(found: Found, reply: Reply, reading: Reading) -> list[Menu]:
    entries = list(map(as_object, found.entries))
    own_store = next(filter(None, (child(envelope, "dispensary") for envelope in found.envelopes)), {})

    def store_of(entry: Json) -> Json:
        return _store_named_by(entry) or own_store

    for store in {as_id(store.get("id")): store for store in [*map(store_of, entries), own_store]}.values():
        with suppress(BadValue):  # an item says little of its store, and often too little for a row of its own
            reading.stores.append(_store(store, reply, reading.notes))
    items = [_item(entry, reply, reading.notes) for entry in entries]
    total = found.count("totalItems", "metadata.totalCount")
    menus = found.menus(items, lambda entry: store_of(entry).get("id"), total)
    for each in menus:
        each.store_id = each.store_id or as_id(own_store.get("id"))
        each.store_slug = _slug(reply)
    return menus


def _store_named_by(item: Json) -> Json:
    stated = {key.lower(): item.get(f"dispensary{key}") for key in ("Id", "Name", "Slug")}
    return child(item, "dispensary") | {key: value for key, value in stated.items() if value is not None}


def _slug(reply: Reply) -> str | None:
    before, marker, _ = (reply.url or "").partition("/menu_items")
    return before.rpartition("/")[2] if marker else store_slug(reply.url or "")


def _item(entry: Json, reply: Reply, notes: set[str]) -> Item:
    if entry.get("menuItemId") is None and entry.get("id") is not None:
        notes.add("some products lack their menuItemId, so their first option's id stands in for it")
        entry = entry | {"menuItemId": entry["id"]}
    item = menu.read_item(entry, {"dispensary_id": None, "url": None, "fetched_at": reply.fetched_at}, notes)
    rejects = [replace(reject, stage="import", listing_id=None) for reject in item.rejects]
    return Item(item.key, list(map(without_secrets, item.listings)), rejects)
