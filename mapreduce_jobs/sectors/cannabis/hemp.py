"""Tell a text that sells a product as THC from one that names THC only to deny it, or to give hemp's legal limit."""

from itertools import pairwise

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.cannabis.cannabinoids import named_in
from mapreduce_jobs.sectors.cannabis.listing import Reading
from mapreduce_jobs.sectors.common.findings import DESCRIPTION

_LEGAL_LIMIT = 0.3  # percent
_HIGHEST_TRACE = 1  # percent: the limit in some countries


def sold_as(reading: Reading) -> set[str]:
    """The cannabinoids that a text names, less a THC that it only denies."""
    return named_in(reading) - {"thc"} if denies_thc(reading) else named_in(reading)


def denies_thc(reading: Reading) -> bool:
    """True of "Zero THC" and of "Oil (<0.3% THC)", but not of "Delta-9 Gummies (<0.3% THC)"."""
    figures = reading.figures
    denials = sum(cue.kind == "hemp" and "thc" in cue.text.lower() for cue in reading.cues)
    denials += sum(figure.label == "thc" and _is_trace(figure) for figure in figures)
    # In "1000mg THC <0.3%" the milligrams have taken the percentage's label.
    denials += sum(_is_thc(first) and not then.label and _is_trace(then) for first, then in pairwise(figures))
    is_free = any((figure.unit, figure.label) == ("none", "thc") for figure in figures)
    return (is_free or denials > 0) and denials >= sum(map(_is_thc, figures))


def _is_thc(figure: Figure) -> bool:
    return (figure.unit, figure.label) == ("mention", "thc")


def _is_trace(figure: Figure) -> bool:
    most = figure.high or figure.value
    if figure.unit != "%":
        return figure.unit == "mg" and not most
    if figure.origin == DESCRIPTION:  # a laboratory finds as little in a dispensary's edible
        return most == _LEGAL_LIMIT
    return most <= _HIGHEST_TRACE
