"""Count words and pairs of neighbouring words."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from mapreduce_jobs.steps.text.urls import without_links

ALL_FORMS = "all"

# A word is captured. Punctuation matches without being captured, and so leaves a gap that no pair crosses.
_TOKEN = re.compile(r"([^\W_]++(?:(?:['-]|(?<=\d)[.,:/](?=\d))[^\W_]++)*+%?)|[^\w\s]|\n")

Listings = dict[str, int]  # how many listings of each form have a text; "" is no form
Frequencies = dict[str, list[int]]  # for each form: the count over listings, and over distinct texts


def terms_in(text: str) -> list[str]:
    """Each word in lower case ("pre-roll", "3.5g" and "1:1" are words), then each pair. Links are left out."""
    tokens = _TOKEN.findall(without_links(unicodedata.normalize("NFKC", text).lower().replace("’", "'")))
    return [*filter(None, tokens), *(f"{first} {second}" for first, second in pairwise(tokens) if first and second)]


class TermCounts:
    """Takes each distinct text once. Texts with equal weights share a counter, so that most adding is done in C."""

    def __init__(self) -> None:
        self.size = 0
        self._by_weights: dict[tuple[tuple[str, int], ...], Counter[str]] = defaultdict(Counter)

    def add(self, text: str, listings: Listings) -> None:
        counter = self._by_weights[tuple(listings.items())]
        self.size -= len(counter)
        counter.update(terms_in(text))
        self.size += len(counter)

    def frequencies(self) -> Iterator[tuple[str, Frequencies]]:
        terms: dict[str, Frequencies] = defaultdict(dict)
        for weights, counter in self._by_weights.items():
            for form, weight in [(ALL_FORMS, sum(n for _, n in weights)), *(pair for pair in weights if pair[0])]:
                for term, count in counter.items():
                    totals = terms[term].setdefault(form, [0, 0])
                    totals[0] += count * weight
                    totals[1] += count
        return iter(terms.items())
