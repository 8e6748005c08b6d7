"""All that the grammar needs to know about one kind of product."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.english import FRACTION_WORDS, NUMBER_WORDS, SPELLINGS


def run_together(word: str) -> str:
    return word.replace("-", "").replace(" ", "")


@dataclass(frozen=True, eq=False)
class Lexicon:
    """Every word is in lower case. Every part may be left out."""

    labels: Mapping[str, str] = field(default_factory=dict)  # each spelling of a measured substance, and its name
    units: Mapping[str, str] = field(default_factory=dict)  # the same for units other than g, mg, ml, oz and %
    spellings: Mapping[str, str] = field(default_factory=dict)  # more words for each symbol, as in english.py
    tokens: str = "(?!)"  # a verbose regex, with no groups, for tokens that hold a space, a hyphen or a digit
    respell: Callable[[str], str] = run_together  # how such a token is spelt in `labels`

    totals: Mapping[str, str] = field(default_factory=dict)  # labels whose "total" percentage has a name of its own
    base: str = "base"  # the label of an amount of a BASE word
    extract: str = "extract"  # and of an EXTRACT word
    vague_extracts: tuple[str, ...] = ()  # EXTRACT words that mean something else after an unknown word: "olive oil"
    shares: tuple[str, ...] = ()  # ADJECTIVE words whose round percentage is a share and no strength
    always_counted: tuple[str, ...] = ()  # how the PIECE words start that any number before them counts
    not_ratios: tuple[str, ...] = ()  # tokens that only look like ratios

    ounce_g: float | None = None  # where goods are sold by weight: gives "eighth" and "10 x 0.35" their grams
    lists_options: bool = False  # in "3, 6 or 12mg" and "2/5%", every number has the unit

    @cached_property
    def symbols(self) -> dict[str, str]:
        listed = (*SPELLINGS.items(), *self.spellings.items())
        return (
            {word.replace("_", " "): symbol for symbol, words in listed for word in words.split()}
            | dict.fromkeys(self.units, sym.OWN_UNIT)
            | dict.fromkeys(self.labels, sym.LABEL)
            | dict.fromkeys(NUMBER_WORDS, sym.SPELLED)
            | dict.fromkeys(FRACTION_WORDS, sym.FRACTION)
        )

    def label(self, word: str) -> str | None:
        """The substance that a token names, in any spelling."""
        return self.labels.get(word) or self.labels.get(self.respell(word))
