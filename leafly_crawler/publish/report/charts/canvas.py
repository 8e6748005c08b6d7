"""A sheet with a chart's title, n and source, on which matplotlib draws. Sizes are in pixels, from the top left."""

import io
import re
import textwrap
from typing import Any, NamedTuple
from xml.etree import ElementTree

from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D

# The style sheet knows these colours, and exchanges them on a dark screen.
INK, MUTED, RULE, PAPER = "#1d2733", "#566270", "#d9dee4", "#ffffff"
MAIN, SOFT, WARM, COOL = "#17657d", "#a9d0dc", "#b4500f", "#6b4fa1"

WIDTH, MARGIN, SIZE, LINE = 440, 10, 12.5, 15
STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.hinting": "none",
    "font.size": SIZE,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.facecolor": "none",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelsize": SIZE - 1,
    "ytick.labelsize": SIZE - 1,
    "lines.solid_capstyle": "butt",
}
_SVG, _XLINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}"

Point = tuple[float, float]


class Caption(NamedTuple):
    title: str
    n: str
    source: str
    is_synthetic: bool


def wrapped(text: str, width: int, lines: int) -> list[str]:
    printable = "".join(letter if letter.isprintable() else " " for letter in text[: 2 * width * lines])
    return textwrap.wrap(printable, width, max_lines=lines, placeholder="…")


class Canvas:
    """`height` is that of the drawing, which lies from `top` down, between the title and the source."""

    def __init__(self, caption: Caption, height: float, key: str = "") -> None:
        title, n = wrapped(caption.title, 54, 3), wrapped(f"n = {caption.n}.", 72, 3)
        foot = wrapped(key, 78, 3) + wrapped(caption.source, 78, 3)
        self.top = MARGIN + 18 * len(title) + LINE * (len(n) + caption.is_synthetic) + 8
        self.height = self.top + height + 14 * len(foot) + MARGIN
        self.figure = Figure((WIDTH / 72, self.height / 72), dpi=72, facecolor=PAPER)
        self._from_top = Affine2D().scale(1 / WIDTH, -1 / self.height).translate(0, 1) + self.figure.transFigure
        self.lines(MARGIN, MARGIN + 13, title, 18, size=14.5, weight="bold")
        self.lines(MARGIN, MARGIN + 18 * len(title) + 12, n, size=SIZE - 0.5, color=MUTED)
        if caption.is_synthetic:
            self.text(
                MARGIN, self.top - 11, "SYNTHETIC DATA: no real market", size=SIZE - 0.5, color=WARM, weight="bold"
            )
        self.lines(MARGIN, self.top + height + 11, foot, 14, size=SIZE - 1.5, color=MUTED)

    def text(self, x: float, baseline: float, text: str, **style: Any) -> None:
        self.figure.text(x, baseline, text, transform=self._from_top, va="baseline", **style)

    def lines(self, x: float, baseline: float, lines: list[str], step: float = LINE, **style: Any) -> None:
        for number, line in enumerate(lines):
            self.text(x, baseline + number * step, line, **style)

    def strokes(self, lines: list[list[Point]], color: str, width: float, alpha: float = 1) -> None:
        if lines:
            style: dict[str, Any] = {"colors": color, "linewidths": width, "alpha": alpha}
            self.figure.add_artist(LineCollection(lines, transform=self._from_top, **style))

    def dots(self, points: list[Point], color: str, alpha: float, marker: str = "o") -> None:
        if points:
            style: dict[str, Any] = {"linestyle": "", "marker": marker, "color": color, "alpha": alpha}
            self.figure.add_artist(Line2D(*zip(*points, strict=True), transform=self._from_top, **style))

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        box = left / WIDTH, 1 - (top + height) / self.height, width / WIDTH, height / self.height
        return self.figure.add_axes(box)

    def svg(self, name: str, description: str) -> str:
        """With no style attribute, which the page's policy forbids, and no id that another chart has."""
        FigureCanvasSVG(self.figure).print_svg(drawn := io.StringIO(), metadata={"Date": None})  # type: ignore[no-untyped-call]
        root = ElementTree.fromstring(drawn.getvalue())
        ids: dict[str, str] = {}
        for element in root.iter():
            element[:] = [child for child in element if child.tag not in (f"{_SVG}style", f"{_SVG}metadata")]
            element.tag, element.tail = element.tag.removeprefix(_SVG), None
            element.text = element.text if element.tag == "text" else None
            element.attrib = _attributes(element, name, ids)
        root.attrib = {
            "xmlns": _SVG.strip("{}"),
            "xmlns:xlink": _XLINK.strip("{}"),
            "viewBox": f"0 0 {WIDTH} {self.height:g}",
            "width": str(WIDTH),
            "height": f"{self.height:g}",
            "font-family": "Arial, Helvetica, 'Liberation Sans', sans-serif",
            "stroke-linejoin": "round",
            "role": "img",
            "aria-label": " ".join(wrapped(description, 400, 1)),
        }
        return ElementTree.tostring(root, encoding="unicode")


def _attributes(element: ElementTree.Element, chart: str, ids: dict[str, str]) -> dict[str, str]:
    def renamed(old: str) -> str:
        return ids.setdefault(old, f"{chart}-{len(ids)}")

    found = dict(element.attrib)
    found |= dict(re.findall(r"([\w-]+): *([^;]+)", found.pop("style", "")))
    found.pop("font-family", None)
    if old := found.pop("id", ""):
        if element.tag != "g":
            found["id"] = renamed(old)
        elif old.startswith("opens:"):
            found["data-behind"] = old.removeprefix("opens:")
    if target := found.pop(f"{_XLINK}href", ""):
        found["xlink:href"] = f"#{renamed(target[1:])}"
    if "clip-path" in found:
        found["clip-path"] = f"url(#{renamed(found['clip-path'][5:-1])})"
    for name in {"d", "x", "y", "transform"} & found.keys():
        found[name] = re.sub(r"(\.\d\d)\d+", r"\1", " ".join(found[name].split()))
    return found
