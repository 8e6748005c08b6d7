"""What a chart shows, apart from how it is drawn."""

from dataclasses import dataclass
from typing import NamedTuple

FEW = 10  # a value that rests on fewer observations is drawn pale


class Mark(NamedTuple):
    label: str
    value: float
    text: str
    n: int | None = None
    interval: tuple[float | None, float | None] = (None, None)
    quartiles: tuple[float, float] | None = None  # a median has them, and is a dot; anything else is a bar
    opens: object = None  # what a click on its label opens


@dataclass
class Rows:
    """Panels with a row for each mark, by their titles."""

    panels: dict[str, list[Mark]]
    axis: str
    shares_scale: bool = False


class Bins(NamedTuple):
    start: float
    width: float
    counts: list[int]


@dataclass
class Histograms:
    panels: dict[str, Bins]
    axis: str
    counted: str


class Line(NamedTuple):
    label: str
    values: list[float | None]
    lows: list[float | None] | None = None
    highs: list[float | None] | None = None


@dataclass
class Series:
    """Panels of lines over the waves."""

    panels: dict[str, list[Line]]
    waves: list[str]
    axis: str
    baseline: float


Point = tuple[float, float]  # longitude, latitude


@dataclass
class Map:
    with_listings: list[Point]
    without_listings: list[Point]
    cities: dict[str, Point]
    outlines: list[list[Point]]


Chart = Rows | Histograms | Series | Map
