"""Read a category: a path from broad to narrow, a list of tags, or a shelf that several forms share."""

import re
from functools import reduce

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes
from mapreduce_jobs.sectors.cannabis.columns import FORMS
from mapreduce_jobs.sectors.cannabis.form_terms import NARROWER, among, form_of, sub_form_of
from mapreduce_jobs.sectors.cannabis.listing import NOTHING, Reading
from mapreduce_jobs.sectors.cannabis.names import read_name
from mapreduce_jobs.sectors.common.facts import Fact
from mapreduce_jobs.sectors.common.features import read_distinct
from mapreduce_jobs.sectors.common.findings import FIELD, Mention
from mapreduce_jobs.sectors.common.words import Words

_TAGS = re.compile(r"[,;|]")
_STEPS = re.compile(r" / |[>:]")
_ALTERNATIVES = re.compile(r"[&/+]| and | or ", re.IGNORECASE)


def read_categories(
    listings: pa.Table, facts: tuple[list[tuple[Fact, ...]], Codes], words: Words
) -> tuple[list[Reading], Codes]:
    """The distinct readings, and each row's position in them. A stated type is the last step of the category."""
    stated, codes = facts
    types = [" / ".join(fact.value for fact in own if fact.meaning == "type") for own in stated]
    steps = (listings["source_category"], listings["subcategory"], pa.array(types, pa.string()).take(codes))
    paths = pc.binary_join_element_wise(*steps, " / ", null_handling="replace")
    return read_distinct(paths, NOTHING, lambda path: _read_category(path, words))


def _read_category(category: str, words: Words) -> Reading:
    """Only the terms of the forms that the product may have are kept. They are of one form if that is settled."""
    tags = [set(map(form_of, _of_path(tag, words))) for tag in _TAGS.split(category)]
    sure = {form for tag in tags if len(tag) == 1 for form in tag}
    possible = sure.union(*(tag for tag in tags if not tag & sure))
    # A product is tagged with its category's parents too: "Concentrates, Vapes".
    possible -= {broad for broad, narrower in NARROWER.items() if sure.intersection(narrower)}
    reading = read_name(category, words, FIELD)
    # Gear, and goods of another drug, are also tagged with the forms that they are for or are like.
    if "accessory" in sure:
        possible = {"accessory"}
    elif "other" in sure and among(reading.cues, "not cannabis"):
        possible = {"other"}
    kept = [term for term in reading.forms if form_of(term) in possible or form_of(term) not in FORMS]
    return reading._replace(forms=tuple(kept))


def _of_path(path: str, words: Words) -> list[Mention]:
    """A term for each form that the path leaves possible."""
    possible: list[Mention] = []
    for step in _STEPS.split(path):
        terms = _of_step(step, words)
        if len(possible) != 1:
            possible = terms or possible
            continue
        (parent,) = possible
        if len(terms) > 1:
            terms = among(terms, form_of(parent), *NARROWER.get(form_of(parent), ()))
        if len(terms) == 1:
            possible = [_narrowed(parent, terms[0])]
    return possible


def _of_step(step: str, words: Words) -> list[Mention]:
    """Two terms for "Tinctures & Topicals". "Edibles & Drinks" has one, as a drink's name would say what it is."""
    parts = [among(read_name(part, words, FIELD).forms, *FORMS) for part in _ALTERNATIVES.split(step)]
    terms = {form_of(term): term for part in parts for term in _of_phrase(part)}
    narrower = {form for broad in terms if broad != "concentrate" for form in NARROWER.get(broad, ())}
    return [term for form, term in terms.items() if form not in narrower]


def _of_phrase(terms: list[Mention]) -> list[Mention]:
    """A lone word may stand for two forms, as "Oil" does."""
    return terms if len({term.text for term in terms}) <= 1 else [reduce(_narrowed, terms)]


def _narrowed(chosen: Mention, later: Mention) -> Mention:
    """Later terms narrow the first: "Edibles / Drinks" is a beverage, but "Vapes / Live Resin" is a vape."""
    was, now = form_of(chosen), form_of(later)
    narrows = was == now or (now in NARROWER.get(was, ()) and not sub_form_of(chosen))
    replaces = not later.doubtful and was != "accessory" and now not in NARROWER
    return later if narrows or replaces else chosen
