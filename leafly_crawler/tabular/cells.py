"""A cell is text, whatever type its file stores. This module also reads the numbers and dates in that text.

"1,250" and "3/4/2025" can each be read in two ways, so a parser gives both readings. The caller settles which holds,
by the rest of the file or by what makes sense.
"""

import json
import math
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

Row = tuple[int, list[str]]  # its first line, its row in a sheet or its place from 1; and its cells

# What programs write for a missing value.
MISSING = frozenset(
    "null NULL Null None nan NaN NAN NaT <NA> undefined \\N #N/A #n/a #VALUE! #REF! #DIV/0! #NAME? #NUM! #NULL!".split()
)
NUMERAL = r"[\d.,](?:[\d.,'\s]{0,30}\d)?\.?(?:e[-+]?\d{1,3})?"  # what `number` may be able to read, without a sign

_SIGNED = re.compile(rf"[-+−]?{NUMERAL}", re.I)
_WITH_POINT = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[,'\s]\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?", re.I)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_SWAP_MARKS = str.maketrans(".,", ",.")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_SPELT_OUT = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
# A weekday, the ending of 5th, and the last letter of Sept.
_DATES_FRILLS = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(?:st|nd|rd|th)\b|(?<=\bsep)t\b", re.I)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


class StoredNumber(str):
    """The text of a number that was stored as one. Its point is a decimal point, whatever other cells use."""

    __slots__ = ()


def cell_text(value: object) -> str:
    match value:
        case str():
            return value if value.isascii() else value.encode(errors="replace").decode()  # half an emoji
        case None:
            return ""
        case float():
            return "" if math.isnan(value) else StoredNumber(repr(value).removesuffix(".0"))
        case list() | dict():
            return cell_text(json.dumps(value, ensure_ascii=False, default=str))
        case _:
            return str(value)


class Readings(NamedTuple):
    """Each is None where the text cannot be read that way."""

    american: Any = None
    european: Any = None
    beside: tuple[tuple[str, Any], ...] = ()  # what the cell says of other columns, such as a unit or a range's ends

    @property
    def has_value(self) -> bool:
        return self.american is not None or self.european is not None

    @property
    def is_empty(self) -> bool:
        return not self.has_value and not self.beside

    @property
    def is_ambiguous(self) -> bool:
        return None not in (self.american, self.european) and self.american != self.european

    @property
    def possible(self) -> list[Any]:
        """The distinct values, the least first."""
        return sorted({self.american, self.european} - {None})

    @property
    def only(self) -> Any:
        """The value, if the text can be read in just one way."""
        if self.is_ambiguous:
            return None
        return self.european if self.american is None else self.american

    def saying(self, **columns: Any) -> "Readings":
        said = tuple((column, value) for column, value in columns.items() if value is not None)
        return self._replace(beside=self.beside + said)


def plainly(value: object) -> Readings:
    return Readings(value, value)


@lru_cache(2**14, typed=True)
def number(text: str) -> Readings:
    """A figure with no unit, with a decimal point or comma and any usual mark between thousands."""
    if isinstance(text, StoredNumber):
        return plainly(_with_point(text))
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if not _SIGNED.fullmatch(text):
        return Readings()
    figure = text.replace("−", "-")
    return Readings(_with_point(figure), _with_point(figure.translate(_SWAP_MARKS)))


def _with_point(figure: str) -> float | None:
    if not _WITH_POINT.fullmatch(figure):
        return None
    try:
        value = float(re.sub(r"[,'\s]", "", figure))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


@lru_cache(2**14)
def moment(text: str) -> Readings:
    """A date in any usual spelling, with its time of day if it has one. A time with no zone is taken as UTC."""
    if re.fullmatch(r"[45]\d{4}(?:\.\d+)?", text, re.ASCII):  # a spreadsheet's count of days
        return plainly(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86_400)))
    if exact := timestamp(text):
        return plainly(exact)
    spaced = re.sub(r"[-/.,\s]+", " ", _DATES_FRILLS.sub("", text[:60])).strip()
    if spelt := _first_fit(spaced, _SPELT_OUT):
        return plainly(spelt)
    return Readings(_first_fit(spaced, ("%m %d %Y", "%m %d %y")), _first_fit(spaced, ("%d %m %Y", "%d %m %y")))


def timestamp(text: str) -> datetime | None:
    """A time as programs write it: in ISO 8601, or in seconds or milliseconds since 1970."""
    if re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text, re.ASCII):
        return datetime.fromtimestamp(int(text[:10]), UTC)
    with suppress(ValueError, OverflowError):
        stated = datetime.fromisoformat(text.removesuffix(" UTC"))
        return stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
    return None


def _first_fit(text: str, dates: tuple[str, ...]) -> datetime | None:
    clocks = [clock for clock in _CLOCKS if clock.count(":") == text.count(":")]
    for layout in (date + clock for date in dates for clock in clocks):
        with suppress(ValueError):
            return datetime.strptime(text, layout).replace(tzinfo=UTC)
    return None
