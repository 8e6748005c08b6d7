"""Reduce spellings to names, and decide which names of a block are spellings of one name.

A name is a set of terms, and a term is a word as one block uses it.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from leafly_crawler.schema.arrays import Codes, distinct
from mapreduce_jobs.steps.matching.lists import Mask, flattened, joined, listed, pairs, sorted_pairs
from mapreduce_jobs.steps.matching.names import undoubled
from mapreduce_jobs.steps.matching.spellings import OwnWords, Spellings

_MOST_WORDS_IN_ANY_ORDER = 10

# Shorter words that differ by a letter are often other words: lime and line, peach and beach.
_SHORTEST_TYPO = 5
_SHORTEST_WRONG_LETTER = 7
_LONGEST_TYPO = 30

WordSet = frozenset[str]
Typos = Mapping[str, set[str]]


@dataclass(slots=True, eq=False)
class Name:
    number: int
    words: WordSet
    text: str  # the same, sorted and joined
    unspaced: set[str] = field(default_factory=set)  # as written, for "Blue Berry" is "Blueberry"
    catalogue_ids: set[str] = field(default_factory=set)
    listings: int = 0
    leader: "Name | None" = None
    method: str = "exact"
    score: float = 100.0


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
    is_long = np.bincount(own.owners, minlength=size) > _MOST_WORDS_IN_ANY_ORDER
    counts = is_long[own.owners] | ~own.is_alpha
    words, codes = distinct(own.words.filter(counts))
    owners, codes, _ = pairs(own.owners[counts], codes)
    ordered = np.flatnonzero(np.bincount(owners) > 1)
    return ordered, joined(owners, words.take(codes), size, "-").take(ordered)


def typos_among(words: pa.Array, blocks: Codes) -> dict[int, set[int]]:
    """For the place of each word that has any, the places of those that are one typo away in its block."""
    typos = defaultdict(set)
    for same in _alike(words, blocks):
        for (place, word), (other_place, other) in combinations(same.items(), 2):
            may_be = len(word) >= _SHORTEST_WRONG_LETTER or len(word) != len(other) or set(word) == set(other)
            if may_be and OSA.distance(word, other) == 1:
                typos[place].add(other_place)
                typos[other_place].add(place)
    return dict(typos)


def _alike(words: pa.Array, blocks: Codes) -> list[dict[int, str]]:
    """Groups of words that are the same once each loses at most one letter, other than its first."""
    lengths, is_alpha = pc.utf8_length(words).to_numpy(), np.asarray(pc.utf8_is_alpha(words))
    fitting = np.flatnonzero(is_alpha & (lengths >= _SHORTEST_TYPO) & (lengths <= _LONGEST_TYPO))
    reaching = [fitting[lengths[fitting] >= cut] for cut in range(1, _LONGEST_TYPO + 1)]
    shortened = [pc.utf8_replace_slice(words.take(some), cut, cut + 1, "") for cut, some in enumerate(reaching, 1)]
    places = np.concatenate(reaching)
    keys = pairs(blocks[places], distinct(pa.concat_arrays(shortened))[1]).places
    shared = np.bincount(keys)[keys] > 1
    keys, places = keys[shared], places[shared]
    alike: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for key, place, word in zip(keys.tolist(), places.tolist(), words.take(places).to_pylist(), strict=True):
        alike[key][place] = word
    return list(alike.values())


def choose_leaders(names: Iterable[Name], typos: Typos, descriptive: WordSet) -> None:
    """Set `leader`, `method` and `score` on each name that is another's spelling. See Matching for `descriptive`.

    Names are taken commonest first. Each joins an earlier leader or leads itself. Nothing joins a follower, so there
    are no chains from one product to another, and a rare new spelling cannot move a product's id.
    """
    by_catalogue_id: dict[str, Name] = {}
    by_unspaced: dict[str, Name] = {}
    by_words: dict[WordSet, Name] = {}
    # A typo more often drops a letter than adds one, so the longer of two equally common names leads.
    for name in sorted(names, key=lambda name: (-name.listings, -len(name.text), name.text)):
        unspaced = sorted(name.unspaced)
        catalogued = _catalogued(name, by_catalogue_id, descriptive) if name.catalogue_ids else None
        leader = catalogued or next(filter(None, map(by_unspaced.get, unspaced)), None)
        if not leader and not typos.keys().isdisjoint(name.words):
            leader = _misspelt(name, by_words, typos)
        for text in unspaced:
            by_unspaced.setdefault(text, leader or name)
        if leader:
            name.leader, name.method = leader, "catalogue" if catalogued else "fuzzy"
            name.score = round(fuzz.ratio(name.text, leader.text), 1)
            continue
        by_words[name.words] = name
        for catalogue_id in name.catalogue_ids:
            by_catalogue_id.setdefault(catalogue_id, name)


def _catalogued(name: Name, leaders: dict[str, Name], descriptive: WordSet) -> Name | None:
    """Stores hang different flavors and varieties on one catalogue entry; its id counts only where names agree."""
    sharing = (leaders[key] for key in sorted(name.catalogue_ids) if key in leaders)
    return next((leader for leader in sharing if name.words ^ leader.words <= descriptive), None)


def _misspelt(name: Name, leaders: dict[WordSet, Name], typos: Typos) -> Name | None:
    respelt = (name.words - {word} | {other} for word in name.words for other in typos.get(word, ()))
    found = [leaders[words] for words in respelt if words in leaders and len(words) == len(name.words)]
    return min(found, key=lambda leader: (-leader.listings, leader.text), default=None)
