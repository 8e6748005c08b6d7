"""Read a description, sentence by sentence."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from mapreduce_jobs.grammar.figures import Figure, read_figures
from mapreduce_jobs.sectors.cannabis.asides import without_asides
from mapreduce_jobs.sectors.cannabis.claims import claims_in
from mapreduce_jobs.sectors.cannabis.flavors import flavors_in
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON
from mapreduce_jobs.sectors.cannabis.reading import KEPT_CUES, NOTHING, Reading, Topic
from mapreduce_jobs.sectors.cannabis.word_lists import LISTS
from mapreduce_jobs.sectors.common.found import DESCRIPTION, Mention
from mapreduce_jobs.sectors.common.sentences import Sentences
from mapreduce_jobs.sectors.common.words import Term, Words

_LABELS = (
    r"(?:total |active |delta.?9.?|[dΔ]9.?){0,2}(?:thc-?[av]?|cb[cdgn]-?[av]?|tac|cannabinoids|terpenes)(?: \w{5,7})?"
)
sentences = Sentences(headings=("lineage", "genetics", "thc", "cbd"), labels=_LABELS).split

_LINES = ("preroll", "vape", "edible", "beverage", "tincture", "capsule", "topical")
_OWN = re.compile(r"\b(?:this|these)\b", re.IGNORECASE)

_THIS = re.compile(r"\b(?:this|these|each|every)(?: (?!in\b|for\b|or\b|to\b)[^ ,]+){0,4} $", re.IGNORECASE)
_WITH = re.compile(r"\b(?:with|plus)(?: [\w-]+){0,2} $", re.IGNORECASE)
_WITH_OR_IN = re.compile(r"\b(?:with|plus|in|of)(?: [\w-]+){0,2} $", re.IGNORECASE)
_LONGEST_TITLE = 120
_LONGEST_LABEL = 50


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
    lists: dict[str, list[Term]] = {name: [] for name in LISTS}
    for term in terms:
        lists[term.list].append(term)
    forms, claims, flavors, youth, cues = lists.values()
    among_actives = any(figure.unit == "mention" for figure in figures)
    figures = without_asides(sentence, figures, cues) if figures else ()
    kept = [cue for cue in cues if cue.kind.startswith(KEPT_CUES) and not cue.doubtful]
    return Reading(
        figures,
        tuple(_forms(sentence, forms, cues)) if forms else (),
        tuple(claims_in(sentence, claims, cues)) if claims else (),
        tuple(flavors_in(sentence, flavors, cues, among_actives)) if flavors else (),
        tuple(_mention(term) for term in youth if not term.doubtful),
        tuple(_mention(cue) for cue in kept if not _follows(cues, "lineage", cue)),
        topics=_topics(sentence, forms, figures) if forms else (),
    )


def _mention(term: Term) -> Mention:
    return Mention(term.kind, term.text, DESCRIPTION, term.doubtful)


def _follows(cues: list[Term], kind: str, term: Term) -> bool:
    return any(cue.kind == kind and cue.end <= term.start for cue in cues)


def _topics(sentence: str, forms: list[Term], figures: tuple[Figure, ...]) -> tuple[Topic, ...]:
    lines = [term for term in forms if term.kind.startswith(_LINES) and _is_a_line(sentence, term)]
    if not lines or _OWN.search(sentence):
        return ()
    named = [term for term in forms if term.kind.startswith(_LINES) and not term.doubtful and term.kind != "edible"]
    return (Topic(tuple(dict.fromkeys(term.kind for term in lines + named)), figures),)


def _is_a_line(sentence: str, term: Term) -> bool:
    is_sweet = term.text in ("mint", "mints")  # and no flavor, as it is counted
    is_counted = term.text[-1] in "sS" or (is_sweet and sentence.endswith("Each ", 0, term.start))
    return is_counted and (is_sweet or not term.doubtful) and not sentence.startswith((" choc", " gumm"), term.end)


def _forms(sentence: str, forms: list[Term], cues: list[Term]) -> Iterator[Mention]:
    asides = [cue.end for cue in cues if cue.kind in ("elsewhere", "not taste")]
    forms = [term for term in forms if not asides or term.start < asides[0]]
    for term in forms:
        if term.kind.startswith(("preroll", "vape")) and len(sentence) > _LONGEST_LABEL:
            # Prose names joints and vapes as uses of flower and concentrate, and as the brand's other lines.
            this_one = _THIS.search(sentence, max(term.start - 50, 0), term.start)
            yield _mention(term if this_one else term._replace(doubtful=True))
        elif term.kind.startswith("concentrate") and _is_put_on_flower(sentence, term, forms):
            yield _mention(term._replace(doubtful=True))
        elif term.kind not in ("infused", "multipack", "loose flower"):
            yield _mention(term)
        if _tells_of_infusion(sentence, term, forms) and _is_asserted(term, cues):
            yield _mention(term._replace(kind="infused"))


def _is_put_on_flower(sentence: str, term: Term, forms: list[Term], link: re.Pattern[str] = _WITH_OR_IN) -> bool:
    after_flower = any(other.kind.startswith("flower") and other.end < term.start for other in forms)
    return after_flower and bool(link.search(sentence, max(term.start - 40, 0), term.start))


def _tells_of_infusion(sentence: str, term: Term, forms: list[Term]) -> bool:
    """A word of infusion is said of a concentrate or of this product, or flower is "blended with bubble hash"."""
    if term.kind.startswith("concentrate") and not term.doubtful:
        return _is_put_on_flower(sentence, term, forms, _WITH)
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
