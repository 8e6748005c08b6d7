"""One cell's text as a typed value.

"1,250" and "3/4/2025" can each be read in two ways, so a parser gives both readings: the American one and the
European one, each None where the text cannot be read that way. The rest of the file then settles which holds.
"""

import math
import re
from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, NamedTuple

import pyarrow as pa

from leafly_crawler.importing.tables.headers import POTENCIES, TYPES
from leafly_crawler.schema.columns import COUNT, NUMBER, TIME, WORDS, YES_NO


class Readings(NamedTuple):
    american: Any = None
    european: Any = None
    unit: str | None = None

    @property
    def ambiguous(self) -> bool:
        return None not in (self.american, self.european) and self.american != self.european


Parser = Callable[[str], Readings]

_FIGURE = r"([-+−]?[\d.,](?:[\d.,'\s]{0,30}\d)?\.?(?:e[-+]?\d{1,3})?)"
_PLAIN = re.compile(_FIGURE, re.I)
_MONEY = re.compile(rf"(?:us\$|usd|\$)?\s?{_FIGURE}\s?(?:usd|\$)?", re.I)
_POTENCY = re.compile(rf"{_FIGURE}\s?(%|mg/g|mg)?", re.I)
_UNITS = {"%": "percent", "mg": "mg", "mg/g": "mg/g"}
_POINT = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[,'\s]\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?", re.I)
_SWAP_MARKS = str.maketrans(".,", ",.")

_YES_NO = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0"], False
)
_TAX_BASES = {basis + ending: f"{basis}uded" for basis in ("incl", "excl") for ending in ("", ".", "uded", "usive")}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_SPELT_OUT = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")


def _with_point(figure: str) -> float | None:
    if not _POINT.fullmatch(figure):
        return None
    try:
        value = float(re.sub(r"[,'\s]", "", figure))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _number(pattern: re.Pattern[str], text: str) -> Readings:
    match = pattern.fullmatch(text)
    if not match:
        return Readings()
    figure = match[1].replace("−", "-")
    unit = _UNITS.get(match[2].lower()) if match.lastindex == 2 else None
    return Readings(_with_point(figure), _with_point(figure.translate(_SWAP_MARKS)), unit)


@lru_cache(2**14)
def number(text: str) -> Readings:
    return _number(_PLAIN, text)


@lru_cache(2**14)
def money(text: str) -> Readings:
    return _number(_MONEY, text)


@lru_cache(2**14)
def potency(text: str) -> Readings:
    return _number(_POTENCY, text)


def whole_number(text: str) -> Readings:
    wholes = [int(n) for n in number(text)[:2] if n is not None and n.is_integer() and abs(n) < 2**53]
    whole = max(wholes, key=abs, default=None)  # a count written 1,000 is a thousand
    return Readings(whole, whole)


def yes_no(text: str) -> Readings:
    answer = _YES_NO.get(text.lower())
    return Readings(answer, answer)


def tax_basis(text: str) -> Readings:
    basis = _TAX_BASES.get(text.lower().removeprefix("tax").strip(" _"))
    return Readings(basis, basis)


def words(text: str) -> Readings:
    listed = [word for part in re.split(r"[;|,]", text) if (word := part.strip(" []'\""))]
    return Readings(listed, listed)


@lru_cache(2**14)
def moment(text: str) -> Readings:
    """A time with no zone is taken as UTC."""
    try:
        stated = datetime.fromisoformat(text.removesuffix(" UTC"))
        exact = stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
        return Readings(exact, exact)
    except (ValueError, OverflowError):
        spaced = re.sub(r"[-/.,\s]+", " ", text[:60])
    if spelt := _first_fit(spaced, _SPELT_OUT):
        return Readings(spelt, spelt)
    return Readings(_first_fit(spaced, ("%m %d %Y", "%m %d %y")), _first_fit(spaced, ("%d %m %Y", "%d %m %y")))


def _first_fit(text: str, dates: tuple[str, ...]) -> datetime | None:
    clocks = [clock for clock in _CLOCKS if clock.count(":") == text.count(":")]
    for layout in (date + clock for date in dates for clock in clocks):
        try:
            return datetime.strptime(text, layout).replace(tzinfo=UTC)
        except ValueError:
            continue
    return None


_BY_TYPE: dict[pa.DataType, Parser] = {NUMBER: number, COUNT: whole_number, YES_NO: yes_no, WORDS: words, TIME: moment}

PARSERS: dict[str, Parser] = (
    {column: _BY_TYPE[kind] for column, kind in TYPES.items() if kind in _BY_TYPE}
    | dict.fromkeys(("price", "sale_price"), money)
    | dict.fromkeys(POTENCIES, potency)
    | {"tax_basis": tax_basis}
)
