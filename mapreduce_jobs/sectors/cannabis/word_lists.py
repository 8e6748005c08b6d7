"""The word lists: read from text files that users may replace, and found in a text in one pass."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from leafly_crawler.errors import InputError
from leafly_crawler.schema.accents import without_accents
from mapreduce_jobs.sectors.cannabis.columns import FORMS

BUILT_IN = Path(__file__).parent / "wordlists"
LISTS = ("forms", "claims", "flavors", "youth_appeal", "cues")
IGNORE = "ignore"  # this class's phrases hide the terms inside them: "sweet tooth" hides "sweet"
_BESIDE_LISTS = "dose_limits.csv"  # the summaries' table, which users edit in the same folder
MAX_LIST_BYTES = 5_000_000

# The rules know these classes by name. The other lists may have any.
_FIXED_CLASSES = {
    "forms": (*FORMS, "infused", "not infused", "drink flavor"),
    "cues": "taste,not taste,look,lineage,relief,denial,cause,warning,disclaimer,elsewhere,usual,hemp,strain".split(
        ","
    ),
}

_WORD = re.compile(r"([^\W\d_]+|\d+)")
_HEADING = re.compile(r"\[([^\[\]]+)\][,;\s]*")
_WITHIN_PHRASE = frozenset(
    [" ", "", "-", "'", "’", " & ", "&", " '", "' ", " ’", "’ ", "-'", "'-", "_", ".", ". ", "‑"]
)


class Term(NamedTuple):
    """A listed term, as it stands in a text."""

    list: str
    kind: str  # the heading that it is listed under
    doubtful: bool  # listed with a question mark: it needs support from its context
    text: str
    start: int
    end: int


class _Phrase(NamedTuple):
    rest: list[str]  # the words after the first
    list: str
    kinds: tuple[tuple[str, bool], ...]


class Words:
    def __init__(self, texts: dict[str, str]) -> None:
        """`texts` holds the text of each of LISTS."""
        self.digest = hashlib.sha256("\0".join(texts[name] for name in LISTS).encode()).hexdigest()[:12]
        # By first word, then by second, longest first. Under "" are the terms of one word.
        self._phrases: dict[str, dict[str, list[_Phrase]]] = {}
        for name in LISTS:
            for (first, *rest), kinds in _with_plurals(_read_list(name, texts[name])).items():
                shown = tuple((kind, doubtful) for kind, doubtful in kinds.items() if kind != IGNORE)
                by_next_word = self._phrases.setdefault(first, {"": []})
                by_next_word.setdefault(rest[0] if rest else "", []).append(_Phrase(rest, name, shown))
        for by_next_word in self._phrases.values():
            for second, phrases in by_next_word.items():
                phrases.sort(key=lambda phrase: -len(phrase.rest))
                phrases += by_next_word[""] if second else []

    def find(self, text: str) -> list[Term]:
        """The terms in a text, in order. Within one list the longest phrase wins."""
        parts = _WORD.split(text)  # word i is parts[2 * i + 1]
        words = _folded(parts[1::2])
        starts = [at for at, word in enumerate(words) if word in self._phrases]
        ends = list(accumulate(map(len, parts))) if starts else []
        words.append("")
        found = []
        taken = dict.fromkeys(LISTS, 0)
        for at in starts:
            by_next_word = self._phrases[words[at]]
            for rest, name, kinds in by_next_word.get(words[at + 1]) or by_next_word[""]:
                end = at + 1 + len(rest)
                if taken[name] > at or (
                    rest and not _is_phrase(rest, words[at + 1 : end], parts[2 * at + 2 : 2 * end : 2])
                ):
                    continue
                taken[name] = end
                start, stop = ends[2 * at], ends[2 * end - 1]
                for kind, doubtful in kinds:
                    found.append(Term(name, kind, doubtful, text[start:stop], start, stop))
        return found


def _is_phrase(listed: list[str], words: list[str], gaps: list[str]) -> bool:
    return words == listed and _WITHIN_PHRASE.issuperset(gaps)


def load_words(folder: Path | None = None) -> Words:
    """The built-in lists, each replaced by the file of the same name in `folder`, if there is one."""
    paths = {name: BUILT_IN / f"{name}.txt" for name in LISTS}
    if folder is not None:
        paths |= _own_lists(folder)
    return Words({name: _read_text(path) for name, path in paths.items()})


def copy_words(folder: Path) -> list[Path]:
    """Write the built-in lists into a folder, for a user to edit. Lists already there are never replaced."""
    copies = [folder / f"{name}.txt" for name in LISTS]
    if present := [copy.name for copy in copies if copy.exists()]:
        raise InputError(f"{folder} already holds {', '.join(present)}. Name a new folder, so that no edit is lost.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for copy in copies:
            copy.write_bytes((BUILT_IN / copy.name).read_bytes())
    except OSError as error:
        raise InputError(f"Cannot write word lists to {folder}: {error.strerror}.") from error
    return copies


def _own_lists(folder: Path) -> dict[str, Path]:
    expected = ", ".join(f"{name}.txt" for name in LISTS)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of word lists. `leafly words {folder}` makes one.")
    # A misnamed list would be passed over in silence, and the built-in one used.
    files = [path for path in folder.iterdir() if path.name[0] != "." and path.name != _BESIDE_LISTS]
    files = [path for path in files if path.suffix.lower() in (".txt", ".csv", ".rtf")]
    for path in files:
        if path.stem.lower() not in (*LISTS, "readme") or path.suffix.lower() != ".txt":
            raise InputError(f"{path} is not one of the word lists ({expected}). Rename it or move it away.")
    lists = {path.stem.lower(): path for path in files if path.stem.lower() in LISTS}
    if not lists and not (folder / _BESIDE_LISTS).exists():
        raise InputError(f"{folder} holds none of the word lists ({expected}).")
    return lists


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_LIST_BYTES:
            raise InputError(f"{path} is larger than {MAX_LIST_BYTES // 1_000_000} MB, the limit for a word list.")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


_Entries = dict[tuple[str, ...], dict[str, bool]]  # a phrase's words -> its classes -> doubtful


def _read_list(name: str, text: str) -> _Entries:
    entries: _Entries = {}
    kind = None
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].replace('"', "").strip()
        where = f"{name}.txt, line {number}"
        if heading := _HEADING.fullmatch(line):
            kind = ":".join(" ".join(part.split()) for part in heading[1].lower().split(":"))
            if name in _FIXED_CLASSES and kind.partition(":")[0] not in (*_FIXED_CLASSES[name], IGNORE):
                raise InputError(f"{where}: [{heading[1]}] is no {name[:-1]}. Use: {', '.join(_FIXED_CLASSES[name])}.")
            continue
        if stray := re.search(r"[\[\]*|\\\0]", line):
            raise InputError(f"{where}: {stray[0]!r} has no place here. A line is one [class] or plain terms.")
        for term in re.split(r"[,;\t]", line):
            if words := tuple(_folded(_WORD.findall(unicodedata.normalize("NFC", term)))):
                if kind is None:
                    raise InputError(f"{where}: {term.strip()!r} comes before any [class]. Start a comment with #.")
                entries.setdefault(words, {})[kind] = term.rstrip().endswith("?")
    if not entries:
        raise InputError(f"{name}.txt has no terms. Remove the file to use the built-in list.")
    return entries


def _with_plurals(entries: _Entries) -> _Entries:
    plurals = {(*words[:-1], plural): kinds for words, kinds in entries.items() for plural in _plurals(words[-1])}
    return plurals | entries


def _plurals(word: str) -> Iterator[str]:
    if len(word) > 2:
        yield word + "s"
        if word.endswith(("s", "x", "ch", "sh", "o")):
            yield word + "es"
        elif word.endswith("y"):
            yield word[:-1] + "ies"


def _folded(words: list[str]) -> list[str]:
    """In lower case and without accents."""
    joined = " ".join(words).lower()
    if joined.isascii():
        return joined.split()
    return [without_accents(word.lower()) for word in words]
