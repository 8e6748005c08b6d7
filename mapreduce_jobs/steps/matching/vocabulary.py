"""Reduce spellings to names, and pick out the few names that could be another name of their block.

A name is a set of terms, and a term is a word as one block uses it.
"""

from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes, distinct
from mapreduce_jobs.stats.groups import Mask
from mapreduce_jobs.steps.matching.grouping import Name, Typos
from mapreduce_jobs.steps.matching.names import undoubled
from mapreduce_jobs.steps.matching.phrases import OwnWords
from mapreduce_jobs.steps.matching.ragged import flattened, joined, listed, pairs, sorted_pairs
from mapreduce_jobs.steps.matching.spellings import Spellings
from mapreduce_jobs.steps.matching.typos import typos_among

MOST_WORDS_IN_ANY_ORDER = 10


class Vocabulary:
    def __init__(self, spellings: Spellings) -> None:
        self._spellings, own, size = spellings, spellings.own, len(spellings.blocks)
        added = pa.array([each.words for each in spellings.details], pa.list_(pa.string()))
        sources = (own.owners, own.words), flattened(added.take(spellings.details_codes)), _orders_that_count(own, size)
        owners = np.concatenate([owners for owners, _ in sources])
        words, codes = distinct(pa.concat_arrays([words for _, words in sources]))

        self.term_blocks, term_codes, terms = pairs(spellings.blocks[owners], codes)
        self.term_words: pa.Array = words.take(term_codes)
        self.own_terms: Codes = terms[: len(own.owners)]

        alphabetical = pc.sort_indices(words).to_numpy()
        in_set, ranks = sorted_pairs(owners, np.argsort(alphabetical)[codes])
        texts, text_codes = distinct(joined(in_set, words.take(alphabetical[ranks]), size, " "))
        self.name_blocks, name_codes, self.of_spelling = pairs(spellings.blocks, text_codes)
        self.texts: pa.Array = texts.take(name_codes)
        self.names, self.terms = sorted_pairs(self.of_spelling[owners], terms)  # each name's terms
        self.uses: Codes = np.bincount(self.terms)  # the number of names with each term

        # Grand Daddy and Granddaddy come out alike; numbers stay apart.
        spaced = pc.if_else(pc.utf8_is_alpha(words), words, pc.binary_join_element_wise("", words, "", " "))
        written = np.argsort(owners, kind="stable")
        self._unspaced = undoubled(joined(owners[written], spaced.take(codes[written]), size, ""))

    def candidates(self) -> tuple[dict[int, list[Name]], dict[int, Typos]]:
        """For each block, its names that may have a match, and its words that are one typo apart."""
        typos = typos_among(self.term_words, self.term_blocks)
        is_unique = self.uses == 1
        is_unique[list(typos)] = False
        may_match = np.bincount(self.names[is_unique[self.terms]], minlength=len(self.texts)) == 0
        for keys in self._unspaced, self._spellings.catalogue_ids:
            may_match[self.of_spelling[self._is_shared(keys)]] = True

        by_block: defaultdict[int, list[Name]] = defaultdict(list)
        for name in self._named(may_match):
            by_block[int(self.name_blocks[name.number])].append(name)
        misspelt: defaultdict[int, dict[str, set[str]]] = defaultdict(dict)
        words = dict(zip(typos, self.term_words.take(np.array(list(typos), np.int64)).to_pylist(), strict=True))
        for term, others in typos.items():
            misspelt[int(self.term_blocks[term])][words[term]] = {words[other] for other in others}
        return {block: names for block, names in by_block.items() if len(names) > 1}, dict(misspelt)

    def _is_shared(self, keys: pa.Array) -> Mask:
        """Whether each spelling has its key in common with another name of its block."""
        in_block = pairs(self._spellings.blocks, distinct(keys)[1]).places
        names = np.bincount(pairs(in_block, self.of_spelling).left)[in_block]
        return np.asarray(pc.and_(keys.is_valid(), names > 1))

    def _named(self, wanted: Mask) -> list[Name]:
        numbers, kept = np.flatnonzero(wanted), wanted[self.names]
        words = listed(self.names[kept], self.term_words.take(self.terms[kept]), len(wanted)).take(numbers)
        columns = numbers.tolist(), words.to_pylist(), self.texts.take(numbers).to_pylist()
        names = {number: Name(number, frozenset(some), text) for number, some, text in zip(*columns, strict=True)}
        chosen = np.flatnonzero(wanted[self.of_spelling])
        for number, listings, unspaced, catalogue_id in zip(
            self.of_spelling[chosen].tolist(),
            self._spellings.listings[chosen].tolist(),
            self._unspaced.take(chosen).to_pylist(),
            self._spellings.catalogue_ids.take(chosen).to_pylist(),
            strict=True,
        ):
            names[number].listings += listings
            names[number].unspaced.add(unspaced)
            if catalogue_id:
                names[number].catalogue_ids.add(catalogue_id)
        return list(names.values())


def _orders_that_count(own: OwnWords, size: int) -> tuple[Codes, pa.Array]:
    """One more word, where order tells: among numbers, and in a name so long that it lists other products."""
    is_long = np.bincount(own.owners, minlength=size) > MOST_WORDS_IN_ANY_ORDER
    counts = is_long[own.owners] | ~own.is_alpha
    words, codes = distinct(own.words.filter(counts))
    owners, codes, _ = pairs(own.owners[counts], codes)
    ordered = np.flatnonzero(np.bincount(owners) > 1)
    return ordered, joined(owners, words.take(codes), size, "-").take(ordered)
