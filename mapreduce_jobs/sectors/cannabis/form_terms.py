"""The terms of forms.txt, whose kind is `form` or `form:sub-form`."""

from collections.abc import Iterable
from functools import lru_cache

from mapreduce_jobs.sectors.cannabis.columns import FORMS
from mapreduce_jobs.sectors.common.found import Mention

SWALLOWED = ("edible", "beverage", "tincture", "capsule")
# What broad categories also hold.
NARROWER = {"edible": SWALLOWED[1:], "flower": ("preroll",), "concentrate": ("vape",)}

Sign = tuple[Mention, float]  # a term, and the points that it gives its form


def form_of(term: Mention) -> str:
    return term.kind.partition(":")[0]


def sub_form_of(term: Mention) -> str:
    return term.kind.partition(":")[2]


def among(terms: Iterable[Mention], *forms: str) -> list[Mention]:
    return [term for term in terms if term.kind.partition(":")[0] in forms]


def firm_terms(terms: Iterable[Mention]) -> list[Mention]:
    return [term for term in terms if not term.doubtful]


@lru_cache(maxsize=1 << 12)
def category_of(terms: tuple[Mention, ...]) -> Mention | None:
    """Later terms narrow the first: "Edibles / Drinks" is a beverage, but "Vapes / Live Resin" is a vape."""
    terms = tuple(among(terms, *FORMS))
    if not terms:
        return None
    chosen = terms[0]
    for term in terms[1:]:
        was, now = form_of(chosen), form_of(term)
        narrows = was == now or (now in NARROWER.get(was, ()) and not sub_form_of(chosen))
        if narrows or (not term.doubtful and was != "accessory" and now not in ("concentrate", "flower", "edible")):
            chosen = term
    return chosen
