"""Learn a run's brands from the spellings in its brand column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import pyarrow as pa
from rapidfuzz.distance import OSA

from mapreduce_jobs.steps.cleaning.text import plain_column
from mapreduce_jobs.steps.matching.names import LONGEST_NAME, folded

# Words that one store adds to a brand's name and another leaves out.
_EXTRAS = frozenset("the co company inc llc brand brands official lab labs industries".split())
_NO_BRAND = frozenset(
    "na none nobrand unbranded unknown generic house housebrand other variou findbrand default null".split()
)
MOST_WORDS = 6
_SHORTEST_TYPO, _SHORTEST_WRONG_LETTER, _LONGEST_TYPO = 7, 10, 40
WORD = re.compile(r"[^\W_]+")
_SECOND_NAME = re.compile(r"\s(?:[/|(–-]|by\s)", re.IGNORECASE)  # "Fern by Otter" is also "Fern"

Brand = tuple[str, ...]  # its words in the commonest spelling; empty for none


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
            counts[words_of(_SECOND_NAME.split(spelling or "")[0])] += 0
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
        return kept if letters_of(kept) else words

    def _by_initials(self, spellings: Iterable[Brand]) -> dict[str, Brand]:
        """Only initials that one brand has."""
        found = defaultdict(set)
        for words in spellings:
            if initials := initials_of(words):
                found[initials].add(self.by_letters[letters_of(words)])
        return {initials: brands.pop() for initials, brands in found.items() if len(brands) == 1}

    def _learn(self, written: Brand) -> None:
        words = self.without_extras(written)
        letters = letters_of(words)
        brand = self.by_letters.get(letters) or self.by_letters.get(letters_of(written)) or self._misspelt(letters)
        if not brand:  # it takes the spacing of a commoner brand that starts alike
            shared = next((n for n in range(len(words), 0, -1) if letters_of(words[:n]) in self.by_letters), 0)
            brand = self.by_letters.get(letters_of(words[:shared]), ()) + words[shared:]
            for length in range(shared + 1, len(words)):
                self.by_letters.setdefault(letters_of(words[:length]), brand[: length - len(words)])
        for key in letters, letters_of(written):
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
    words = tuple(WORD.findall(folded((spelling or "")[:LONGEST_NAME]).replace(" and ", " "))[:MOST_WORDS])
    return words if letters_of(words) and letters_of(words) not in _NO_BRAND else ()


def initials_of(words: Brand) -> str:
    return "".join(word[0] for word in words) if len(words) > 1 else ""


def letters_of(words: Brand) -> str:
    return "".join(words).removesuffix("s")
