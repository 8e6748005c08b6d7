"""One spelling for each category and unit."""

import re

_CATEGORIES = {
    "flower": "flower, flowers, bud, buds, dried flower, whole flower",
    "preroll": "preroll, prerolls, pre roll, pre rolls, joint, joints",
    "vape": "vape, vapes, vaporizer, vaporizers, vape pen, vape pens, cartridge, cartridges, cart, carts",
    "concentrate": "concentrate, concentrates, extract, extracts",
    "edible": "edible, edibles",
    "beverage": "beverage, beverages, drink, drinks",
    "tincture": "tincture, tinctures",
    "capsule": "capsule, capsules",
    "topical": "topical, topicals",
    "plant": "seed, seeds, clone, clones, seeds clones, plants",
    "accessory": "accessory, accessories, gear, merch, merchandise, apparel",
    "other": "other, others, misc, miscellaneous",
}
_UNITS = {
    "percent": "%, percent, percentage, pct",
    "mg": "mg, milligram, milligrams",
    "mg/g": "mg/g, mg per g, mg_per_g, milligrams_per_gram",
    "g": "g, gram, grams",
    "each": "each, ea",
    "pc": "pc, pcs, piece, pieces",
}


def _by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: name for name, listed in spellings.items() for spelling in listed.split(", ")}


_CATEGORY_OF = _by_spelling(_CATEGORIES)
_UNIT_OF = _by_spelling(_UNITS)


def normal_category(category: str) -> str:
    return _CATEGORY_OF.get(" ".join(re.findall(r"[a-z]+", category.lower())), category.lower())


def normal_unit(unit: str) -> str | None:
    """An unknown unit is kept, so that its number is not mistaken for one without a unit."""
    unit = unit.strip().lower()
    return _UNIT_OF.get(unit, unit or None)
