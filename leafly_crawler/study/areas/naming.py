"""Which properties of a file's features are the areas' ids and names."""

import re
from pathlib import Path
from typing import Any

from leafly_crawler.errors import InputError

Properties = list[dict[str, Any]]

# Best first. The Census Bureau adds the census's year to some, as in GEOID20.
_CENSUS_IDS = (r"geoid\d*", r"(aff)?geo_?id(fq)?\d*", r"zcta5(ce)?\d*")
_OTHER_IDS = (r"\w*fips\w*", "area_?id", "id", "code", r"\w+_?(id|code)", r"(\w+_?)?name\d*", r"\w+")
_NAMES = (r"name\d*", r"namelsad\d*", r"\w*name", "county|label|title")
# A state, county, place, tract or block whose code lost its leading zero by being stored as a number.
_ONE_SHORT = (1, 4, 6, 10, 14)


def area_ids(path: Path, properties: Properties, chosen: str | None) -> tuple[str, list[str]]:
    """The property that identifies an area, and its values as text. Features with one id are parts of one area."""
    keys = _keys(properties)
    if chosen:
        if not (candidates := [key for key in keys if key.casefold() == chosen.casefold()]):
            raise InputError(f"--area-id {chosen}: {path} has no such property. It has: {', '.join(keys[:30])}.")
        if not all(ids := _ids(properties, candidates[0])):
            raise InputError(f"--area-id {chosen}: {ids.count(''):,} features of {path} have no value for it.")
        return candidates[0], ids
    for key in _matching(keys, _CENSUS_IDS):
        if all(ids := _ids(properties, key)):
            return key, ids
    parts = [_matching(keys, (rf"{part}\d*",))[:1] for part in ("state(fp)?", "county(fp)?", "tract(ce)?")]
    if parts[0] and parts[1]:
        named = [key for found in parts for key in found]
        codes = [_texts(properties, key) for key in named]
        if all(code.isdigit() for column in codes for code in column):
            ids = ["".join(map(str.zfill, row, (2, 3, 6))) for row in zip(*codes, strict=True)]
            if len(set(ids)) == len(ids):
                return "+".join(named), ids
    for key in _matching(keys, _OTHER_IDS):
        if all(ids := _ids(properties, key)) and len(set(ids)) == len(ids):
            return key, ids
    if keys:
        raise InputError(
            f"No property of {path} tells all its areas apart. It has: {', '.join(keys[:30])}. "
            "Name the one that identifies an area with --area-id."
        )
    return "position in the file", [str(position) for position in range(1, len(properties) + 1)]


def area_names(properties: Properties) -> list[str]:
    keys = _matching(_keys(properties), _NAMES)
    return _texts(properties, keys[0]) if keys else [""] * len(properties)


def _keys(properties: Properties) -> list[str]:
    return list(dict.fromkeys(key for row in properties for key, value in row.items() if _text(value)))[:500]


def _matching(keys: list[str], patterns: tuple[str, ...]) -> list[str]:
    found = (key for pattern in patterns for key in keys if re.fullmatch(pattern, key[:64], re.IGNORECASE))
    return list(dict.fromkeys(found))


def _ids(properties: Properties, key: str) -> list[str]:
    ids = [re.sub(r"^\d{3}\w{4}US(?=\d)", "", text) for text in _texts(properties, key)]
    if re.search("geoid|fips|zcta", key, re.IGNORECASE) and all(map(str.isdigit, ids)):
        width = max(map(len, ids))
        return [code.zfill(width + (width in _ONE_SHORT)) for code in ids]
    return ids


def _texts(properties: Properties, key: str) -> list[str]:
    return [_text(row.get(key)) for row in properties]


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).strip() if isinstance(value, str | int) else ""
