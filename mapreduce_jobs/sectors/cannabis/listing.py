"""One listing as the rules see it: its texts already read, beside the source's own fields."""

import re
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure, read_figures
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON
from mapreduce_jobs.sectors.cannabis.reading import NOTHING, Reading
from mapreduce_jobs.sectors.common.found import FIELD, Found

_EACH_OF_PACK = re.compile(r"(?<=g) ?(?:ea|each)\.? ?\|", re.IGNORECASE)  # "0.5g ea | 2-Pack" is one size


class Fields(NamedTuple):
    """The columns of a cleaned listing that bear on its features, other than its texts."""

    size: str | None
    quantity: float | None
    quantity_unit: str | None
    thc: float | None
    thc_unit: str | None
    thca: float | None
    thca_unit: str | None
    cbd: float | None
    cbd_unit: str | None
    is_variant: bool
    is_blurb: bool
    is_untitled: bool  # the description's opening words stand in for the name

    @property
    def several_sizes(self) -> bool:
        return self.size is not None and len(_sizes(self.size)) > 1

    @property
    def size_is_price_option(self) -> bool:
        """The name may be shared by several sizes, so only the size field says what the price is for."""
        return self.is_variant or self.several_sizes

    def size_figures(self) -> tuple[Figure, ...]:
        figures = _size_figures(_sizes(self.size)[0].strip()) if self.size else ()
        if not figures and self.quantity:
            return _size_figures(f"{self.quantity:.10g} {self.quantity_unit or ''}".strip())
        return figures

    def potency(self, label: str, found: Found) -> Figure | None:
        """The thc, thca or cbd field, with its unit as given. Sources write 0 for "not measured"."""
        value = getattr(self, label) if label in ("thc", "thca", "cbd") else None
        if not value:
            if value == 0 and label == "thc":
                found.flags.add("zero_as_missing")
            return None
        unit = getattr(self, f"{label}_unit") or ""
        return Figure(unit, value, f"{label}: {value:.10g} {unit}".strip(), FIELD, label)


@lru_cache(maxsize=4096)
def _sizes(size: str) -> list[str]:
    return _EACH_OF_PACK.sub(" each,", size).split("|")


@lru_cache(maxsize=4096)
def _size_figures(size: str) -> tuple[Figure, ...]:
    if size.replace(".", "", 1).isdecimal():
        return (Figure("number", float(size), size, FIELD),)
    # "1 each" says how the product is sold, not what it holds.
    return tuple(f for f in read_figures(size, FIELD, LEXICON, in_prose=False) if (f.unit, f.value) != ("count", 1))


class Listing(NamedTuple):
    fields: Fields
    name: Reading
    description: Reading
    category: Reading
    strain_type: Reading = NOTHING
    strain_description: Reading = NOTHING

    def is_plural(self, form: str) -> bool | None:
        """Whether the name's word for this form is a plural; None if it has no such word."""
        words = [term.text for term in self.name.forms if term.kind.partition(":")[0] == form and term.kind != "edible"]
        return words[-1].lower().endswith("s") if words else None

    def figures_by_rank(self) -> tuple[tuple[Figure, ...], ...]:
        """The figures of each source that may state a size, the one that wins first."""
        name, size, description = self.name.figures, self.fields.size_figures(), self.description.figures
        return (size, name, description) if self.fields.size_is_price_option else (name, size, description)


def of_unit(figures: tuple[Figure, ...], *units: str) -> list[Figure]:
    """The figures in these units that state one amount, not a range or a bound."""
    return [f for f in figures if f.unit in units and f.high is None and f.value > 0] if figures else []
