"""The figures of a text, by the shared grammar."""

import re

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.figures import Figure, read_figures
from mapreduce_jobs.sectors.common.found import DESCRIPTION
from mapreduce_jobs.sectors.nicotine.lexicon import LEXICON

# The rules take only these figures from a description, where most numbers are of batteries, coils and screens.
_UNITS = [word for word, symbol in LEXICON.symbols.items() if symbol in (sym.MG_UNIT, sym.ML_UNIT, sym.PERCENT_SIGN)]
_UNIT = re.compile(rf"%|(?<![a-z])(?:{'|'.join(_UNITS)})(?![a-wyz])")
_MAY_BE_MISREAD = re.compile(r"[%/]|mg|[a-z]\d|\d:|: ?\d\d?\b", re.IGNORECASE)
# Spellings that the grammar would misread, and what it is given instead.
_RESPELT = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in [
        (r"\b(\d\d?)-(\d\d?)-?mg-ml\b", r"\1.\2mg/ml"),  # an option's slug
        (r"(?<=\d)-?mg-(ml|g)\b", r"mg/\1"),
        (r"(?<=mg) ?(?:/|per) ?1 ?ml\b", "/ml"),
        (r"\((mg ?/ ?\w+)\):? ?(\d[\d.]*)(?: ?mg)?", r": \2\1"),  # "Nicotine (mg/pouch): 4"
        (r"per gram: ?(\d[\d.]*) ?mg\b(?!/)", r": \1mg/g"),
        (r"(?<=\d)mgml\b", "mg/ml"),
        (r"\b(?:[2-8][05] ?[/:] ?[2-8]0|(?:25|35|65|75) ?[/:] ?(?:65|75))\b(?! ?(?:mg|ml|/))", "|"),  # VG to PG
        (r"\b\d+(?:\.\d+)? ?% ?(?:off|discount|[vp]g|cash ?back|vat|tax)\b|\bsave (?:up to )?\d+ ?%", "|"),
        (r"\b(\d)/(\d)(?= ?%)", r"\1, \2"),  # no fraction
        (r"(?<![\d.])(\d\d?) ?% ?(?=\(\1 ?mg)", ""),  # "20% (20mg)" is a slip for 2%
        (r"\b(nic(?:otine)?(?: strength| level)?|strength): ?(\d\d?)(?= ?(?:$|[,|/] ?[a-z]))", r"\1: \2mg"),
        (r"(?<=[a-z]{2})(?=\d{1,3}(?:\.\d+)?(?:mg|ml)\b)", " "),
    ]
]


def figures_in(text: str, origin: str) -> tuple[Figure, ...]:
    for pattern, plain in _RESPELT if _MAY_BE_MISREAD.search(text) else ():
        text = pattern.sub(plain, text)
    if origin == DESCRIPTION and not _UNIT.search(text.lower()):
        return ()
    figures = read_figures(text, origin, LEXICON, in_prose=origin == DESCRIPTION)
    # A list of options ascends. In "Naked 100, 3mg" the first number is no member of it.
    last = {(figure.text, figure.unit): figure.value for figure in figures}
    return tuple(figure for figure in figures if figure.value <= last[figure.text, figure.unit])
