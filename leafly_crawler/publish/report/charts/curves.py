"""Histograms, and lines over the waves of a panel."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from leafly_crawler.publish.report.charts.canvas import (
    COOL,
    MAIN,
    MARGIN,
    MUTED,
    PAPER,
    SIZE,
    SOFT,
    WARM,
    WIDTH,
    Canvas,
    Caption,
    wrapped,
)
from leafly_crawler.publish.report.charts.shapes import Histograms, Line, Series
from leafly_crawler.publish.report.numbers import amount

_LEFT, _TITLE, _TICKS = 52, 24, 24
_COLORS, _DASHES = (MAIN, WARM, COOL), ("-", "--", ":")
_MOST_DOTS = 16


def draw_histograms(chart: Histograms, caption: Caption) -> Canvas:
    height = 130 if len(chart.panels) == 1 else 62
    key = f"Each panel has its own scales. A bar counts the {chart.counted} from its left edge to just below its right."
    canvas = Canvas(caption, len(chart.panels) * (_TITLE + height + _TICKS) + 22, key)
    top = canvas.top
    for title, bins in chart.panels.items():
        canvas.lines(MARGIN, top + 15, wrapped(title, 62, 1), weight="bold")
        axes = canvas.axes(_LEFT, top + _TITLE, WIDTH - _LEFT - 2 * MARGIN, height)
        edges = bins.start + bins.width * np.arange(len(bins.counts) + 1)
        axes.vlines(edges[:-1] + bins.width / 2, 0, bins.counts, MAIN, linewidth=0.85 * axes.bbox.width / len(edges))
        axes.set(xlim=(edges[0], edges[-1]), ylim=(0, max(bins.counts) * 1.05))
        axes.xaxis.set_major_locator(MaxNLocator(11, steps=[1, 5, 10], integer=True))
        _y_axis(axes, 2)
        top += _TITLE + height + _TICKS
    canvas.text((WIDTH + _LEFT) / 2 - MARGIN, top + 10, chart.axis, ha="center", color=MUTED, size=SIZE - 0.5)
    return canvas


def draw_series(chart: Series, caption: Caption) -> Canvas:
    across, height = (1, 190) if len(chart.panels) == 1 else (2, 80)
    lines = next(iter(chart.panels.values()))
    has_band = any(low is not None for each in chart.panels.values() for low in each[0].lows or ())
    key = f"{chart.axis}." + (" Band: 95% interval, from resampling stores." if has_band else "")
    legend = 20 if len(lines) > 1 else 0
    canvas = Canvas(caption, legend + math.ceil(len(chart.panels) / across) * (_TITLE + height + _TICKS) + 6, key)
    x = float(MARGIN)
    for line, color, dashes in zip(lines if legend else (), _COLORS, ("──", "– –", "····"), strict=False):
        canvas.text(x, canvas.top + 14, f"{dashes} {line.label}", color=color, weight="bold")
        x += 7 * len(line.label) + 45
    for number, (title, lines) in enumerate(chart.panels.items()):
        left, top = (
            number % across * WIDTH / across,
            canvas.top + legend + number // across * (_TITLE + height + _TICKS),
        )
        canvas.lines(left + MARGIN, top + 15, wrapped(title, 60 // across, 1), weight="bold")
        axes = canvas.axes(left + _LEFT, top + _TITLE, WIDTH / across - _LEFT - 32, height)
        axes.axhline(chart.baseline, color=MUTED, linewidth=0.8)
        for line, color, dashes in zip(lines, _COLORS, _DASHES, strict=False):
            _line(axes, line, color, dashes)
        ticks = range(0, len(chart.waves), math.ceil((len(chart.waves) - 1) / (4 if across == 1 else 1)))
        axes.set_xticks(ticks, [chart.waves[tick] for tick in ticks])
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, chart.baseline * 0.98) if chart.baseline else 0, max(high, chart.baseline * 1.02, 1))
        _y_axis(axes, 5 if across == 1 else 3)
    return canvas


def _line(axes: Axes, line: Line, color: str, dashes: str) -> None:
    waves, values = np.arange(len(line.values)), np.array(line.values, np.float64)
    if line.lows and line.highs:
        axes.fill_between(waves, np.array(line.lows, np.float64), np.array(line.highs, np.float64), color=SOFT, lw=0)
    # A value between two gaps would vanish without its dot.
    dot = "o" if len(values) <= _MOST_DOTS or np.isnan(values[1:]).any() else ""
    axes.plot(waves, values, color=color, linestyle=dashes, marker=dot, markersize=5, markeredgecolor=PAPER)


def _y_axis(axes: Axes, steps: int) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(steps, steps=[1, 2, 5, 10], integer=True))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: amount(value)))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="y")
