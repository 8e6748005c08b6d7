"""Which of a sentence's figures are not this product's: other sizes, advice on dosing, a strain's usual level."""

import re

from mapreduce_jobs.grammar.figures import Figure, read_figures
from mapreduce_jobs.sectors.cannabis.lexicon import LEXICON
from mapreduce_jobs.sectors.common.found import DESCRIPTION
from mapreduce_jobs.sectors.common.words import Term

# How far, in characters, a word such as "typically" bears on a percentage.
_REACH_BEFORE = 60
_AFTERTHOUGHT = re.compile(r"(?: \w+)? \(?")  # "22% THC on average"

_CHOICE = re.compile(r"(?:[,&/]| and| or) (?:an? |in )?[\d.]|\d/\d| (?:and|or) (?:half|full)", re.IGNORECASE)
_PROPORTION = re.compile(r"mg[ a-z]{0,12} for every \d", re.IGNORECASE)
_STRAIN = re.compile(r"\bstrain\b")


def without_asides(sentence: str, figures: tuple[Figure, ...], cues: list[Term]) -> tuple[Figure, ...]:
    if " for every " in sentence and _PROPORTION.search(sentence):  # "2mg of CBD for every 1mg of THC"
        return tuple([figure for figure in figures if figure.unit != "mg"])
    for cue in cues:
        if cue.kind == "elsewhere" and (not cue.doubtful or _CHOICE.search(sentence, cue.end)):
            figures = read_figures(sentence[: cue.start], DESCRIPTION, LEXICON, in_prose=True)
            break
    usual = [cue for cue in cues if cue.kind == "usual"]
    is_weighed = any(figure.unit == "g" for figure in figures)  # so it tells of a product, and not of a strain
    usual = [cue for cue in usual if not (is_weighed and cue.doubtful)]
    return tuple([f for f in figures if f.unit != "%" or _is_measured(f, sentence, usual, is_weighed)])


def _is_measured(percentage: Figure, sentence: str, usual: list[Term], is_weighed: bool) -> bool:
    if ":" in percentage.text:  # set out as on a label, whatever else its line says
        return True
    if percentage.high is not None:
        return all(cue.doubtful for cue in usual)
    start, is_round = sentence.find(percentage.text), percentage.value % 1 == 0
    if is_round and not is_weighed and sentence.endswith(" is ", 0, start) and _STRAIN.search(sentence):
        return False  # a strain guide's "Harbor Haze is 21% THC, making this strain a fit for regular smokers"
    end = start + len(percentage.text)
    for cue in usual:
        after = cue.start >= end and _AFTERTHOUGHT.fullmatch(sentence, end, cue.start) and cue.text.lower() != "can"
        if (after or start - _REACH_BEFORE <= cue.end <= end) and (is_round or not cue.doubtful):
            return False
    return True
