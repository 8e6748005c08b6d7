"""A strain, wherever it comes: in a menu item, on its own page, or in the JSON that a product page requests."""

from typing import Any

from leafly_crawler.sources.pages import embedded_json, require
from leafly_crawler.sources.values import Json, child, number, or_null, text

Details = dict[str, Any]  # values by the name of their column in LISTINGS; only those that were found

STRAIN_TYPES = ("indica", "sativa", "hybrid")


def parse_strain_page(body: bytes) -> Details:
    return strain_details(require(embedded_json(body), "props.pageProps.strain", dict), "strain_page")


def item_strain(item: Json, origin: str, notes: set[str] | None = None) -> Details:
    """The strain that a menu item embeds, or failing that only names."""
    strain = child(item, "strain") or child(child(item, "product"), "strain")
    return strain_details(strain if strain.get("name") else strain | {"name": item.get("strainName")}, origin, notes)


def strain_details(strain: Json, origin: str, notes: set[str] | None = None) -> Details:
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
    if not isinstance(entries, dict | list):
        return []
    weighed = []
    for key, entry in entries.items() if isinstance(entries, dict) else ((entry, entry) for entry in entries):
        name, weight = key, entry
        if isinstance(entry, dict):
            name, weight = entry.get("name", key), entry.get("votes")
            if weight is None:
                weight = entry.get("score")
        if not isinstance(weight, int | float):
            weight = 1
        if isinstance(name, str) and weight > 0:
            weighed.append((name, weight))
    return [name for name, _ in sorted(weighed, key=lambda pair: -pair[1])]
