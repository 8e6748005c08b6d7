"""Medians as dots and shares as bars, a row each. They use no Axes, which would take most of a chart's time."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from leafly_crawler.publish.report.charts.canvas import (
    INK,
    MAIN,
    MARGIN,
    MUTED,
    RULE,
    SIZE,
    SOFT,
    WIDTH,
    Canvas,
    Caption,
    wrapped,
)
from leafly_crawler.publish.report.charts.shapes import FEW, Mark, Rows
from leafly_crawler.publish.report.numbers import amount

_LETTER, _LABEL_LETTERS = 6.6, 20
_TITLE, _TICKS = 22, 22


def draw_rows(chart: Rows, caption: Caption, number_of: Callable[[object], int]) -> Canvas:
    marks = [mark for panel in chart.panels.values() for mark in panel]
    labels = {mark.label: wrapped(mark.label, _LABEL_LETTERS, 2) or [""] for mark in marks}
    heights = {label: 21 if len(lines) == 1 else 31 for label, lines in labels.items()}
    left = MARGIN + max(_width(line) for lines in labels.values() for line in lines) + 10
    n_width = max((_LETTER * (len(f"{mark.n:,}") + 4) for mark in marks if mark.n is not None), default=0)
    right = WIDTH - MARGIN - n_width - _LETTER * max(len(mark.text) for mark in marks) - 16
    height = sum(heights[mark.label] for mark in marks) + sum(_TICKS + _TITLE * bool(t) for t in chart.panels) + 22

    canvas = Canvas(caption, height, _key(marks))
    top = canvas.top
    for title, panel in chart.panels.items():
        if title:
            canvas.lines(MARGIN, top + 15, wrapped(title, 62, 1), weight="bold")
            top += _TITLE
        middles, start = [], top
        for mark in panel:
            lines, middle = labels[mark.label], top + heights[mark.label] / 2
            opens = f"opens:{number_of(mark.opens)}" if mark.opens else None
            canvas.lines(MARGIN, middle + 11.5 - 7 * len(lines), lines, 14, gid=opens)
            canvas.text(WIDTH - MARGIN - n_width, middle + 4.5, mark.text, ha="right", weight="bold", gid=opens)
            if mark.n is not None:
                canvas.text(WIDTH - MARGIN, middle + 4.5, f"n={mark.n:,}", ha="right", color=MUTED, size=SIZE - 1.5)
            middles.append(middle)
            top += heights[mark.label]
        ticks = _ticks(marks if chart.shares_scale else panel)
        places = np.linspace(left, right, len(ticks)).tolist()
        canvas.strokes([[(x, start), (x, top)] for x in places], RULE, 1)
        for tick, x in zip(ticks, places, strict=True):
            canvas.text(x, top + 14, amount(tick), ha="center", color=MUTED, size=SIZE - 1)
        placed = list(zip(panel, middles, strict=True))
        _marks(canvas, placed, partial(np.interp, xp=ticks, fp=places))
        canvas.dots([(right + 3, y) for mark, y in placed if max(_ends(mark)) > ticks[-1]], INK, 1, marker=">")
        top += _TICKS
    canvas.text((left + right) / 2, top + 8, chart.axis, ha="center", color=MUTED, size=SIZE - 0.5)
    return canvas


def _width(text: str) -> float:
    """Roughly, since the font is the reader's."""
    return min(sum(_LETTER if letter.isascii() and not letter.isupper() else 9.2 for letter in text), WIDTH / 2.4)


def _is_solid(mark: Mark) -> bool:
    return mark.n is None or mark.n >= FEW


def _ends(mark: Mark) -> list[float]:
    return [end or 0 for end in (*mark.interval, *(mark.quartiles or ()))]


def _ticks(marks: list[Mark]) -> list[float]:
    """Every value fits. A spread or an interval that would crowd the values into a corner runs off the scale."""
    values = [mark.value for mark in marks]
    ends = [end for mark in marks for end in _ends(mark)]
    highest = max(*values, *(end for end in ends if end <= 4 * max(values))) or 1
    steps = MaxNLocator(3 if highest >= 10_000 else 5, steps=[1, 2, 2.5, 5, 10], integer=highest >= 3)
    return [float(tick) for tick in steps.tick_values(0, highest) if tick >= 0]


def _marks(canvas: Canvas, placed: list[tuple[Mark, float]], x: Callable[[float], Any]) -> None:
    for is_solid in True, False:
        own, alpha = [(mark, y) for mark, y in placed if _is_solid(mark) == is_solid], 1 if is_solid else 0.45
        bands = [[(x(end), y) for end in mark.quartiles or (0, mark.value)] for mark, y in own]
        spans = [[(x(end), y) for end in mark.interval if end is not None] for mark, y in own]
        ends = [[(x(mark.value), y - 6), (x(mark.value), y + 6)] for mark, y in own if not mark.quartiles]
        canvas.strokes(bands, SOFT, 12, alpha)
        canvas.strokes([span for span in spans if span], INK, 1.3, alpha)
        canvas.strokes(ends, MAIN, 2, alpha)
        canvas.dots([(x(mark.value), y) for mark, y in own if mark.quartiles], MAIN, alpha)


def _key(marks: list[Mark]) -> str:
    parts = {
        "Dot: median. Band: middle half.": any(mark.quartiles for mark in marks),
        "Line: 95% interval, allowing for stores.": any(mark.interval[0] is not None for mark in marks),
        f"Pale: n is under {FEW}.": not all(map(_is_solid, marks)),
    }
    return " ".join(part for part, applies in parts.items() if applies)
