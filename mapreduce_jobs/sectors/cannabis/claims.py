"""Which of the conditions that a sentence mentions it says the product helps with."""

import re
from collections.abc import Iterator

from mapreduce_jobs.sectors.common.denials import is_denied, is_free_of
from mapreduce_jobs.sectors.common.found import DESCRIPTION, Mention
from mapreduce_jobs.sectors.common.words import Term

# How far, in characters, a cue bears on a term.
_DENIAL_REACH = 45
_WARNING_REACH = 70
_PURPOSE_REACH = 40

_NEW_CLAUSE = re.compile(r"\b(?:that|which|so|while|but|making|leaving)\b")


def claims_in(sentence: str, terms: list[Term], cues: list[Term]) -> Iterator[Mention]:
    """A doubtful mention may be a mere effect: the term is doubtful, and the sentence does not speak of relief."""
    if any(cue.kind == "disclaimer" for cue in cues):
        return
    reliefs = [cue for cue in cues if cue.kind == "relief"]
    for term in terms:
        if not _is_side_effect(sentence, term, cues):
            helped = any(not cue.doubtful or 0 < term.start - cue.end <= _PURPOSE_REACH for cue in reliefs)
            yield Mention(term.kind, sentence, DESCRIPTION, term.doubtful and not helped)


def _is_side_effect(sentence: str, term: Term, cues: list[Term]) -> bool:
    """The sentence warns of the condition, or promises that the product will not bring it on."""
    following = {cue.kind for cue in cues if cue.start == term.end + 1 and not cue.doubtful}
    if "relief" in following:
        return False
    wanted = term.doubtful and term.kind in ("sleep", "appetite")  # to "induce sleep" is no warning
    feared = not wanted and term.kind != "pain"  # "without pain" is relief; "without anxiety" is a promise
    promised = feared and term.kind != "stress" and is_free_of(sentence, term)  # "stress-free" is relief too
    if promised or (following & {"warning", "cause"} and not wanted):
        return True
    before = [cue for cue in cues if term.start - _WARNING_REACH <= cue.end <= term.start]
    warning_ends = {cue.end + 1 for cue in before if cue.kind == "warning"}
    for cue in reversed(before):
        if cue.kind == "relief" and cue.start not in warning_ends:  # but "not recommended for anxiety"
            return False
        if (cue.kind == "warning" or _causes(sentence, cue, term)) and not wanted:
            return not cue.doubtful or not any(other.kind == "relief" for other in before)
        if is_denied(sentence, cue, term, _DENIAL_REACH):
            return feared or term.kind == "sleep"
    # "Those with anxiety should use caution."
    return feared and {cue.kind for cue in cues if not cue.doubtful} & {"relief", "warning"} == {"warning"}


def _causes(sentence: str, cue: Term, term: Term) -> bool:
    """Not so in "a bliss-inducing high" or "induces a calm that ends stress"."""
    if cue.kind != "cause" or sentence.endswith("-", 0, cue.start):
        return False
    return not _NEW_CLAUSE.search(sentence, cue.end, term.start)
