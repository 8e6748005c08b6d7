"""One spelling for each category and unit."""

import re
from collections.abc import Mapping

import pyarrow as pa

from leafly_crawler.schema.arrays import map_distinct

_UNITS = {
    "percent": "%, percent, percentage, pct",
    "mg": "mg, milligram, milligrams",
    "mg/g": "mg/g, mg per g, mg_per_g, milligrams_per_gram",
    "g": "g, gram, grams",
    "each": "each, ea",
    "pc": "pc, pcs, piece, pieces",
}


def _by_spelling(spellings: Mapping[str, str]) -> dict[str, str]:
    return {spelling: name for name, listed in spellings.items() for spelling in listed.split(", ")}


_UNIT_OF = _by_spelling(_UNITS)


def normal_categories(categories: pa.ChunkedArray, spellings: Mapping[str, str]) -> pa.Array:
    known = _by_spelling(spellings)
    return map_distinct(categories, lambda text: known.get(" ".join(re.findall("[a-z]+", text.lower())), text.lower()))


def normal_unit(unit: str) -> str | None:
    """An unknown unit is kept, so that its number is not mistaken for one without a unit."""
    unit = unit.strip().lower()
    return _UNIT_OF.get(unit, unit or None)
