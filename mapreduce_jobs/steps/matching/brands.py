"""Find a listing's brand in its brand column or its name, and take it out of the name."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import pyarrow as pa
from rapidfuzz.distance import OSA

from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.steps.matching.names import LONGEST_NAME, folded, reader_of
from mapreduce_jobs.steps.plain_text import plain_column

# Words that one store adds to a brand's name and another leaves out.
_EXTRAS = frozenset("the co company inc llc brand brands official lab labs industries".split())
_NO_BRAND = frozenset(
    "na none nobrand unbranded unknown generic house housebrand other variou findbrand default null".split()
)
_MOST_WORDS = 6
_SHORTEST_TYPO, _SHORTEST_WRONG_LETTER, _LONGEST_TYPO = 7, 10, 40
_WORD = re.compile(r"[^\W_]+")
_SECOND_NAME = re.compile(r"\s(?:[/|(–-]|by\s)", re.IGNORECASE)  # "Fern by Otter" is also "Fern"

Brand = tuple[str, ...]  # its words in the commonest spelling; empty for none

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


class _BrandMention(NamedTuple):
    brand: Brand
    start: int
    end: int
    is_whole: bool  # a brand as some listing gives it, and not just the start of one
    is_set_off: bool
    opens: bool
    opens_part: bool


class Brands:
    def __init__(self, listings_by_spelling: Mapping[str, int], matching: Matching) -> None:
        self._known = KnownBrands(listings_by_spelling, matching.brand_extras)
        self._anywhere = matching.brand_names_line
        self._telling = matching.telling
        self._reader = reader_of(matching)
        self._mentions = _BrandMentions(self._known, self._anywhere)
        self._own = lru_cache(maxsize=1 << 16)(self._read_column)
        self._brand_word = lru_cache(maxsize=1 << 14)(self._read_opening)
        self._heading = lru_cache(maxsize=1 << 14)(self._read_heading)

    def settled_family(self, spelling: str | None, opening: str) -> str | None:
        """The first word of the column's brand, unless a name with this first word must be read to tell."""
        brand = self._own(spelling).brand
        return brand[0] if brand and not self._may_name_another(brand, opening) else None

    def read(self, spelling: str | None, listed: str, form: str) -> Branded:
        """A listing's brand, from its column or else from its name."""
        brand, opening, probe, initials = self._own(spelling)
        name = folded(listed)
        is_sure = bool(brand)
        tail = self._mentions.tail.match(name, len(opening)) if opening and name.startswith(opening) else None
        if tail and not self._goes_on(brand, name, tail.end()):
            name = name[tail.end() :]
        elif (head := _HEAD.match(name)) and (named := self._heading(head[0].rstrip(), brand)):
            brand, name, is_sure = named, name[head.end() :], True
        elif probe in name and (mentions := self._mentions.find(name, brand)):
            best = max(mentions, key=_strength)
            brand, name = max(brand, best.brand, key=len), f"{name[: best.start]} | {name[best.end :]}"
            is_sure = is_sure or best.is_set_off or len(brand) > 1
        elif not brand:
            short = head[0].rstrip() if head else ""
            if head and short in self._known.by_initials and short not in self._telling:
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
        word = _WORD.match(folded(opening))
        return word[0] if word and word[0] in self._known.openings else ""

    def _another(self, name: str, form: str) -> _BrandMention | None:
        """A brand that opens the name, where the column holds a manufacturer or a distributor."""
        mentions = self._mentions.find(name, (), within=1)
        best = max([one for one in mentions if one.start == 0 and one.is_whole], key=_strength, default=None)
        if not best or self._telling.issuperset(best.brand):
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
        return bool(next_words and (word := _WORD.search(name, end)) and word[0] in next_words)

    def _read_column(self, spelling: str | None) -> _Own:
        written = words_of(spelling)
        words = self._known.without_extras(written)
        brand = self._known.by_letters.get(_letters_of(words), words)
        probe = brand[0][:3] if brand and brand[0][:3] == words[0][:3] else ""
        return _Own(brand, " ".join(words), probe, _initials_of(written))

    def _read_heading(self, head: str, own: Brand) -> Brand:
        """The brand, if that is all of a name's first part. Many names share that part."""
        for mention in self._mentions.find(head, own, within=1):
            if mention.start == 0 and mention.end == len(head):
                return max(own, mention.brand, key=len)
        return ()


# The run's brands, learnt from the spellings in its brand column.


class KnownBrands:
    def __init__(self, listings_by_spelling: Mapping[str, int], extras: frozenset[str]) -> None:
        self.extras = _EXTRAS | extras
        self.by_letters: dict[str, Brand] = {}  # by a brand's letters, or those of its first words
        self.whole: set[str] = set()  # the letters of whole brands
        self.starts: set[str] = set()  # all that those begin with
        self._by_typo: dict[str, str] = {}
        counts: Counter[Brand] = Counter()
        spellings = plain_column(pa.chunked_array([list(listings_by_spelling)], pa.string())).to_pylist()
        for spelling, count in zip(spellings, listings_by_spelling.values(), strict=True):
            counts[words_of(spelling)] += count
            counts.setdefault(words_of(_SECOND_NAME.split(spelling or "")[0]), 0)
        for words in sorted(filter(None, counts), key=lambda words: (-counts[words], words)):
            self._learn(words)
        self.openings = self.starts | {key + end for key in self.by_letters for end in ("", "s")}  # first words
        self.by_initials = self._by_initials(counts)
        self.next_words: dict[Brand, set[str]] = defaultdict(set)  # with which a brand goes on to a longer one
        for brand in self.by_letters.values():
            for length in range(1, len(brand)):
                self.next_words[brand[:length]].add(brand[length])

    def without_extras(self, words: Brand) -> Brand:
        kept = tuple(word for word in words if word not in self.extras)
        return kept if _letters_of(kept) else words

    def _by_initials(self, spellings: Iterable[Brand]) -> dict[str, Brand]:
        """Only initials that one brand has."""
        found = defaultdict(set)
        for words in spellings:
            if initials := _initials_of(words):
                found[initials].add(self.by_letters[_letters_of(words)])
        return {initials: brands.pop() for initials, brands in found.items() if len(brands) == 1}

    def _learn(self, written: Brand) -> None:
        words = self.without_extras(written)
        letters = _letters_of(words)
        brand = self.by_letters.get(letters) or self.by_letters.get(_letters_of(written)) or self._misspelt(letters)
        if not brand:  # it takes the spacing of a commoner brand that starts alike
            shared = next((n for n in range(len(words), 0, -1) if _letters_of(words[:n]) in self.by_letters), 0)
            brand = self.by_letters.get(_letters_of(words[:shared]), ()) + words[shared:]
            for length in range(shared + 1, len(words)):
                self.by_letters.setdefault(_letters_of(words[:length]), brand[: length - len(words)])
        for key in letters, _letters_of(written):
            self.by_letters.setdefault(key, brand)
            self.whole.add(key)
            self.starts.update(key[:length] for length in range(1, min(len(key), _LONGEST_TYPO) + 1))

    def _misspelt(self, letters: str) -> Brand | None:
        """Spellings one typo apart are alike with a letter left out, so no pair needs comparing."""
        if not _SHORTEST_TYPO <= len(letters) <= _LONGEST_TYPO or not letters.isalpha():
            return None
        shortened = [letters, *(letters[:n] + letters[n + 1 :] for n in range(1, len(letters)))]
        for other in filter(None, map(self._by_typo.get, shortened)):
            wrong_letter = len(other) == len(letters) and sorted(other) != sorted(letters)
            if OSA.distance(other, letters) == 1 and (len(letters) >= _SHORTEST_WRONG_LETTER or not wrong_letter):
                return self.by_letters[other]
        for key in shortened:
            self._by_typo.setdefault(key, letters)
        return None


def words_of(spelling: str | None) -> Brand:
    words = tuple(_WORD.findall(folded((spelling or "")[:LONGEST_NAME]).replace(" and ", " "))[:_MOST_WORDS])
    return words if _letters_of(words) and _letters_of(words) not in _NO_BRAND else ()


def _initials_of(words: Brand) -> str:
    return "".join(word[0] for word in words) if len(words) > 1 else ""


def _letters_of(words: Brand) -> str:
    return "".join(words).removesuffix("s")


# Where a name mentions one of them.

_SHORTEST_DISTINCTIVE = 6  # letters at which a brand's first word stands for it, even inside a phrase
# What may come before a brand that opens a name, and what may stand on either side of one that is set off.
_OPENING = re.compile(r"(?:[\W_]|\b(?:med|rec|new|the|\d[\d.]* ?(?:m?g|pk))\b)*")
_BREAK_BEFORE = re.compile(r"(?:[|:/(\[–—]|\s-|-\s|\bby)\s*(?:the )?$")
_BREAK_AFTER = re.compile(r"\.?(?:\s*(?:$|[|:/()\[\]–—]|-\s)|\s+-)")


class _BrandMentions:
    def __init__(self, known: KnownBrands, anywhere: bool) -> None:
        self._known, self._anywhere = known, anywhere
        self.tail = re.compile(rf"(?!\w)(?:[ ,.]+(?:{'|'.join(sorted(known.extras))})\b)*")  # as in "Fern Farms"

    def find(self, name: str, own: Brand, within: int = LONGEST_NAME) -> list[_BrandMention]:
        """Where the name may give a brand. If the listing has its own, only spellings of that one count.

        A mention must start `within` so many words.
        """
        if len(name) > LONGEST_NAME:
            return []
        name = name.replace(" and ", "  &  ")  # of the same length
        words, known = _WORD.findall(name), self._known
        found = []
        for first in compress(range(within), map(known.openings.__contains__, words)):
            letters = ""
            for last, word in enumerate(words[first : first + _MOST_WORDS], first):
                letters += word
                key = letters.removesuffix("s")
                if (brand := known.by_letters.get(key)) and (not own or brand[0] == own[0]):
                    mention = self._located(name, *_span(name, words, first, last), brand, key in known.whole)
                    if self._is_credible(mention, own, len(key)):
                        found.append(mention)
                if letters not in known.starts:
                    break
        return found

    def _located(self, name: str, start: int, end: int, brand: Brand, is_whole: bool) -> _BrandMention:
        if tail := self.tail.match(name, end):
            end = tail.end()
        opens = bool(_OPENING.fullmatch(name, 0, start))
        opens_part = opens or bool(_BREAK_BEFORE.search(name, max(start - 9, 0), start))
        is_set_off = opens_part and bool(_BREAK_AFTER.match(name, end))
        return _BrandMention(brand, start, end, is_whole, is_set_off, opens, opens_part)

    def _is_credible(self, mention: _BrandMention, own: Brand, letters: int) -> bool:
        if own:
            is_own = mention.brand == own[: len(mention.brand)] or own == mention.brand[: len(own)]
            is_clear = mention.is_whole or mention.is_set_off or len(mention.brand) > 1 or self._anywhere
            return is_own and (is_clear or (mention.opens and letters >= _SHORTEST_DISTINCTIVE))
        if mention.is_set_off:
            return mention.is_whole or mention.opens
        return len(mention.brand) > 1 or (mention.is_whole and (mention.opens_part or self._anywhere))


def _span(name: str, words: list[str], first: int, last: int) -> tuple[int, int]:
    start = end = 0
    for place, word in enumerate(words[: last + 1]):
        end = name.index(word, end) + len(word)
        if place == first:
            start = end - len(word)
    return start, end


def _strength(mention: _BrandMention) -> tuple[bool, bool, int, int]:
    return mention.is_set_off, mention.is_set_off and mention.opens, mention.end - mention.start, -mention.start
