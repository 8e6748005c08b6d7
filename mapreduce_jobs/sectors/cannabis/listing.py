"""One listing as the rules see it: its texts already read, beside the source's own fields."""

import re
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure, read_figures
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON, TRADE_OUNCE_G
from mapreduce_jobs.sectors.common.facts import Fact
from mapreduce_jobs.sectors.common.findings import FIELD, Findings, Mention

FLAVORED = "flavored"
KEPT_CUES = ("strain", "hemp", "not cannabis")  # the others bear only on their own sentence

_EACH_OF_PACK = re.compile(r"(?<=g) ?(?:ea|each)\.? ?\|", re.IGNORECASE)  # "0.5g ea | 2-Pack" is one size
_POUNDS = re.compile(r"(?<![\d/.])1 ?(?:lb|pound)\b", re.IGNORECASE)  # in a name it would be a cultivar
_AMOUNT_UNITS = {"g", "mg", "oz", "size word", "number"}


class Topic(NamedTuple):
    """A sentence that speaks of a line of products, such as "our pre-rolls"."""

    kinds: tuple[str, ...]
    figures: tuple[Figure, ...]


class Reading(NamedTuple):
    figures: tuple[Figure, ...] = ()
    forms: tuple[Mention, ...] = ()
    claims: tuple[Mention, ...] = ()
    flavors: tuple[Mention, ...] = ()
    youth_appeal: tuple[Mention, ...] = ()
    cues: tuple[Mention, ...] = ()  # strain types, and words that sell the product as hemp or as flavored
    markets: tuple[Mention, ...] = ()
    topics: tuple[Topic, ...] = ()


NOTHING = Reading()


class Fields(NamedTuple):
    """The columns of a cleaned listing that bear on its form and size, other than its texts."""

    size: str | None
    quantity: float | None
    quantity_unit: str | None
    is_option: bool  # one of the sizes in which a product is sold
    is_blurb: bool
    is_untitled: bool  # the description's opening words stand in for the name
    is_hemp_seller: bool  # an online shop, or a brand that is named for hemp or CBD
    at_dispensary: bool  # its shop is evidently one, so that bare milligrams are THC

    @property
    def several_sizes(self) -> bool:
        return self.size is not None and len(_sizes(self.size)) > 1

    @property
    def size_is_price_option(self) -> bool:
        """The name may be shared by several sizes, so only the size field says what the price is for."""
        return self.is_option or self.several_sizes


class Potencies(NamedTuple):
    """The source's potency fields."""

    thc: float | None
    thc_unit: str | None
    thc_low: float | None
    thc_high: float | None
    thca: float | None
    thca_unit: str | None
    cbd: float | None
    cbd_unit: str | None
    cbd_low: float | None
    cbd_high: float | None

    def figure(self, label: str, found: Findings) -> Figure | None:
        """The thc, thca or cbd field, with its unit as given. Sources write 0 for "not measured"."""
        value, unit = getattr(self, label), getattr(self, f"{label}_unit") or ""
        if value:
            return Figure(unit, value, f"{label}: {value:.10g} {unit}".strip(), FIELD, label)
        high = getattr(self, f"{label}_high", None)
        if value is None and high:
            low = getattr(self, f"{label}_low") or 0.0
            return Figure(unit, low, f"{label}: {low:.10g}-{high:.10g} {unit}".strip(), FIELD, label, high=high)
        if value == 0 and label == "thc":
            found.flags.add("zero_as_missing")
        return None

    @property
    def percent(self) -> float:
        """The level of THC, where the fields may be giving a percentage; else 0."""
        level = max(self.thc or self.thc_high or 0, self.thca or 0)
        if self.thc_unit == "mg/g":
            level /= 10
        return level if self.thc_unit != "mg" and level < 100 else 0


class CannabisListing(NamedTuple):
    fields: Fields
    name: Reading
    description: Reading
    category: Reading
    variant: Reading = NOTHING
    facts: tuple[Fact, ...] = ()
    like: str = ""  # flower or concentrate: what the potency fields would suit

    @property
    def size_figures(self) -> tuple[Figure, ...]:
        """Those of the size field, and whatever the price option's title adds to them."""
        size, quantity, unit = self.fields[:3]
        figures = _size_figures(_sizes(size)[0].strip()) if size else ()
        if not figures and quantity:
            figures = _size_figures(f"{quantity:.10g} {unit or ''}".strip())
        titled = self.variant.figures
        if not titled:
            return figures
        if any(figure.label and figure.unit == "mg" for figure in titled):
            return titled  # it says more than a bare size can
        known = {figure.unit for figure in figures}
        if known & _AMOUNT_UNITS:
            known |= _AMOUNT_UNITS
        return figures + tuple([figure for figure in titled if figure.unit not in known])

    def words_for(self, form: str) -> list[str]:
        """The name's words for this form, in lower case."""
        return [t.text.lower() for t in self.name.forms if t.kind.partition(":")[0] == form and t.kind != "edible"]

    def is_plural(self, form: str) -> bool | None:
        """Whether the name's word for this form is a plural; None if it has no such word."""
        words = self.words_for(form)
        return words[-1].endswith("s") if words else None

    def figures_by_rank(self) -> tuple[tuple[Figure, ...], ...]:
        """The figures of each source that may state a size and has any, the one that wins first."""
        name, size = self.name.figures, self.size_figures
        ranked = (size, name) if self.fields.size_is_price_option else (name, size)
        return tuple(filter(None, (*ranked, self.description.figures, self.category.figures)))


@lru_cache(maxsize=4096)
def _sizes(size: str) -> list[str]:
    return _EACH_OF_PACK.sub(" each,", size).split("|")


@lru_cache(maxsize=4096)
def _size_figures(size: str) -> tuple[Figure, ...]:
    if size.replace(".", "", 1).isdecimal():
        return (Figure("number", float(size), size, FIELD),)
    if _POUNDS.search(size):
        return (Figure("g", 16 * TRADE_OUNCE_G, size, FIELD, rule="trade_ounce"),)
    # "1 each" says how the product is sold, not what it holds.
    return tuple(f for f in read_figures(size, FIELD, LEXICON, in_prose=False) if (f.unit, f.value) != ("count", 1))


def read_option(title: str, reading: Reading) -> Reading:
    """The reading of a price option's title, whose figures are read as those of a size."""
    return reading._replace(figures=_size_figures(title) if not title.isdecimal() else ())


def of_unit(figures: tuple[Figure, ...], *units: str) -> list[Figure]:
    """The figures in these units that state one amount, not a range or a bound."""
    return [f for f in figures if f.unit in units and f.high is None and f.value > 0] if figures else []
