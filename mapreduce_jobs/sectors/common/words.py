"""A sector's word lists, parsed, and found in a text in one pass."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from leafly_crawler.errors import InputError
from leafly_crawler.schema.accents import without_accents

IGNORE = "ignore"  # this class's phrases hide the terms inside them: "sweet tooth" hides "sweet"

_WORD = re.compile(r"([^\W\d_]+|\d+)")
_ASCII_WORD = re.compile("([a-z]+|[0-9]+)")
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
    def __init__(self, texts: dict[str, str], fixed_classes: Mapping[str, Sequence[str]], folder: str = "") -> None:
        """`texts` holds the text of each list, by name. `folder` is for messages."""
        self._names = tuple(texts)
        self.digest = hashlib.sha256("\0".join(texts.values()).encode()).hexdigest()[:12]
        # By first word, then by second, longest first. Under "" are the terms of one word.
        self._phrases: dict[str, dict[str, list[_Phrase]]] = {}
        for name, text in texts.items():
            entries = _read_list(name, text, fixed_classes.get(name), folder)
            for (first, *rest), kinds in _with_plurals(entries).items():
                shown = tuple((kind, doubtful) for kind, doubtful in kinds.items() if kind != IGNORE)
                by_next_word = self._phrases.setdefault(first, {"": []})
                by_next_word.setdefault(rest[0] if rest else "", []).append(_Phrase(rest, name, shown))
        for by_next_word in self._phrases.values():
            for second, phrases in by_next_word.items():
                phrases.sort(key=lambda phrase: -len(phrase.rest))
                phrases += by_next_word[""] if second else []

    @property
    def vocabulary(self) -> set[str]:
        """Every word of every term, in lower case and without accents."""
        phrases = (phrase for by_next in self._phrases.values() for phrases in by_next.values() for phrase in phrases)
        return {*self._phrases, *(word for phrase in phrases for word in phrase.rest)}

    def find(self, text: str) -> list[Term]:
        """The terms in a text, in order. Within one list the longest phrase wins."""
        is_ascii = text.isascii()  # as most texts are, which are then much quicker to split
        parts = _ASCII_WORD.split(text.lower()) if is_ascii else _WORD.split(text)  # word i is parts[2 * i + 1]
        words = parts[1::2] if is_ascii else _folded(parts[1::2])
        starts = [at for at, word in enumerate(words) if word in self._phrases]
        if not starts:
            return []
        ends = list(accumulate(map(len, parts)))
        words.append("")
        found = []
        taken = dict.fromkeys(self._names, 0)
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


_Entries = dict[tuple[str, ...], dict[str, bool]]  # a phrase's words -> its classes -> doubtful


def _read_list(name: str, text: str, classes: Sequence[str] | None, folder: str) -> _Entries:
    file = f"{folder}/{name}.txt".lstrip("/")
    entries: _Entries = {}
    kind = None
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("#")[0].replace('"', "").strip()
        where = f"{file}, line {number}"
        if heading := _HEADING.fullmatch(line):
            kind = ":".join(" ".join(part.split()) for part in heading[1].lower().split(":"))
            if classes and kind.partition(":")[0] not in (*classes, IGNORE):
                raise InputError(f"{where}: [{heading[1]}] is no {name[:-1]}. Use: {', '.join(classes)}.")
            continue
        if stray := re.search(r"[\[\]*|\\\0]", line):
            raise InputError(f"{where}: {stray[0]!r} has no place here. A line is one [class] or plain terms.")
        for term in re.split(r"[,;\t]", line):
            if words := tuple(_folded(_WORD.findall(unicodedata.normalize("NFC", term)))):
                if kind is None:
                    raise InputError(f"{where}: {term.strip()!r} comes before any [class]. Start a comment with #.")
                entries.setdefault(words, {})[kind] = term.rstrip().endswith("?")
    if not entries:
        raise InputError(f"{file} has no terms. Remove the file to use the built-in list.")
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
