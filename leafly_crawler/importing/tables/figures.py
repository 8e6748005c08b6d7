"""A figure in a cell.

"1,250" and "3/4/2025" can each be read in two ways, so a parser gives both readings: the American one and the
European one, each None where the text cannot be read that way. The rest of the file then settles which holds.
"""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

LONGEST_CELL = 200
FIGURE = r"[\d.,](?:[\d.,'\s]{0,30}\d)?\.?(?:e[-+]?\d{1,3})?"

_SIGNED = re.compile(rf"[-+−]?{FIGURE}", re.I)
_POINT = re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[,'\s]\d{3})+|\d*)(?:\.\d*)?(?:e[-+]?\d+)?", re.I)
_FULL_WIDTH = str.maketrans("０１２３４５６７８９．，", "0123456789.,")
_SWAP_MARKS = str.maketrans(".,", ",.")


class Readings(NamedTuple):
    american: Any = None
    european: Any = None
    beside: tuple[tuple[str, Any], ...] = ()  # what the cell says of other columns, such as a unit or a range's ends

    @property
    def ambiguous(self) -> bool:
        return None not in (self.american, self.european) and self.american != self.european

    @property
    def has_value(self) -> bool:
        return self.american is not None or self.european is not None

    @property
    def is_empty(self) -> bool:
        return not self.has_value and not self.beside

    @property
    def only(self) -> Any:
        """The value, if the text can be read in just one way."""
        return None if self.ambiguous else self.european if self.american is None else self.american

    def saying(self, **columns: Any) -> "Readings":
        return self._replace(beside=self.beside + tuple(pair for pair in columns.items() if pair[1] is not None))


Parser = Callable[[str], Readings]


def plainly(value: object) -> Readings:
    return Readings(value, value)


@lru_cache(2**14)
def number(text: str) -> Readings:
    text = text if text.isascii() else text.translate(_FULL_WIDTH)
    if not _SIGNED.fullmatch(text):
        return Readings()
    figure = text.replace("−", "-")
    return Readings(_with_point(figure), _with_point(figure.translate(_SWAP_MARKS)))


def _with_point(figure: str) -> float | None:
    if not _POINT.fullmatch(figure):
        return None
    try:
        value = float(re.sub(r"[,'\s]", "", figure))
    except ValueError:
        return None
    return value if math.isfinite(value) else None
