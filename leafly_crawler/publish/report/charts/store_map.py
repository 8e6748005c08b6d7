"""A map of the stores, from their coordinates and the run's own outlines, so that it needs no tiles."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import FuncFormatter, MaxNLocator

from leafly_crawler.publish.report.charts.canvas import INK, MAIN, MUTED, SIZE, WARM, WIDTH, Canvas, Caption, wrapped
from leafly_crawler.publish.report.charts.shapes import Map

_LEFT, _ACROSS, _DOWN = 58, WIDTH - 58 - 14, 330
_KM_PER_DEGREE = 111.2
_LEAST_SPAN = 0.05
_MOST_VERTICES = 60_000


def draw_map(chart: Map, caption: Caption) -> Canvas:
    """An equirectangular projection that is true to scale at the middle latitude."""
    key = "Dot: a store with listings." + (" Cross: a store with none." if chart.without_listings else "")
    canvas = Canvas(caption, _DOWN + 30, f"{key} North is up.")
    axes = canvas.axes(_LEFT, canvas.top + 2, _ACROSS, _DOWN)
    points = np.array(chart.with_listings + chart.without_listings)
    (east, north), (across, down) = (points.min(0) + points.max(0)) / 2, np.ptp(points, axis=0).clip(_LEAST_SPAN)
    narrowing = math.cos(math.radians(north))
    degrees = 1.25 * max(across * narrowing / _ACROSS, down / _DOWN)  # of latitude, in a pixel
    half = np.array([_ACROSS / narrowing, _DOWN]) * degrees / 2
    axes.set(xlim=(east - half[0], east + half[0]), ylim=(north - half[1], north + half[1]))

    rings, middle = [np.array(ring) for ring in chart.outlines if ring], np.array([east, north])
    rings = [r for r in rings if (r.min(0) <= middle + half).all() and (r.max(0) >= middle - half).all()]
    step = sum(map(len, rings)) // _MOST_VERTICES + 1
    axes.add_collection(LineCollection([[*r[:-1:step], r[-1]] for r in rings], colors=MUTED, linewidths=0.4), False)
    axes.grid(not rings)
    for some, marker, color in (chart.without_listings, "x", WARM), (chart.with_listings, "o", MAIN):
        if some:
            axes.plot(*np.array(some).T, linestyle="", marker=marker, color=color, markersize=5, alpha=0.7)
    for axis, sides in (axes.xaxis, "EW"), (axes.yaxis, "NS"):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(FuncFormatter(lambda value, _, s=sides: f"{abs(value):g}°{s[int(value < 0)]}"))
    axes.spines[:].set_visible(True)

    named: list[float] = []
    for city, (x, y) in chart.cities.items():
        if all(abs(y - other) > 16 * degrees for other in named):
            named.append(y)
            side = -1 if x > east else 1
            name = "".join(wrapped(city, 26, 1))
            axes.plot([x, x + side * 16 * degrees / narrowing], [y, y + 9 * degrees], color=MUTED, linewidth=0.6)
            axes.annotate(name, (x, y), (side * 18, 7), textcoords="offset points", ha="left" if side > 0 else "right")
    _scale_bar(axes, degrees * _KM_PER_DEGREE)
    return canvas


def _scale_bar(axes: Axes, km_in_a_pixel: float) -> None:
    power = 10.0 ** math.floor(math.log10(100 * km_in_a_pixel))
    km = max(power * factor for factor in (1, 2, 5) if factor == 1 or power * factor <= 100 * km_in_a_pixel)
    axes.plot([0.03, 0.03 + km / km_in_a_pixel / _ACROSS], [0.025, 0.025], color=INK, transform=axes.transAxes)
    axes.text(0.03, 0.04, f"{km:,g} km", size=SIZE - 1, transform=axes.transAxes)
