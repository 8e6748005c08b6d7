"""Decide which of one block's names are spellings of one name.

Names are taken commonest first. Each joins an earlier leader or leads itself. Nothing joins a follower, so there are no
chains from one product to another, and a rare new spelling cannot move a product's id.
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

from leafly_crawler.schema.arrays import distinct
from mapreduce_jobs.steps.matching.names import run_together

# Shorter words that differ by a letter are often other words: lime and line, peach and beach.
SHORTEST_TYPO = 5
SHORTEST_WRONG_LETTER = 7
LONGEST_TYPO = 30

Words = frozenset[str]
Typos = Mapping[str, set[str]]


@dataclass(slots=True, eq=False)
class Name:
    words: Words
    text: str  # the same, sorted and joined
    orders: set[tuple[str, ...]]  # as written, for "Blue Berry" is "Blueberry"
    catalogue_ids: set[str] = field(default_factory=set)
    listings: int = 0
    leader: "Name | None" = None
    method: str = "exact"
    score: float = 100.0


def typos_among(words: Iterable[str]) -> Typos:
    """For each word, those that are one typo away. Such words are alike with a letter left out, so few are compared."""
    typos = defaultdict(set)
    for same in _alike([word for word in words if SHORTEST_TYPO <= len(word) <= LONGEST_TYPO and word.isalpha()]):
        for word, other in combinations(same, 2):
            may_be = len(word) >= SHORTEST_WRONG_LETTER or len(word) != len(other) or set(word) == set(other)
            if may_be and OSA.distance(word, other) == 1:
                typos[word].add(other)
                typos[other].add(word)
    return dict(typos)


def _alike(words: list[str]) -> Iterable[set[str]]:
    """Groups of words that are the same once each loses at most one letter, other than its first."""
    whole = pa.array(words, pa.string())
    lengths = pc.utf8_length(whole).to_numpy()
    reaching = [np.flatnonzero(lengths >= cut) for cut in range(1, LONGEST_TYPO + 1)]
    shortened = [pc.utf8_replace_slice(whole.take(some), cut, cut + 1, "") for cut, some in enumerate(reaching, 1)]
    _, codes = distinct(pa.concat_arrays(shortened))
    shared = np.bincount(codes)[codes] > 1
    alike = defaultdict(set)
    for code, number in zip(codes[shared].tolist(), np.concatenate(reaching)[shared].tolist(), strict=True):
        alike[code].add(words[number])
    return alike.values()


def choose_leaders(names: Iterable[Name], typos: Typos, descriptive: Words) -> None:
    """Set `leader`, `method` and `score` on each name that is another's spelling. See Matching for `descriptive`."""
    by_catalogue_id: dict[str, Name] = {}
    by_unspaced: dict[str, Name] = {}
    by_words: dict[Words, Name] = {}
    # A typo more often drops a letter than adds one, so the longer of two equally common names leads.
    for name in sorted(names, key=lambda name: (-name.listings, -len(name.text), name.text)):
        unspaced = sorted(map(run_together, name.orders))
        leader = catalogued = _catalogued(name, by_catalogue_id, descriptive) if name.catalogue_ids else None
        for text in unspaced:
            leader = leader or by_unspaced.get(text)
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


def _catalogued(name: Name, leaders: dict[str, Name], descriptive: Words) -> Name | None:
    """Stores hang different flavors and varieties on one catalogue entry; its id counts only where names agree."""
    sharing = (leaders[key] for key in sorted(name.catalogue_ids) if key in leaders)
    return next((leader for leader in sharing if name.words ^ leader.words <= descriptive), None)


def _misspelt(name: Name, leaders: dict[Words, Name], typos: Typos) -> Name | None:
    respelt = (name.words - {word} | {other} for word in name.words for other in typos.get(word, ()))
    found = [leaders[words] for words in respelt if words in leaders and len(words) == len(name.words)]
    return min(found, key=lambda leader: (-leader.listings, leader.text), default=None)
