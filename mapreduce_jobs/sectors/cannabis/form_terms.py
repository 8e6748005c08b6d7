"""The terms of forms.txt, whose kind is `form` or `form:sub-form`, and what their place in a name makes of them."""

import re
from collections.abc import Iterable

from mapreduce_jobs.sectors.cannabis.columns import FORMS
from mapreduce_jobs.sectors.common.findings import Mention
from mapreduce_jobs.sectors.common.words import Term

# What broad categories also hold.
NARROWER = {"edible": ("beverage", "tincture", "capsule"), "flower": ("preroll",), "concentrate": ("vape",)}

_ASIDE = re.compile(
    r"""[(\[] [^\W\d] [^()\[\]]{1,60} [ ]
    (?: [x×] [ ] [^\W\d] [^()\[\]]{1,60}     # a cultivar's parents: "(Marker x Spritzer)", but not "(Joints x 2)"
      | edibles | extracts | concentrates   # a maker: "(Otter Extracts)"
    ) [)\]]""",
    re.IGNORECASE | re.VERBOSE,
)
_AFTER_A_HEAD = "by with for from mix thc thca cbd half quarter ounce oz indica sativa hybrid aa aaa aaaa".split()
_GOES_ON = re.compile(rf" (?!(?:{'|'.join(_AFTER_A_HEAD)})\b)[^\W\d]", re.IGNORECASE)
CONTEXT_WORDS = ("x", *_AFTER_A_HEAD)


def form_of(term: Mention) -> str:
    return term.kind.partition(":")[0]


def sub_form_of(term: Mention) -> str:
    return term.kind.partition(":")[2]


def among(terms: Iterable[Mention], *forms: str) -> list[Mention]:
    return [term for term in terms if term.kind.partition(":")[0] in forms]


def firm_terms(terms: Iterable[Mention]) -> list[Mention]:
    return [term for term in terms if not term.doubtful]


def in_context(name: str, terms: list[Term]) -> list[Term]:
    """A name's terms, without the words of form that are about something else, and with its head nouns settled."""
    aside = _ASIDE.search(name)
    start, end = aside.span() if aside else (0, 0)
    is_named = any(_form(term) in FORMS and _form(term) != "vape" and not term.doubtful for term in terms)
    kept: list[Term] = []
    extract_end = -2
    for term in terms:
        form = _form(term)
        if form and start <= term.start < end:
            continue
        if form == "head noun" and _GOES_ON.match(name, term.end):
            continue  # "Moroccan Hash" is hash, and "Hash Burger" a cultivar
        if form == "grade or strain" and is_named:
            continue  # it adds nothing, and names that read alike are worked on once
        is_head = form == "vape" or (form == "edible" and not _GOES_ON.match(name, term.end))
        if is_head and term.start == extract_end + 1:
            term = term._replace(doubtful=False)  # "Rosin Taffy", "Distillate Pen"
        if form == "concentrate" and not term.doubtful:
            extract_end = term.end
        kept.append(term)
    return kept


def _form(term: Term) -> str:
    return term.kind.partition(":")[0] if term.list == "forms" else ""


def outside_brand(terms: tuple[Mention, ...], brand: tuple[Mention, ...]) -> tuple[Mention, ...]:
    """A name's terms, with those of its brand in doubt: "Otter Vapes" also sells shatter."""
    unmatched = [term.text.lower() for term in among(brand, *FORMS) if term.kind != "edible"]  # it is vague already
    own = []
    for term in terms:
        if term.text.lower() in unmatched and form_of(term) in FORMS:
            unmatched.remove(term.text.lower())
            term = term._replace(doubtful=True)
        own.append(term)
    return tuple(own)
