"""A cell of a THC, THCA or CBD column."""

import re
from functools import lru_cache

from leafly_crawler.importing.tables.figures import FIGURE, LONGEST_CELL, Readings, number

_UNITS = {"%": "percent", "percent": "percent", "mg": "mg", "mg/g": "mg/g"}
_UNIT = r" ?(%|percent|mg/g|mg)?"
_LABEL = re.compile(r"(?:total )?\b(thc-?a|thc|cbd-?a|cbd|cbg|cbn|thcv|tac|terpenes)(?![a-z])(?: content)? ?[:=]?")
_ONE = re.compile(rf"(?:[~≈]|approx\.?|about)? ?([-+−]?{FIGURE}){_UNIT}(?: total)?")
_RANGE = re.compile(rf"({FIGURE}){_UNIT} ?(?:[-–—]|to) ?({FIGURE}){_UNIT}")
_BOUND = re.compile(rf"(?:<=?|≤|under|up to|less than) ?({FIGURE}){_UNIT}")


@lru_cache(2**14)
def potency(text: str, column: str) -> Readings:
    """A range or a bound is no value: its ends go to the columns for them."""
    if (plain := number(text)).has_value or len(text) > LONGEST_CELL:
        return plain
    text = _part_about(re.sub(r"(?<=\dmg)(?=[a-z])", " ", " ".join(text.lower().split())), column)
    if one := _ONE.fullmatch(text):
        read, unit = number(one[1]), one[2]
    elif (ends := _RANGE.fullmatch(text)) and (ends[2] in (None, ends[4])):
        low, high, unit = number(ends[1]).only, number(ends[3]).only, ends[4]
        if low is None or high is None or low > high:
            return Readings()
        read = number(ends[1]) if low == high else Readings().saying(**{f"{column}_low": low, f"{column}_high": high})
    elif bound := _BOUND.fullmatch(text):
        read, unit = Readings().saying(**{f"{column}_high": number(bound[1]).only}), bound[2]
    else:
        return Readings()
    return read if read.is_empty else read.saying(**{f"{column}_unit": _UNITS.get(unit)})


def _part_about(text: str, column: str) -> str:
    """The figure that is labelled as this column's, as in "THC: 23% | CBD: 1%"."""
    parts = _LABEL.split(text)
    if len(parts) == 1:
        return text
    labels, figures = [label.replace("-", "") for label in parts[1::2]], [part.strip(" ,;|/()") for part in parts[::2]]
    if labels.count(column) != 1 or (figures[0] and figures[-1]):
        return ""
    return (figures[:-1] if figures[0] else figures[1:])[labels.index(column)]
