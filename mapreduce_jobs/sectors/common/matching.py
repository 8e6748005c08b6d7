"""What matching needs to know about a sector: what must agree between two listings, and what one may leave out."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pyarrow as pa

# What a listing says of one property. Two listings agree in it if one set holds the other, so saying nothing agrees
# with anything, 1 g disagrees with 2 g, and {live, resin} agrees with {live, resin, badder}.
Trait = frozenset[Hashable]
UNSTATED: Trait = frozenset()

_IN_GRAMS = {"g": 1, "ml": 1, "oz": 28.35}  # a label gives one jar of balm in any of these


class Amount(NamedTuple):
    number: float
    unit: str  # %, mg, g, oz, ml, pk, th (as in 8th), k (thousands) or puffs


class Wording(NamedTuple):
    """What a name and its sizes say besides the brand and the product's name. A number with no unit is a word."""

    words: list[str]
    figures: list[Amount]


class Identity(NamedTuple):
    words: list[str]  # these join the product's own name, which must agree but for order, spacing and typos
    traits: tuple[Trait, ...]  # the first is the size
    is_vague: bool = False  # it could be any of a brand's products
    needs_size: bool = False  # without a size it could be any amount
    # These count only where one name leaves out another's line of products, since that word may be "Lollipop".
    kind: Trait = UNSTATED  # its words for its kind and grade
    sort: Trait = UNSTATED  # its sub-form or texture


def stated(value: Hashable) -> Trait:
    return UNSTATED if value is None else frozenset([value])


def figures_in(wording: Wording, unit: str) -> set[float]:
    return {figure.number for figure in wording.figures if figure.unit == unit}


def read_or_written(value: Hashable, written: set[Any]) -> Trait:
    """Figures that extraction could not settle still keep options apart."""
    if value is None and written:
        return stated(next(iter(written)) if len(written) == 1 else frozenset(written))
    return stated(value)


def bulk_of(figures: Iterable[Amount]) -> set[str]:
    """The weights and volumes on one scale, to two figures, so that 1 oz is 28 g and is not 90 mL."""
    return {f"{number * _IN_GRAMS[unit]:.2g}" for number, unit in figures if unit in _IN_GRAMS}


def by_every_word(form: str, wording: Wording, is_named: bool, *facts: Any) -> Identity:
    """For products of which nothing more is known: every word, figure and fact must agree."""
    return Identity([*wording.words, *(f"{number:g}{unit}" for number, unit in wording.figures)], (stated(facts),))


@dataclass(frozen=True, eq=False)
class Matching:
    reads: tuple[str, ...] = ()  # the columns that `facts` and `sizes` need
    facts: Callable[[pa.Table], list[pa.ChunkedArray]] = lambda rows: []  # what `identify` is told of a listing
    # Given a form and a word: the word as part of a product's own name, such as its flavor; None for any other word.
    name_word: Callable[[str, str], str | None] = lambda form, word: word
    # From a listing's form, its other wording, whether it has a name of its own, and its facts.
    identify: Callable[..., Identity] = by_every_word
    # Where these columns are all null, the size field is read as part of the name. Listings with no brand are compared
    # only if they agree in the first of them that is filled.
    sizes: tuple[str, ...] = ()
    size_facts: tuple[str, ...] = ("size", "count")  # the classes of labels.txt whose amounts join the wording
    same_meaning: Mapping[str, str] = field(default_factory=dict)  # a word, and a regex for its other spellings
    letters: Mapping[str, str] = field(default_factory=dict)  # the word for a letter that stands alone or in brackets
    descriptive: frozenset[str] = frozenset()  # words that a store may add to a catalogue product's name
    filed_under: Mapping[str, str] = field(default_factory=dict)  # a form, and the one that stores confuse it with
    forms_with_lines: tuple[str, ...] = ()  # where the words for a brand's lines are learnt, and may be left out
    telling: frozenset[str] = frozenset()  # words that always make another product
    doubtful: frozenset[str] = frozenset()  # words that do so unless several names come both with them and without
    brand_extras: frozenset[str] = frozenset()  # words that one store adds to a brand's name and another leaves out
    # A brand may stand anywhere in a name, and its later words name a line of products, as in "Pulse" and "Pulse X".
    brand_names_line: bool = False
