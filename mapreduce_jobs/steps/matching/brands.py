"""Find a listing's brand in its brand column or its name, and take it out of the name."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.steps.matching.known_brands import (
    WORD,
    Brand,
    KnownBrands,
    initials_of,
    letters_of,
    words_of,
)
from mapreduce_jobs.steps.matching.mentions import Mention, Mentions, strength
from mapreduce_jobs.steps.matching.names import folded, reader_of

_HEAD = re.compile(r"[^|:–—-]{1,40}+(?=[|:–—]|(?<= )-|- )")
_SHORT_WORD = re.compile(r"\W*([a-z]{2,4})\b(?! ?#? ?\d+(?![\d.]| ?[a-z%]))")  # but not as in "GG #4"


# A brand; the folded name without it; and whether the brand is sure, as it is not in "Cookies and Cream".
Branded = tuple[Brand, str, bool]


class _Own(NamedTuple):
    """What a listing's brand column gives, with shortcuts for the many names that open with it or lack it."""

    brand: Brand
    opening: str
    probe: str  # a name without these letters cannot hold the brand
    initials: str


class Brands:
    def __init__(self, listings_by_spelling: Mapping[str, int], matching: Matching) -> None:
        self._known = KnownBrands(listings_by_spelling, matching.brand_extras)
        self._anywhere = matching.brand_names_line
        self._telling = matching.telling
        self._reader = reader_of(matching)
        self._mentions = Mentions(self._known, self._anywhere)
        self._own = lru_cache(maxsize=1 << 16)(self._read_column)
        self._brand_word = lru_cache(maxsize=1 << 14)(self._read_opening)
        self._heading = lru_cache(maxsize=1 << 14)(self._read_heading)

    def settled_family(self, spelling: str | None, opening: str) -> str | None:
        """The first word of the column's brand, unless a name with this first word must be read to tell."""
        brand = self._own(spelling).brand
        return brand[0] if brand and not self._may_name_another(brand, opening) else None

    def read(self, spelling: str | None, listed: str, form: str) -> Branded:
        """A listing's brand, from its column or else from its name."""
        (brand, opening, probe, initials), name = self._own(spelling), folded(listed)
        is_sure = bool(brand)
        tail = self._mentions.tail.match(name, len(opening)) if opening and name.startswith(opening) else None
        if tail and not self._goes_on(brand, name, tail.end()):
            name = name[tail.end() :]
        elif (head := _HEAD.match(name)) and (named := self._heading(head[0].rstrip(), brand)):
            brand, name, is_sure = named, name[head.end() :], True
        elif probe in name and (mentions := self._mentions.find(name, brand)):
            best = max(mentions, key=strength)
            brand, name = max(brand, best.brand, key=len), f"{name[: best.start]} | {name[best.end :]}"
            is_sure = is_sure or best.is_set_off or len(brand) > 1
        elif not brand:
            if head and (short := head[0].rstrip()) not in self._telling and short in self._known.by_initials:
                brand, name, is_sure = self._known.by_initials[short], name[head.end() :], True
        elif self._may_name_another(brand, listed.partition(" ")[0]) and (other := self._another(name, form)):
            brand, name = other.brand, name[other.end :]
        if brand and (word := _SHORT_WORD.match(name)) and self._abbreviates(word[1], brand, initials):
            name = name[word.end() :]
        if len(brand) > 1 and (self._anywhere or brand[-1] in self._telling):  # they name a line of products
            kept = 1 if self._anywhere else len(brand) - 1
            return brand[:kept], " ".join([*brand[kept:], name]), is_sure
        return brand, name, is_sure

    def _may_name_another(self, brand: Brand, opening: str) -> bool:
        return not self._anywhere and self._brand_word(opening) not in ("", brand[0])

    def _read_opening(self, opening: str) -> str:
        word = WORD.match(folded(opening))
        return word[0] if word and word[0] in self._known.openings else ""

    def _another(self, name: str, form: str) -> Mention | None:
        """A brand that opens the name, where the column holds a manufacturer or a distributor."""
        opening = [
            mention for mention in self._mentions.find(name, (), within=1) if mention.start == 0 and mention.is_whole
        ]
        if not opening or self._telling.issuperset((best := max(opening, key=strength)).brand):
            return None
        # Some brands are named after a cultivar, so the brand must be a phrase of its own, with the product's after it.
        rest = list(map(self._reader.name_word(form), self._reader.tokens(name[best.end :])))
        return best if any(map(str.isalpha, rest)) and (" " in name[: best.end] or not rest[0]) else None

    def _abbreviates(self, word: str, brand: Brand, initials: str) -> bool:
        """Its initials, or some of its consonants in their order."""
        if word[0] != brand[0][0] or word in self._telling:
            return False
        letters = iter("".join(brand))
        return word == initials or (not self._anywhere and all(c not in "aeiouy" and c in letters for c in word))

    def _goes_on(self, brand: Brand, name: str, end: int) -> bool:
        next_words = self._known.next_words.get(brand)
        return bool(next_words and (word := WORD.search(name, end)) and word[0] in next_words)

    def _read_column(self, spelling: str | None) -> _Own:
        written = words_of(spelling)
        words = self._known.without_extras(written)
        brand = self._known.by_letters.get(letters_of(words), words)
        probe = brand[0][:3] if brand and brand[0][:3] == words[0][:3] else ""
        return _Own(brand, " ".join(words), probe, initials_of(written))

    def _read_heading(self, head: str, own: Brand) -> Brand:
        """The brand, if that is all of a name's first part. Many names share that part."""
        fitting = (
            mention
            for mention in self._mentions.find(head, own, within=1)
            if mention.start == 0 and mention.end == len(head)
        )
        return next((max(own, mention.brand, key=len) for mention in fitting), ())
