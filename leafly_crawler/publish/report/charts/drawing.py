"""A chart as one SVG image, whose text is real text."""

import warnings
from collections.abc import Callable

import matplotlib.style

from leafly_crawler.publish.report.charts.canvas import STYLE, Canvas, Caption
from leafly_crawler.publish.report.charts.curves import draw_histograms, draw_series
from leafly_crawler.publish.report.charts.rows import draw_rows
from leafly_crawler.publish.report.charts.shapes import Chart, Histograms, Map, Rows, Series
from leafly_crawler.publish.report.charts.store_map import draw_map


def draw(chart: Chart, caption: Caption, name: str, number_of: Callable[[object], int]) -> str:
    """`number_of` gives the page's number for what a mark opens."""
    # A user's own matplotlib settings must not change the page. The reader's browser, not matplotlib, has the fonts.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas: Canvas
        match chart:
            case Rows():
                canvas = draw_rows(chart, caption, number_of)
            case Histograms():
                canvas = draw_histograms(chart, caption)
            case Series():
                canvas = draw_series(chart, caption)
            case Map():
                canvas = draw_map(chart, caption)
        return canvas.svg(name, f"Chart: {caption.title}. Its numbers are in the table that follows.")
