"""Learn a run's brands from its brand column, and find them in the names of listings."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
from rapidfuzz.distance import OSA

from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.steps.cleaning.text import plain_column
from mapreduce_jobs.steps.matching.names import LONGEST_NAME, folded

# Words that one store adds to a brand's name and another leaves out.
_EXTRAS = frozenset("the co company inc llc brand brands official lab labs industries".split())
_NO_BRAND = frozenset(
    "na none nobrand unbranded unknown generic house housebrand other variou findbrand default null".split()
)
_MOST_WORDS = 6
_SHORTEST_TYPO, _SHORTEST_WRONG_LETTER, _LONGEST_TYPO = 7, 10, 40
_SHORTEST_DISTINCTIVE = 6  # letters at which a brand's first word stands for it, even inside a phrase
_WORD = re.compile(r"(?!and\b)\b[^\W_]+")
_SECOND_NAME = re.compile(r"\s(?:[/|(–-]|by\s)", re.IGNORECASE)  # "Fern by Otter" is also "Fern"
# What may come before a brand that opens a name, and what may stand on either side of one that is set off.
_OPENING = re.compile(r"(?:[\W_]|\b(?:med|rec|new|the|\d[\d.]* ?(?:m?g|pk))\b)*")
_HEAD = re.compile(r"[^|:–—-]{0,40}[^\s|:–—-](?= ?[|:–—]| -|- )")
_BREAK_BEFORE = re.compile(r"(?:[|:/(\[–—]|\s-|-\s|\bby)\s*(?:the )?$")
_BREAK_AFTER = re.compile(r"\.?(?:\s*(?:$|[|:/)\]–—]|-\s)|\s+-)")

Brand = tuple[str, ...]  # its words in the commonest spelling; empty for none


# A brand; the folded name without it; and whether the brand is sure, as it is not in "Cookies and Cream".
Branded = tuple[Brand, str, bool]


class _Own(NamedTuple):
    """What a listing's brand column gives, with shortcuts for the many names that open with it or lack it."""

    brand: Brand
    opening: str
    probe: str  # a name without these letters cannot hold the brand
    initials: str


class _Mention(NamedTuple):
    brand: Brand
    start: int
    end: int
    is_whole: bool  # a brand as some listing gives it, and not just the start of one
    is_set_off: bool
    opens: bool


class Brands:
    def __init__(self, listings_by_spelling: Mapping[str, int], matching: Matching) -> None:
        self._extras, self._anywhere = _EXTRAS | matching.brand_extras, matching.brand_names_line
        self._known: dict[str, Brand] = {}  # by a brand's letters, or those of its first words
        self._whole: set[str] = set()
        self._starts: set[str] = set()
        self._by_typo: dict[str, str] = {}
        self._telling = matching.telling or frozenset()
        self._tail = re.compile(rf"(?!\w)(?:[ ,.]+(?:{'|'.join(sorted(self._extras))})\b)*")
        self._own = lru_cache(maxsize=1 << 16)(self._read_column)
        self._heading = lru_cache(maxsize=1 << 14)(self._read_heading)
        counts: Counter[Brand] = Counter()
        spellings = plain_column(pa.chunked_array([list(listings_by_spelling)], pa.string())).to_pylist()
        for spelling, count in zip(spellings, listings_by_spelling.values(), strict=True):
            counts[_words(spelling)] += count
            counts[_words(_SECOND_NAME.split(spelling or "")[0])] += 0
        for words in sorted(filter(None, counts), key=lambda words: (-counts[words], words)):
            self._learn(words)
        self._longer: dict[Brand, tuple[str, ...]] = {}  # the words with which a name may go on to a longer brand
        for brand in set(self._known.values()):
            for length in range(1, len(brand)):
                self._longer[brand[:length]] = (*self._longer.get(brand[:length], ()), brand[length])

    def of_column(self, spelling: str | None) -> Brand:
        return self._own(spelling).brand

    def read(self, spelling: str | None, name: str) -> Branded:
        """A listing's brand, from its column or else from its name."""
        (brand, opening, probe, initials), name = self._own(spelling), folded(name)
        is_sure = bool(brand)
        tail = self._tail.match(name, len(opening)) if opening and name.startswith(opening) else None
        if tail and not name.startswith(self._longer.get(brand, ()), tail.end() + 1):
            name = name[tail.end() :]
        elif (head := _HEAD.match(name)) and (named := self._heading(head[0], brand)):
            brand, name, is_sure = named, name[head.end() :], True
        elif probe in name and len(name) <= LONGEST_NAME and (mentions := list(self._mentions(name, brand))):
            best = max(mentions, key=_strength)
            brand, name = max(brand, best.brand, key=len), f"{name[: best.start]} | {name[best.end :]}"
            is_sure = is_sure or best.is_set_off or len(brand) > 1
        elif initials and name.startswith(initials) and _BREAK_AFTER.match(name, len(initials)):
            name = name[len(initials) :]
        if len(brand) > 1 and (self._anywhere or brand[-1] in self._telling):  # they name a line of products
            kept = 1 if self._anywhere else len(brand) - 1
            return brand[:kept], " ".join([*brand[kept:], name]), is_sure
        return brand, name, is_sure

    def _read_column(self, spelling: str | None) -> _Own:
        written = _words(spelling)
        words = self._without_extras(written)
        brand = self._known.get(_letters(words), words)
        probe = brand[0][:3] if brand and brand[0][:3] == words[0][:3] else ""
        return _Own(brand, " ".join(words), probe, "".join(word[0] for word in written) if len(written) > 1 else "")

    def _read_heading(self, head: str, own: Brand) -> Brand:
        """The brand, if that is all of a name's first part. Many names share that part."""
        fitting = (mention for mention in self._mentions(head, own) if mention.start == 0 and mention.end == len(head))
        return next((max(own, mention.brand, key=len) for mention in fitting), ())

    def _learn(self, written: Brand) -> None:
        words = self._without_extras(written)
        letters = _letters(words)
        brand = self._known.get(letters) or self._known.get(_letters(written)) or self._misspelt(letters)
        if not brand:  # it takes the spacing of a commoner brand that starts alike
            shared = next((n for n in range(len(words), 0, -1) if _letters(words[:n]) in self._known), 0)
            brand = self._known.get(_letters(words[:shared]), ()) + words[shared:]
            for length in range(shared + 1, len(words)):
                self._known.setdefault(_letters(words[:length]), brand[: length - len(words)])
        for key in letters, _letters(written):
            self._known.setdefault(key, brand)
            self._whole.add(key)
            self._starts.update(key[:length] for length in range(1, min(len(key), _LONGEST_TYPO) + 1))

    def _misspelt(self, letters: str) -> Brand | None:
        """Spellings one typo apart are alike with a letter left out, so no pair needs comparing."""
        if not _SHORTEST_TYPO <= len(letters) <= _LONGEST_TYPO or not letters.isalpha():
            return None
        shortened = [letters, *(letters[:n] + letters[n + 1 :] for n in range(1, len(letters)))]
        for other in filter(None, map(self._by_typo.get, shortened)):
            wrong_letter = len(other) == len(letters) and sorted(other) != sorted(letters)
            if OSA.distance(other, letters) == 1 and (len(letters) >= _SHORTEST_WRONG_LETTER or not wrong_letter):
                return self._known[other]
        for key in shortened:
            self._by_typo.setdefault(key, letters)
        return None

    def _mentions(self, name: str, own: Brand) -> Iterator[_Mention]:
        """Where the name may give a brand. If the listing has its own, only spellings of that one count."""
        words = _WORD.findall(name)
        for first, word in enumerate(words):
            if word not in self._starts and word.removesuffix("s") not in self._known:
                continue
            letters = ""
            for last in range(first, min(first + _MOST_WORDS, len(words))):
                letters += words[last]
                key = letters.removesuffix("s")
                if (brand := self._known.get(key)) and (not own or brand[0] == own[0]):
                    mention = self._located(name, first, last, brand, key in self._whole)
                    if self._is_credible(mention, own, len(key)):
                        yield mention
                if letters not in self._starts:
                    break

    def _located(self, name: str, first: int, last: int, brand: Brand, is_whole: bool) -> _Mention:
        words = list(_WORD.finditer(name))
        start, end = words[first].start(), words[last].end()
        end = tail.end() if (tail := self._tail.match(name, end)) else end
        opens = bool(_OPENING.fullmatch(name, 0, start))
        is_set_off = bool(
            (opens or _BREAK_BEFORE.search(name, max(start - 9, 0), start)) and _BREAK_AFTER.match(name, end)
        )
        return _Mention(brand, start, end, is_whole, is_set_off, opens)

    def _is_credible(self, mention: _Mention, own: Brand, letters: int) -> bool:
        if own:
            is_own = mention.brand == own[: len(mention.brand)] or own == mention.brand[: len(own)]
            is_clear = mention.is_whole or mention.is_set_off or len(mention.brand) > 1 or self._anywhere
            return is_own and (is_clear or (mention.opens and letters >= _SHORTEST_DISTINCTIVE))
        if mention.is_set_off:
            return mention.is_whole or mention.opens
        return len(mention.brand) > 1 or (mention.is_whole and (mention.opens or self._anywhere))

    def _without_extras(self, words: Brand) -> Brand:
        return tuple(word for word in words if word not in self._extras) or words


def _strength(mention: _Mention) -> tuple[bool, bool, int, int]:
    return mention.is_set_off, mention.is_set_off and mention.opens, mention.end - mention.start, -mention.start


def _words(spelling: str | None) -> Brand:
    words = tuple(_WORD.findall(folded((spelling or "")[:LONGEST_NAME]))[:_MOST_WORDS])
    return () if _letters(words) in _NO_BRAND else words


def _letters(words: Brand) -> str:
    return "".join(words).removesuffix("s")
