"""A lexicon of a kind of product that no sector has, so that the tests show what the grammar does alone."""

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.figures import read_figures
from mapreduce_jobs.grammar.lexicon import Lexicon

TONICS = Lexicon(
    labels={"caffeine": "caffeine", "caff": "caffeine", "taurine": "taurine", "ltheanine": "theanine"},
    units={"sip": "sips", "sips": "sips"},
    spellings={sym.THOUSAND: "k", sym.PIECE: "mint mints", sym.OTHER_LABEL: "sugar", sym.BASE: "leaf"},
    tokens="l-theanine",
    totals={"caffeine": "total_caffeine"},
    base="leaf",
    lists_options=True,
)


def read(text, lexicon=TONICS, in_prose=False):
    """Each figure but the mentions, in words: "5 mg caffeine piece"."""
    return [
        " ".join(filter(None, [_value(figure), figure.unit, figure.label, figure.scope]))
        for figure in read_figures(text, "name", lexicon, in_prose=in_prose)
        if figure.unit != "mention"
    ]


def _value(figure):
    if figure.parts:
        return ":".join(f"{part:g}" for part in figure.parts)
    return f"{figure.value:g}" + (f"-{figure.high:g}" if figure.high else "")
