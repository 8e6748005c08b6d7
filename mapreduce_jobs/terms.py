"""Count words and two-word terms in a run's descriptions, or in the lines of text files.

Each output line is: term, form (or "all"), count over listings, count over distinct texts.

python -m mapreduce_jobs.terms -r local RUN_OR_TEXT_FILES > terms.tsv
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from mrjob.step import MRStep

from mapreduce_jobs.runtime.text_job import TextJob
from mapreduce_jobs.steps.urls import without_links

_TERMS_HELD = 1_000_000

_ALL_FORMS = "all"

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
            in_all = sum(listings for _, listings in weights)
            of_forms = [(form, listings) for form, listings in weights if form]
            for form, weight in [(_ALL_FORMS, in_all), *of_forms]:
                for term, count in counter.items():
                    totals = terms[term].setdefault(form, [0, 0])
                    totals[0] += count * weight
                    totals[1] += count
        return iter(terms.items())


class Terms(TextJob):
    def steps(self) -> list[MRStep]:
        """The first step brings equal texts together, so that each is read once. The second adds up each term."""
        return [
            MRStep(
                mapper=self.read_texts,
                combiner=self.add_listings,
                reducer_init=self.start_counting,
                reducer=self.count_terms,
                reducer_final=self.hand_over,
            ),
            MRStep(combiner=self.add_frequencies, reducer=self.write_term),
        ]

    def read_texts(self, _: None, line: bytes) -> Iterator[tuple[str, Listings]]:
        for block, form, listings in self.texts(line):
            decoded = block.decode("utf-8-sig", errors="replace")
            texts = [decoded] if self.options.lines == "tables" else decoded.split("\n")
            for text, copies in Counter(filter(None, map(str.strip, texts))).items():
                yield text, {form: listings * copies}

    def add_listings(self, text: str, counts: Iterable[Listings]) -> Iterator[tuple[str, Listings]]:
        yield text, _total_listings(counts)

    def start_counting(self) -> None:
        self.counts = TermCounts()

    def count_terms(self, text: str, counts: Iterable[Listings]) -> Iterator[tuple[str, Frequencies]]:
        self.counts.add(text, _total_listings(counts))
        if self.counts.size > _TERMS_HELD:
            yield from self.hand_over()

    def hand_over(self) -> Iterator[tuple[str, Frequencies]]:
        counts, self.counts = self.counts, TermCounts()
        return counts.frequencies()

    def add_frequencies(self, term: str, parts: Iterable[Frequencies]) -> Iterator[tuple[str, Frequencies]]:
        yield term, _total_frequencies(parts)

    def write_term(self, term: str, parts: Iterable[Frequencies]) -> Iterator[tuple[None, str]]:
        for form, (over_listings, over_texts) in sorted(_total_frequencies(parts).items()):
            yield None, f"{term}\t{form}\t{over_listings}\t{over_texts}"


def _total_listings(counts: Iterable[Listings]) -> Listings:
    total: Listings = {}
    for listings in counts:
        total |= {form: total.get(form, 0) + count for form, count in listings.items()}
    return total


def _total_frequencies(parts: Iterable[Frequencies]) -> Frequencies:
    total: Frequencies = {}
    for part in parts:
        for form, (over_listings, over_texts) in part.items():
            so_far = total.get(form, (0, 0))
            total[form] = [so_far[0] + over_listings, so_far[1] + over_texts]
    return total


if __name__ == "__main__":
    Terms.run()
