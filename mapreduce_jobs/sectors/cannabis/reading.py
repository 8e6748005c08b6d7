"""Read a name or a description: its figures and terms, before anything is known of the product's form."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure, read_figures
from mapreduce_jobs.sectors.cannabis.claims import claims_in
from mapreduce_jobs.sectors.cannabis.flavors import flavors_in
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON
from mapreduce_jobs.sectors.cannabis.word_lists import LISTS
from mapreduce_jobs.sectors.common.found import DESCRIPTION, NAME, Mention
from mapreduce_jobs.sectors.common.sentences import Sentences
from mapreduce_jobs.sectors.common.words import Term, Words


class Reading(NamedTuple):
    figures: tuple[Figure, ...] = ()
    forms: tuple[Mention, ...] = ()
    claims: tuple[Mention, ...] = ()
    flavors: tuple[Mention, ...] = ()
    youth_appeal: tuple[Mention, ...] = ()
    cues: tuple[Mention, ...] = ()  # strain types, and words that sell the product as hemp


NOTHING = Reading()

sentences = Sentences(headings=("lineage", "genetics", "thc", "cbd")).split

_STRAIN_LETTER = re.compile(r"[(\[][ISH](?:[/-]?[ISH])?[)\]]")
_STRAIN_OF_LETTER = {"I": "strain:indica", "S": "strain:sativa", "H": "strain:hybrid"}
_THIS = re.compile(r"\b(?:this|these|each|every)(?: (?!in\b|for\b|or\b|to\b)[^ ,]+){0,4} $", re.IGNORECASE)
_WITH = re.compile(r"\b(?:with|plus)(?: [\w-]+){0,2} $", re.IGNORECASE)
_LONGEST_TITLE = 120
_LONGEST_LABEL = 50


def read_name(name: str, words: Words, origin: str = NAME) -> Reading:
    terms = tuple([term[:4] for term in words.find(name)])
    letter = _STRAIN_LETTER.search(name)
    return _name_reading(
        read_figures(name, origin, LEXICON, in_prose=False), terms, letter[0] if letter else "", origin
    )


@lru_cache(maxsize=1 << 14)
def _name_reading(
    figures: tuple[Figure, ...], terms: tuple[tuple[str, str, bool, str], ...], letter: str, origin: str
) -> Reading:
    lists: dict[str, list[Mention]] = {name: [] for name in LISTS}
    for name, kind, doubtful, text in terms:
        if name != "cues" or kind.startswith(("strain", "hemp")):
            lists[name].append(Mention(kind, text, origin, doubtful))
    if letter:  # "(I)" is indica, and "(I/S)" a hybrid
        lists["cues"].append(Mention(_STRAIN_OF_LETTER[letter[1] if len(letter) == 3 else "H"], letter, origin))
    return Reading._make([figures, *map(tuple, lists.values())])


def title_of(description: str) -> str | None:
    """Where a table has one text column, its opening words are often the product's name."""
    title = sentences(description[: 2 * _LONGEST_TITLE])[0]
    return title if len(title) <= _LONGEST_TITLE else None


def read_description(description: str, words: Words) -> Reading:
    readings = [reading for sentence in sentences(description) if (reading := _read_sentence(sentence, words))]
    if len(readings) < 2:
        return readings[0] if readings else NOTHING
    return Reading._make(map(tuple, map(chain.from_iterable, zip(*readings, strict=True))))


@lru_cache(maxsize=1 << 15)
def _read_sentence(sentence: str, words: Words) -> Reading | None:
    sentence = sentence.replace("\t", "\n")
    terms = words.find(sentence)
    figures = read_figures(sentence, DESCRIPTION, LEXICON, in_prose=True)
    if not terms and not figures:
        return None
    forms, claims, flavors, youth, cues = ([term for term in terms if term.list == name] for name in LISTS)
    return Reading(
        _own_figures(sentence, figures, cues),
        tuple(_forms(sentence, forms, cues)),
        tuple(claims_in(sentence, claims, cues)) if claims else (),
        tuple(flavors_in(sentence, flavors, cues)) if flavors else (),
        tuple(_mention(term) for term in youth if not term.doubtful),
        tuple(_mention(cue) for cue in cues if cue.kind.startswith("strain") and not _follows(cues, "lineage", cue)),
    )


def _mention(term: Term) -> Mention:
    return Mention(term.kind, term.text, DESCRIPTION, term.doubtful)


def _follows(cues: list[Term], kind: str, term: Term) -> bool:
    return any(cue.kind == kind and cue.end <= term.start for cue in cues)


def _own_figures(sentence: str, figures: tuple[Figure, ...], cues: list[Term]) -> tuple[Figure, ...]:
    """Without the figures of other products, of advice on dosing, and of a strain's usual level."""
    if elsewhere := next((cue for cue in cues if cue.kind == "elsewhere"), None):
        figures = read_figures(sentence[: elsewhere.start], DESCRIPTION, LEXICON, in_prose=True)
    usual = [cue for cue in cues if cue.kind == "usual"]
    return tuple(figure for figure in figures if not usual or figure.unit != "%" or _is_measured(figure, usual))


def _is_measured(percentage: Figure, usual: list[Term]) -> bool:
    if ":" in percentage.text:  # set out as on a label, whatever else its line says
        return True
    if percentage.high is not None:
        return not any(cue.doubtful for cue in usual)
    return percentage.value % 1 != 0 and all(cue.doubtful for cue in usual)


def _forms(sentence: str, forms: list[Term], cues: list[Term]) -> Iterator[Mention]:
    asides = [cue.end for cue in cues if cue.kind in ("elsewhere", "not taste")]
    forms = [term for term in forms if not asides or term.start < asides[0]]
    for term in forms:
        if term.kind.startswith(("preroll", "vape")) and len(sentence) > _LONGEST_LABEL:
            # Prose names joints and vapes as uses of flower and concentrate, and as the brand's other lines.
            this_one = _THIS.search(sentence, max(term.start - 50, 0), term.start)
            yield _mention(term if this_one else term._replace(doubtful=True))
        elif term.kind != "infused":
            yield _mention(term)
        if _tells_of_infusion(sentence, term, forms) and _is_asserted(term, cues):
            yield _mention(term._replace(kind="infused"))


def _tells_of_infusion(sentence: str, term: Term, forms: list[Term]) -> bool:
    """A word of infusion is said of a concentrate or of this product, or flower is "blended with bubble hash"."""
    if term.kind.startswith("concentrate") and not term.doubtful:
        after_flower = any(other.kind.startswith("flower") and other.end < term.start for other in forms)
        return after_flower and bool(_WITH.search(sentence, max(term.start - 40, 0), term.start))
    for other in forms if term.kind == "infused" else ():
        if other.kind.startswith("concentrate") and other.start != term.start:
            if not other.doubtful or term.text.lower() == "infused":
                return True
        elif other.kind.startswith(("preroll", "flower")) and term.start <= other.start <= term.end + 1:
            return True
    return False


def _is_asserted(term: Term, cues: list[Term]) -> bool:
    """Not "can be infused", nor "never infused"."""
    usual = any(cue.kind == "usual" and not cue.doubtful for cue in cues)
    return not usual and not any(cue.kind == "denial" and 0 < term.start - cue.end < 20 for cue in cues)
