"""Cut a listing's texts into passages, each with its figures and terms, and leave out what is not about the product."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.common.found import DESCRIPTION
from mapreduce_jobs.sectors.common.sentences import Sentences
from mapreduce_jobs.sectors.common.words import Term, Words
from mapreduce_jobs.sectors.nicotine.figures import figures_in

LONGEST_NAME = 4000  # a list of all a product's options can be this long
_LONGEST_SPEC, _LONGEST_HEADING = 9, 12  # words

_SENTENCES = Sentences()
_LINE_END = re.compile(r"\n|\\n|[•●▪✔✓►]|(?<=\S)\|(?: |$)")
_LABEL_WITHIN = re.compile(r"(?<=[a-z0-9)%]) ([A-Z][\w'’-]{1,20}(?: [\w'’-]{1,20}){0,2}: )")
_SLUG = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)+")
_LEFTOVER_JSON = re.compile(r'", "\w+": ["{].*', re.DOTALL)
_BRACKETED_LABEL = re.compile(r"^\[([A-Za-z_ -]{3,30})\] ")
_FORMER_NAME = re.compile(r"\((?:formerly|previously|aka)\b[^()]{0,80}\)", re.IGNORECASE)
_HEADING = re.compile(
    r"(?:features|specs|specifications?|details|options|flavou?rs|includes?|included|contents?|box|package|strengths?"
    r"|profile|warnings?|products|like)\W{0,2}$|:$",
    re.IGNORECASE,
)
_SPEC_LABEL = re.compile(r"(?!flavou?r|note|about|description)[^:]{1,30}:", re.IGNORECASE)
_NEXT_CLAUSE = re.compile(
    r";|, (?:and )?(?:this|these|it|the|each|our|with|\w+ing)\b"
    r"| and (?:contain|come|ha[sv]|hold|offer|deliver|feature|give)"
)
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d|\b(?:two|three|four|five|six|ten|twelve|fifteen|twenty|twin|pair)\b")


class Passage(NamedTuple):
    """A name, an option, or one line or sentence of a description."""

    text: str
    origin: str
    figures: tuple[Figure, ...] = ()
    terms: tuple[Term, ...] = ()
    has_number: bool = True  # in digits or words; most prose has none, and the rules for numbers pass it over
    heading: str = ""  # of the list that it stands in, in lower case

    @property
    def is_spec(self) -> bool:
        """A line of a list of features, which is surer than prose."""
        return self.text.count(" ") < _LONGEST_SPEC or bool(_SPEC_LABEL.match(self.text))

    def listed(self, name: str, *kinds: str) -> list[Term]:
        """Its terms from one word list, and of these classes if any are named."""
        return [term for term in self.terms if term.list == name and (not kinds or term.kind in kinds)]


def read_name(text: str, origin: str, words: Words) -> Passage:
    if _SLUG.fullmatch(text):  # a name or an option as it stands in an address
        text = re.sub(r"\b(\d\d?)-(\d\d?)(?=m[gl])", r"\1.\2", text).replace("mg-ml", "mg/ml").replace("-", " ")
    text = _FORMER_NAME.sub("", text[:LONGEST_NAME]).replace(" / ", " | ").replace("_", " ")
    return Passage(text, origin, figures_in(text, origin), tuple(words.find(text)))


def read_description(text: str, words: Words) -> tuple[Passage, ...]:
    passages, heading, is_skipped = [], "", False
    for line in _lines(text):
        length = line.count(" ") + 1
        if length <= _LONGEST_HEADING and _HEADING.search(line) and ": " not in line:
            passage = _read_sentence(line, words)
            heading, is_skipped = line.lower(), passage.text != line
            passages.append(passage._replace(heading="heading"))
        elif length > 2 * _LONGEST_HEADING and not is_run_of_items(line):
            heading, is_skipped = "", False
            # A scraper may have run a list of features into one line.
            sentences = (part for one in _SENTENCES.split(line) for part in _LABEL_WITHIN.sub(r"\n\1", one).split("\n"))
            passages += [_read_sentence(sentence, words) for sentence in sentences]
        elif not is_skipped or ": " in line:
            passages += [_read_sentence(sentence, words)._replace(heading=heading) for sentence in _parts(line)]
    return tuple(passage for passage in passages if passage.text)


def is_run_of_items(line: str) -> bool:
    """Whether it is a run of short items, such as flavors."""
    return (line.count(",") + line.count("|")) * 4 > line.count(" ") > 5


def _parts(line: str) -> list[str]:
    """A short line with a label stays whole, so that the label covers all of it."""
    return [line] if ":" in line[:40] and len(line) < 200 else _SENTENCES.split(line)


def _lines(text: str) -> Iterator[str]:
    """A table's label and its value come as two lines, which are joined."""
    label = ""
    for raw in _LINE_END.split(_FORMER_NAME.sub("", _LEFTOVER_JSON.sub("", text))):
        if line := _BRACKETED_LABEL.sub(r"\1: ", raw.strip(" -*|\t").removeprefix(": ")):
            if label and line[0].isdigit() and line.count(" ") < 3 and not _HEADING.search(label):
                line = f"{label}: {line}"
            label = line if line.count(" ") < 3 and re.search(r"(?i)puff|nicotine|capacity|volume|size", line) else ""
            label = "" if _DIGIT.search(line) else label
            yield line


@lru_cache(maxsize=1 << 14)
def _read_sentence(text: str, words: Words) -> Passage:
    terms = words.find(text)
    if cues := [term for term in terms if term.list == "cues" and term.kind.startswith("unread")]:
        text = _without_cued(text, cues)
        terms = words.find(text)
    has_number = bool(_NUMBER.search(text.lower())) or any(term.kind == "no nicotine" for term in terms)
    figures = figures_in(text, DESCRIPTION) if _DIGIT.search(text) else ()
    return Passage(text, DESCRIPTION, figures, tuple(terms), has_number)


def _without_cued(text: str, cues: list[Term]) -> str:
    kept, at = "", 0
    if any(cue.kind == "unread" for cue in cues):
        return kept
    for cue in cues:
        if cue.start >= at:
            end = _NEXT_CLAUSE.search(text, cue.end) if cue.kind == "unread clause" else None
            kept, at = kept + text[at : cue.start], end.start() if end else len(text)
    return kept + text[at:]
