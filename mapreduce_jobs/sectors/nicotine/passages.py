"""Cut a listing's texts into passages, each with its figures and terms, and leave out what is not about the product."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.common.found import DESCRIPTION
from mapreduce_jobs.sectors.common.sentences import Sentences
from mapreduce_jobs.sectors.common.words import Term, Words
from mapreduce_jobs.sectors.nicotine.figures import figures_in

LONGEST_NAME = 4000  # a list of all a product's options can be this long
_LONGEST_SPEC, _LONGEST_HEADING = 9, 12  # words

_SENTENCES = Sentences()
_LINE_END = re.compile(r"[\n•●▪✔✓►\\|](?:(?<![\\|])|(?<=\\)n|(?<=\S\|)(?: |$))")  # a set first is quick to find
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
_HEADING_REACH = 20  # characters from the end of a line
_TABLE_LABEL = re.compile(r"puff|nicotine|capacity|volume|size", re.IGNORECASE)
_SPEC_LABEL = re.compile(r"(?!flavou?r|note|about|description)[^:]{1,30}:", re.IGNORECASE)
_NEXT_CLAUSE = re.compile(
    r";|, (?:and )?(?:this|these|it|the|each|our|with|\w+ing)\b"
    r"| and (?:contain|come|ha[sv]|hold|offer|deliver|feature|give)"
)
_DIGIT = re.compile(r"\d")
_NUMBER_WORD = re.compile(r"\b(?:two|three|four|five|six|ten|twelve|fifteen|twenty|twin|pair)\b")

_KEPT = 1 << 14  # results of each kind. A shop repeats its lines, and a product's options share all its texts.

Result = TypeVar("Result")


class Passage:
    """A name, an option, or one line or sentence of a description."""

    __slots__ = ("_by_list", "figures", "has_number", "heading", "is_spec", "lower", "origin", "terms", "text")

    def __init__(
        self, text: str, origin: str, figures: tuple[Figure, ...], terms: Sequence[Term], heading: str = ""
    ) -> None:
        self.text, self.lower, self.origin, self.figures, self.terms = text, text.lower(), origin, figures, terms
        self.heading = heading  # of the list that it stands in, in lower case
        self.is_spec = text.count(" ") < _LONGEST_SPEC or bool(_SPEC_LABEL.match(text))  # surer than prose
        self._by_list: dict[str, tuple[Term, ...]] = {}
        for term in terms:
            self._by_list[term.list] = (*self._by_list.get(term.list, ()), term)
        # Most prose has no number, in digits or words, and the rules for numbers pass it over.
        self.has_number = origin != DESCRIPTION or _has_number(self.lower) or bool(self.listed("cues", "no nicotine"))

    def listed(self, name: str, *kinds: str) -> tuple[Term, ...]:
        """Its terms from one word list, and of these classes if any are named."""
        terms = self._by_list.get(name, ())
        return tuple([term for term in terms if term.kind in kinds]) if terms and kinds else terms


def kept(read: Callable[..., Iterable[Result]]) -> Callable[..., tuple[Result, ...]]:
    """Keep what a rule finds in a passage, for the other listings that have it."""
    return lru_cache(_KEPT)(lambda *arguments: tuple(read(*arguments)))


@lru_cache(_KEPT)
def read_name(text: str, origin: str, words: Words) -> Passage:
    if _SLUG.fullmatch(text):  # a name or an option as it stands in an address
        text = re.sub(r"\b(\d\d?)-(\d\d?)(?=m[gl])", r"\1.\2", text).replace("mg-ml", "mg/ml").replace("-", " ")
    text = _FORMER_NAME.sub("", text[:LONGEST_NAME]).replace(" / ", " | ").replace("_", " ")
    return Passage(text, origin, figures_in(text, origin), words.find(text))


def read_description(text: str, words: Words) -> tuple[Passage, ...]:
    passages: list[Passage] = []
    section = _Section()
    for raw in _LINE_END.split(_FORMER_NAME.sub("", _LEFTOVER_JSON.sub("", text))):
        read, section = _read_line(raw, section, words)
        passages += read
    return tuple(passages)


class _Section(NamedTuple):
    """What the lines before have said of the next."""

    heading: str = ""
    is_skipped: bool = False  # the heading is of something other than the product
    label: str = ""  # a table's label and its value come as two lines, which are joined


@lru_cache(_KEPT)
def _read_line(raw: str, section: _Section, words: Words) -> tuple[list[Passage], _Section]:
    heading, is_skipped, label = section
    line = raw.strip(" -*|\t").removeprefix(": ")
    if not line:
        return [], section
    if line[0] == "[":
        line = _BRACKETED_LABEL.sub(r"\1: ", line)
    if label and line[0].isdigit() and line.count(" ") < 3 and not _is_heading(label):
        line = f"{label}: {line}"
    length = line.count(" ") + 1
    label = line if length <= 3 and _TABLE_LABEL.search(line) and not _DIGIT.search(line) else ""
    passages = []
    if length <= _LONGEST_HEADING and ": " not in line and _is_heading(line):
        passages = [_read_sentence(line, "heading", words)]
        heading, is_skipped = line.lower(), passages[0].text != line
    elif length > 2 * _LONGEST_HEADING and not is_run_of_items(line):
        heading, is_skipped = "", False
        passages = [_read_sentence(part, "", words) for one in _SENTENCES.split(line) for part in _labelled_parts(one)]
    elif not is_skipped or ": " in line:
        passages = [_read_sentence(sentence, heading, words) for sentence in _parts(line)]
    return [passage for passage in passages if passage.text], _Section(heading, is_skipped, label)


def _is_heading(line: str) -> bool:
    return bool(_HEADING.search(line, max(len(line) - _HEADING_REACH, 0)))


def _labelled_parts(sentence: str) -> list[str]:
    """A scraper may have run a list of features into one line."""
    return _LABEL_WITHIN.sub(r"\n\1", sentence).split("\n") if ": " in sentence else [sentence]


def is_run_of_items(line: str) -> bool:
    """Whether it is a run of short items, such as flavors."""
    return (line.count(",") + line.count("|")) * 4 > line.count(" ") > 5


def _parts(line: str) -> list[str]:
    """A short line with a label stays whole, so that the label covers all of it."""
    return [line] if ":" in line[:40] and len(line) < 200 else _SENTENCES.split(line)


@lru_cache(_KEPT)
def _read_sentence(text: str, heading: str, words: Words) -> Passage:
    terms = words.find(text)
    if cues := [term for term in terms if term.list == "cues" and term.kind.startswith("unread")]:
        text = _without_cued(text, cues)
        terms = words.find(text)
    return Passage(text, DESCRIPTION, figures_in(text, DESCRIPTION) if _DIGIT.search(text) else (), terms, heading)


def _has_number(text: str) -> bool:
    return bool(_DIGIT.search(text) or _NUMBER_WORD.search(text))


def _without_cued(text: str, cues: list[Term]) -> str:
    left, at = "", 0
    if any(cue.kind == "unread" for cue in cues):
        return left
    for cue in cues:
        if cue.start >= at:
            end = _NEXT_CLAUSE.search(text, cue.end) if cue.kind == "unread clause" else None
            left, at = left + text[at : cue.start], end.start() if end else len(text)
    return left + text[at:]
