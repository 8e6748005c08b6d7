"""Which of the flavors that a sentence mentions it gives to the product."""

import re
from collections.abc import Iterator

from mapreduce_jobs.sectors.common.denials import is_denied, is_free_of
from mapreduce_jobs.sectors.common.found import DESCRIPTION, Mention
from mapreduce_jobs.sectors.common.words import Term

# How far, in characters, a cue bears on a term.
_DENIAL_REACH = 16
_TASTE_REACH = 30

_HERBS = ("floral", "spice", "earthy")  # the classes that hold plants which are added for their effects
_SUPPLEMENT = re.compile(r" (?:extract|root|essential oil)", re.IGNORECASE)
_ALLERGENS = re.compile(r"\W{0,3}contains\b(?::| (?:\w+,? ){0,4}\w+$)", re.IGNORECASE)
_LIST_MARK = re.compile(r"[,/&•|+]| and ")
_ASIDE_END = re.compile(r"\b(?:(?:give|lend|add|bring|deliver|offer|provide|create)s|has|while|but)\b")
_INTRODUCES = re.compile(r"(?i:(?: profile| notes)?(?: ?[:;\-–]| (?:of|like|includes?|including|are|is)\b))| [A-Z]\w+,")
_HEADS_LIST = re.compile(r"(?i:(?: profile| notes)? ?[:;\-–])| [A-Z]\w+,")
_CAPITAL_BEFORE = re.compile(r"(?:[A-Z][\w'’]*|\b[x×])[ \-]$")
_CAPITAL_AFTER = re.compile(r"[ \-](?:[A-Z#]|[x×] )")
_OF_CULTIVAR = re.compile(r"(?: [A-Z]\w+){0,2}(?: live| hash){0,2} (?:rosin|resin|strain)\b")
_VERB_OF_SUBJECT = re.compile(r"['’]s\b| (?:is|has|was|offers|delivers|brings|strain|by)\b")
_NOUN_OF_TASTE = re.compile(
    r"(?:(?:,|,? and| &) [A-Z]\w+){0,4}(?: [A-Z]\w+)?[ \-](?:flavou?r|aroma|taste\b|notes?\b|scent|undertone|terp)"
)


def flavors_in(sentence: str, terms: list[Term], cues: list[Term], among_actives: bool) -> Iterator[Mention]:
    """A doubtful mention is a flavor of a food, but not of a cultivar: it is not clearly said of taste or smell."""
    tastes = [cue for cue in cues if cue.kind == "taste"]
    sure_tastes = [cue for cue in tastes if not cue.doubtful]
    if _ALLERGENS.match(sentence) or (not sure_tastes and sentence.count(",") > len(terms) + 4):
        return  # a list of ingredients
    is_list = _is_list(sentence, terms + tastes)
    about_taste = is_list or bool(tastes) or _has_several_flavors(sentence, terms, cues)
    colours = set() if sure_tastes else _colours(cues)
    topics = [cue for cue in cues if _sets_topic(sentence, cue)]
    denials = [cue for cue in cues if cue.kind == "denial"]
    for term in terms:
        topic, capital = _topic_at(sentence, term, topics), term.text[0].isupper()
        if topic and (topic.kind == "not taste" or (topic.kind == "lineage" and (capital or not sure_tastes))):
            continue
        if is_free_of(sentence, term) or (capital and term.start and _OF_CULTIVAR.match(sentence, term.end)):
            continue
        if any(is_denied(sentence, cue, term, _DENIAL_REACH) for cue in denials):
            continue
        if term.kind in _HERBS and not tastes and (among_actives or _SUPPLEMENT.match(sentence, term.end)):
            continue  # "THC and CBG, plus chamomile"
        in_name = capital and not is_list and _is_in_proper_name(sentence, term, topic, terms, tastes)
        if term.doubtful and (in_name or not tastes or not (topic or _is_beside(term, terms + sure_tastes))):
            continue
        of_taste = about_taste or _NOUN_OF_TASTE.match(sentence, term.end)
        yield Mention(term.kind, term.text, DESCRIPTION, in_name or term.start in colours or not of_taste)


def _is_list(sentence: str, terms: list[Term]) -> bool:
    covered = sum({term.start: len(term.text) for term in terms}.values())
    return covered > 0.55 * len(sentence) and bool(_LIST_MARK.search(sentence)) and " is " not in sentence


def _has_several_flavors(sentence: str, terms: list[Term], cues: list[Term]) -> bool:
    """In lower case, or side by side, they are no cultivars' names."""
    sure = [term for term in terms if not term.doubtful]
    plain = {term.text for term in sure if term.text[0].islower() or _is_in_series(sentence, term, sure)}
    return len(plain) > 1 and not any(cue.kind == "lineage" for cue in cues)


def _is_in_series(sentence: str, term: Term, terms: list[Term]) -> bool:
    commas = [term.end for other in terms if other.start == term.end + 2]
    commas += [other.end for other in terms if other.end == term.start - 2]
    return any(sentence[at] == "," for at in commas)


def _colours(cues: list[Term]) -> set[int]:
    """Where the colour words start, if the sentence tells how the product looks."""
    looks = [cue for cue in cues if cue.kind == "look"]
    return {cue.start for cue in looks} if any(not cue.doubtful and cue.text.islower() for cue in looks) else set()


def _is_beside(term: Term, others: list[Term]) -> bool:
    return any(0 < max(other.start - term.end, term.start - other.end) <= _TASTE_REACH for other in others)


def _topic_at(sentence: str, term: Term, topics: list[Term]) -> Term | None:
    """The last cue to set a topic. An aside ends at the next verb: "myrcene, found in mango, adds an earthy note"."""
    topic = next((cue for cue in reversed(topics) if cue.end <= term.start), None)
    return None if topic and topic.kind != "taste" and _ASIDE_END.search(sentence, topic.end, term.start) else topic


def _sets_topic(sentence: str, cue: Term) -> bool:
    return cue.kind in ("not taste", "lineage") or (cue.kind == "taste" and bool(_INTRODUCES.match(sentence, cue.end)))


def _is_in_proper_name(sentence: str, term: Term, topic: Term | None, terms: list[Term], tastes: list[Term]) -> bool:
    """A term with a capital is part of a name, such as Lemon Cake, unless it is plainly given as a taste."""
    if topic and (_HEADS_LIST.match(sentence, topic.end) or sentence.isupper()):
        return False
    if _NOUN_OF_TASTE.match(sentence, term.end):
        return False
    before = _CAPITAL_BEFORE.search(sentence, max(term.start - 25, 0), term.start)
    after = _CAPITAL_AFTER.match(sentence, term.end)
    if _VERB_OF_SUBJECT.match(sentence, term.end):
        return True
    if topic or _is_in_series(sentence, term, terms):  # "notes of Sweet Berry", but not "the taste of Lemon Haze"
        edges = {edge for other in terms for edge in (other.start, other.end)}
        return bool((before and term.start - 1 not in edges) or (after and term.end + 1 not in edges))
    if any(cue.start == term.start for cue in tastes):  # an adjective, such as Earthy
        return bool(before or after)
    opens = not any(map(str.isalpha, sentence[max(term.start - 8, 0) : term.start]))
    return not opens or bool(after)
