"""Find a listing's brand in its brand column or its name, and take it out of the name."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.steps.matching.known_brands import MOST_WORDS, WORD, Brand, KnownBrands, letters_of, words_of
from mapreduce_jobs.steps.matching.names import LONGEST_NAME, folded

_SHORTEST_DISTINCTIVE = 6  # letters at which a brand's first word stands for it, even inside a phrase
# What may come before a brand that opens a name, and what may stand on either side of one that is set off.
_OPENING = re.compile(r"(?:[\W_]|\b(?:med|rec|new|the|\d[\d.]* ?(?:m?g|pk))\b)*")
_HEAD = re.compile(r"[^|:–—-]{1,40}+(?=[|:–—]|(?<= )-|- )")
_BREAK_BEFORE = re.compile(r"(?:[|:/(\[–—]|\s-|-\s|\bby)\s*(?:the )?$")
_BREAK_AFTER = re.compile(r"\.?(?:\s*(?:$|[|:/)\]–—]|-\s)|\s+-)")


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
        self._known = KnownBrands(listings_by_spelling, matching.brand_extras)
        self._anywhere = matching.brand_names_line
        self._telling = matching.telling or frozenset()
        self._tail = re.compile(rf"(?!\w)(?:[ ,.]+(?:{'|'.join(sorted(self._known.extras))})\b)*")
        self._own = lru_cache(maxsize=1 << 16)(self._read_column)
        self._heading = lru_cache(maxsize=1 << 14)(self._read_heading)

    def of_column(self, spelling: str | None) -> Brand:
        return self._own(spelling).brand

    def read(self, spelling: str | None, name: str) -> Branded:
        """A listing's brand, from its column or else from its name."""
        (brand, opening, probe, initials), name = self._own(spelling), folded(name)
        is_sure = bool(brand)
        tail = self._tail.match(name, len(opening)) if opening and name.startswith(opening) else None
        if tail and not self._goes_on(brand, name, tail.end()):
            name = name[tail.end() :]
        elif (head := _HEAD.match(name)) and (named := self._heading(head[0].rstrip(), brand)):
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

    def _goes_on(self, brand: Brand, name: str, end: int) -> bool:
        next_words = self._known.next_words.get(brand)
        return bool(next_words and (word := WORD.search(name, end)) and word[0] in next_words)

    def _read_column(self, spelling: str | None) -> _Own:
        written = words_of(spelling)
        words = self._known.without_extras(written)
        brand = self._known.by_letters.get(letters_of(words), words)
        probe = brand[0][:3] if brand and brand[0][:3] == words[0][:3] else ""
        return _Own(brand, " ".join(words), probe, "".join(word[0] for word in written) if len(written) > 1 else "")

    def _read_heading(self, head: str, own: Brand) -> Brand:
        """The brand, if that is all of a name's first part. Many names share that part."""
        fitting = (mention for mention in self._mentions(head, own) if mention.start == 0 and mention.end == len(head))
        return next((max(own, mention.brand, key=len) for mention in fitting), ())

    def _mentions(self, name: str, own: Brand) -> Iterator[_Mention]:
        """Where the name may give a brand. If the listing has its own, only spellings of that one count."""
        name = name.replace(" and ", "  &  ")  # of the same length
        words, position = WORD.findall(name), 0
        for first, word in enumerate(words):
            start = name.index(word, position)
            end = position = start + len(word)
            if word not in self._known.starts and word.removesuffix("s") not in self._known.by_letters:
                continue
            letters = ""
            for last in range(first, min(first + MOST_WORDS, len(words))):
                letters += words[last]
                end = name.index(words[last], end) + len(words[last]) if last > first else end
                key = letters.removesuffix("s")
                if (brand := self._known.by_letters.get(key)) and (not own or brand[0] == own[0]):
                    mention = self._located(name, start, end, brand, key in self._known.whole)
                    if self._is_credible(mention, own, len(key)):
                        yield mention
                if letters not in self._known.starts:
                    break

    def _located(self, name: str, start: int, end: int, brand: Brand, is_whole: bool) -> _Mention:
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


def _strength(mention: _Mention) -> tuple[bool, bool, int, int]:
    return mention.is_set_off, mention.is_set_off and mention.opens, mention.end - mention.start, -mention.start
