"""Whether a sentence denies a term: "without the anxiety", "nut-free"."""

import re

from mapreduce_jobs.sectors.common.words import Term

_CLAUSE_END = re.compile(r"[;:()—–]| - |\b(?:but|while|so|making|which|when|just|only|it|this)\b|,(?! \w+(?:,| or\b))")
_FREE = re.compile(r"(?:-?(?:,| and|, and) \w+){0,5}[- ]free\b", re.IGNORECASE)


def is_denied(sentence: str, cue: Term, term: Term, reach: int) -> bool:
    if cue.kind != "denial" or not 0 <= term.start - cue.end <= reach:
        return False
    clause_end = _CLAUSE_END.search(sentence, cue.end, term.end + 5)
    return not clause_end or clause_end.start() > term.start


def is_free_of(sentence: str, term: Term) -> bool:
    return bool(_FREE.match(sentence, term.end))
