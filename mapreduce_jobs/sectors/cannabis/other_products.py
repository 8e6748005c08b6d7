"""Keep what a description says of the brand's other products away from this one."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.cannabis.columns import INHALED
from mapreduce_jobs.sectors.cannabis.reading import Reading

_LINES_OF_A_CATALOGUE = 3
_SWEETS = {"gummy", "mint", "chocolate", "baked good"}  # a sentence about one of these is not about another


def is_catalogue(description: Reading) -> bool:
    """It takes up one line of products after another, as a brand's blurb does."""
    return len({topic.kinds[0].partition(":")[0] for topic in description.topics}) >= _LINES_OF_A_CATALOGUE


def own_figures(description: Reading, form: str, sub_form: str | None) -> tuple[Figure, ...]:
    figures = list(description.figures)
    for topic in description.topics:
        if all(_is_another(kind, form, sub_form) for kind in topic.kinds):
            for figure in topic.figures:
                figures.remove(figure)
    return tuple(figures)


def _is_another(kind: str, form: str, sub_form: str | None) -> bool:
    named, _, finer = kind.partition(":")
    if named == form:
        return finer != sub_form and {finer, sub_form} <= _SWEETS
    # A tincture is added to drinks, and a preroll holds concentrates.
    return named in ("preroll", "vape") or (form in INHALED and named not in INHALED)
