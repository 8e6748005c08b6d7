"""A product's page, the JSON that it requests, and its strain.

No capture of such a page exists, so the item is searched for by its id.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from leafly_crawler.sources.fields import STRAIN_TYPES, Columns
from leafly_crawler.sources.reply import Drift, embedded_json, json_ld, load_json, require
from leafly_crawler.sources.values import Json, as_id, child, number, or_null, text

# Objects under such keys are numbered apart from menu items, so that an equal id is a coincidence.
_OTHER_THINGS = re.compile("strain|brand|dispensar|store|review|user|author|deal|offer|categor|image", re.IGNORECASE)
_CUSTOMERS_WORDS = re.compile("(?<!p)review", re.IGNORECASE)
# Keys under which an answer may wrap what was asked for.
_WRAPPERS = (
    "strain",
    "strainData",
    "strainInfo",
    "menuItem",
    "item",
    "product",
    "data",
    "result",
    "props",
    "pageProps",
)
_ID_IN_URL = re.compile("/p/([^/?#]+)")


@dataclass(frozen=True)
class Wanted:
    """The item whose page this is."""

    menu_item_id: str
    name: str
    variant_ids: tuple[str, ...] = ()

    def has_id(self, value: object) -> bool:
        return as_id(value) in (self.menu_item_id, *self.variant_ids)

    def has_name(self, value: object) -> bool:
        return isinstance(value, str) and value.casefold().split() == self.name.casefold().split()


def parse_product(body: bytes, wanted: Wanted) -> Columns:
    """The item's description and strain, each with its origin; empty if the page has neither."""
    try:
        items = list(_own_objects(embedded_json(body), wanted))
    except Drift:
        items = []
    descriptions = [
        *((item, "product_page") for item in items),
        *((product, "json_ld") for product in _own_json_ld(json_ld(body), wanted)),
        *((child(item, "product"), "catalogue") for item in items),
    ]
    details = max((item_strain(item, "product_page") for item in items), key=len, default={})
    for source, origin in descriptions:
        if description := or_null(text, source, "description"):
            return details | {"description": description, "description_origin": origin}
    return details


def parse_ajax_strain(body: bytes, wanted: Wanted) -> Columns:
    """The strain in an answer that holds this item, or that is itself one strain. A list of strains names none."""
    data = load_json(body)
    for item in _own_objects(data, wanted):
        if child(item, "strain"):
            return item_strain(item, "browser")
    key = ""
    while isinstance(data, dict) and as_id(data.get("menuItemId")) in (None, wanted.menu_item_id):
        if "strain" not in data and (key.startswith("strain") or _looks_like_strain(data)):
            return _strain_details(data, "browser")
        if key in ("menuItem", "item") and data.get("id") is not None and not wanted.has_id(data["id"]):
            break
        if "strain" in data and not wanted.has_name(data.get("name", wanted.name)):
            break  # another product
        key = next((key for key in _WRAPPERS if key in data), "")
        data = data.get(key)
    return {}


def _looks_like_strain(data: Json) -> bool:
    has_traits = "terps" in data or "effects" in data or str(data.get("category")).lower() in STRAIN_TYPES
    return has_traits and "name" in data and "price" not in data


def _own_objects(data: Any, wanted: Wanted) -> Iterator[Json]:
    pending = [("", data)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, list):
            pending += [(key, inner) for inner in reversed(value)]
        elif isinstance(value, dict):
            if _is_own(key, value, wanted):
                yield value
            inners = [(name, inner) for name, inner in reversed(value.items()) if isinstance(inner, dict | list)]
            pending += [(name, inner) for name, inner in inners if not _CUSTOMERS_WORDS.search(name)]


def _is_own(key: str, candidate: Json, wanted: Wanted) -> bool:
    is_other_thing = _OTHER_THINGS.search(key) and not re.search("(item|product)s?$", key, re.IGNORECASE)
    if candidate.get("menuItemId") is not None:
        is_named = wanted.has_name(candidate.get("name"))
        return as_id(candidate["menuItemId"]) == wanted.menu_item_id and (is_named or not is_other_thing)
    is_named = wanted.has_name(candidate.get("name", wanted.name))
    return wanted.has_id(candidate.get("id")) and is_named and not is_other_thing


def _own_json_ld(blocks: list[Any], wanted: Wanted) -> list[Json]:
    """Products that carry this item's id; failing that, the one product with its name and no other item's id."""
    by_id, by_name = [], []
    while blocks:
        block = blocks.pop()
        if isinstance(block, list):
            blocks += block
        elif isinstance(block, dict):
            blocks += [block.get("@graph"), block.get("mainEntity")]
            kinds = block.get("@type")
            if "Product" not in (kinds if isinstance(kinds, list) else [kinds]):
                continue
            ids = [as_id(block.get(key)) or "" for key in ("sku", "productID", "@id")]
            ids += _ID_IN_URL.findall(f"{or_null(text, block, 'url')}?{or_null(text, block, '@id')}")
            if any(map(wanted.has_id, ids)):
                by_id.append(block)
            elif wanted.has_name(block.get("name")) and not any(map(str.isdigit, ids)):
                by_name.append(block)
    return by_id or (by_name if len(by_name) == 1 else [])


def parse_strain_page(body: bytes) -> Columns:
    return _strain_details(require(embedded_json(body), "props.pageProps.strain", dict), "strain_page")


def item_strain(item: Json, origin: str, notes: set[str] | None = None) -> Columns:
    """The strain that a menu item embeds, or failing that only names."""
    strain = child(item, "strain") or child(child(item, "product"), "strain")
    return _strain_details(strain if strain.get("name") else strain | {"name": item.get("strainName")}, origin, notes)


def _strain_details(strain: Json, origin: str, notes: set[str] | None = None) -> Columns:
    category = (or_null(text, strain, "category", notes) or "").strip().lower()
    details = {
        "strain_name": or_null(text, strain, "name", notes),
        "strain_slug": or_null(text, strain, "slug", notes),
        "strain_type": category if category in STRAIN_TYPES else None,
        "strain_effects": _ranked(strain.get("effects")),
        "strain_terpenes": _ranked(strain.get("terps")),
        "strain_flavors": _ranked(strain.get("flavors")),
        "strain_rating": or_null(number, strain, "averageRating", notes),
        "strain_description": or_null(text, strain, "descriptionPlain", notes) or or_null(text, strain, "description"),
    }
    found = {name: value for name, value in details.items() if value}
    return found | {"strain_origin": origin} if found else {}


def _ranked(entries: object) -> list[str]:
    """Names by votes, else by score. The site lists terpenes that a strain lacks too, with a score of 0."""
    if isinstance(entries, dict):
        weighed = [_weighed(key, entry) for key, entry in entries.items()]
    elif isinstance(entries, list):
        weighed = [_weighed(entry, entry) for entry in entries]
    else:
        return []
    weighed.sort(key=lambda pair: -pair[1])
    return [name for name, weight in weighed if isinstance(name, str) and weight > 0]


def _weighed(name: object, entry: object) -> tuple[object, float]:
    weight = entry
    if isinstance(entry, dict):
        name = entry.get("name", name)
        weight = entry.get("score") if entry.get("votes") is None else entry["votes"]
    return name, weight if isinstance(weight, int | float) else 1
