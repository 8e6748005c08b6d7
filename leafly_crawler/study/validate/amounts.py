"""Numbers as people type them: with a unit, a decimal comma or a separator of thousands."""

import re
from unicodedata import normalize

from leafly_crawler.schema.columns import COUNT, Column
from leafly_crawler.storage.cell_text import Figure


class Unreadable(ValueError):
    """Says why, in words that follow the cell's text."""


_PIECES = "x pk pack packs ct count pc pcs piece pieces serving servings puff puffs".split()
# By a column's unit: what may be typed after the number with its factor, and the largest value that makes sense.
_UNITS: dict[str, tuple[dict[str, float], float]] = {
    "g": (dict.fromkeys(("g", "gr", "gm", "gram", "grams"), 1) | {"mg": 0.001, "oz": 28, "ounce": 28}, 5_000),
    "mg": ({"mg": 1, "mgs": 1, "g": 1000}, 50_000),
    "%": ({"%": 1, "percent": 1, "pct": 1}, 100),
    "ml": ({"ml": 1, "mls": 1, "l": 1000, "floz": 29.5735}, 20_000),
    "mg/ml": ({"mg": 1, "mg/ml": 1, "%": 10}, 500),
    "mg/g": ({"mg": 1, "mg/g": 1}, 1_000),
    "in currency": ({}, 1_000_000),
    "": (dict.fromkeys(_PIECES, 1) | {"k": 1000, "kpuffs": 1000}, 1_000_000),
}
_AMOUNT = re.compile(r"(?:(\d)/(\d\d?)|(\d[\d.,]*(?:e[+-]\d\d?)?|[.,]\d+))-?([a-z%/]*)\.?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*(?:(?!\1)[.,](\d+))?")


def read_amount(text: str, column: Column) -> float:
    factors, most = _UNITS.get(column.unit, ({}, 1e9))
    label = column.name.partition("_")[0]  # thc_pct may be typed as 24% THC
    plain = re.sub(
        rf"(?<=\d)[\s'’](?=\d{{3}}\b)|{label}:?", "", normalize("NFKC", text).casefold().replace("\u2044", "/")
    )
    plain = plain.strip(" $€£") if "price" in column.name else plain
    match = None if re.search(r"[\d.,]\s+[\d.,]", plain) else _AMOUNT.fullmatch("".join(plain.split()))
    if not match or (match[4] and match[4] not in factors):
        raise Unreadable(f"is not one number{f' in {column.unit}' if factors and column.unit else ''}")
    factor = factors.get(match[4], 1)
    if match[1] and not (match[4] and int(match[2])):
        raise Unreadable("is a fraction with no unit")
    numbers = [int(match[1]) / int(match[2])] if match[1] else _readings(match[3], isinstance(text, Figure))
    values = [value for number in numbers if (value := round(number * factor, 6)) <= most]
    if column.type == COUNT:
        values = [value for value in values if value % 1 == 0][-1:]
    if len(values) == 2 and column.unit == "mg":  # 1,500 is thousands and 3.333 is not, but 1.500 may be either
        values = values[1:] if "," in match[3] else values if match[3].endswith("00") else values[:1]
    if len(values) == 2 and ("," in match[3] or column.unit == "mg"):
        raise Unreadable(f"could be {values[0]:g} or {values[1]:g}")
    if not values:
        raise Unreadable(f"is not a {'whole ' * (column.type == COUNT)}number from 0 to {most:,}")
    if values[0] == 0 and column.unit in ("g", "ml", ""):
        raise Unreadable("cannot be zero; type none if the listing does not say")
    return values[0]


def read_amounts(text: str, column: Column) -> list[float]:
    """A unit after the last number holds for them all, as in 2/5%."""
    if isinstance(text, Figure):
        return [read_amount(text, column)]
    plain = re.sub(r"\s*(mg)\s*/\s*ml|\s+(mg|%)", r"\1\2", text.casefold().strip("[]() "))
    if re.fullmatch(r"\d+,(5\D*|\d%)", plain):
        raise Unreadable("could be one number or two; use a decimal point, and semicolons between numbers")
    # Beside another separator, a comma between digits is a decimal one.
    separator = r"[;|/&+\s]+|,(?!\d)" if re.search(r"[;|/]", plain) else r"[,&+\s]+"
    parts = [part.strip("'\"") for part in re.split(separator, re.sub(r"\b(and|or)\b", " ", plain)) if part]
    unit = "%" if plain.endswith("%") else ""
    return sorted({read_amount(part + unit * part[-1:].isdigit(), column) for part in parts or [text]})


def _readings(digits: str, is_stored: bool) -> list[float]:
    """The decimal reading first, and then the one with thousands."""
    readings = [float(digits.replace(",", "."))] if re.fullmatch(r"\d*[.,]?\d*(e[+-]\d+)?", digits) else []
    if not is_stored and (grouped := _GROUPED.fullmatch(digits)):
        readings.append(float(digits.replace(grouped[1], "").replace(",", ".")))
    return readings
