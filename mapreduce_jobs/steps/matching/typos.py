"""Find the words of a block that are one typo apart. They are alike with a letter left out, so few are compared."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.distance import OSA

from leafly_crawler.schema.arrays import Codes, distinct
from mapreduce_jobs.steps.matching.ragged import pairs

# Shorter words that differ by a letter are often other words: lime and line, peach and beach.
SHORTEST_TYPO = 5
SHORTEST_WRONG_LETTER = 7
LONGEST_TYPO = 30


def typos_among(words: pa.Array, blocks: Codes) -> dict[int, set[int]]:
    """For the place of each word that has any, the places of those that are one typo away."""
    typos = defaultdict(set)
    for same in _alike(words, blocks):
        for (place, word), (other_place, other) in combinations(same.items(), 2):
            may_be = len(word) >= SHORTEST_WRONG_LETTER or len(word) != len(other) or set(word) == set(other)
            if may_be and OSA.distance(word, other) == 1:
                typos[place].add(other_place)
                typos[other_place].add(place)
    return dict(typos)


def _alike(words: pa.Array, blocks: Codes) -> list[dict[int, str]]:
    """Groups of words that are the same once each loses at most one letter, other than its first."""
    lengths = pc.utf8_length(words).to_numpy() * np.asarray(pc.utf8_is_alpha(words))
    fitting = np.flatnonzero((lengths >= SHORTEST_TYPO) & (lengths <= LONGEST_TYPO))
    reaching = [fitting[lengths[fitting] >= cut] for cut in range(1, LONGEST_TYPO + 1)]
    shortened = [pc.utf8_replace_slice(words.take(some), cut, cut + 1, "") for cut, some in enumerate(reaching, 1)]
    places = np.concatenate(reaching)
    keys = pairs(blocks[places], distinct(pa.concat_arrays(shortened))[1]).places
    shared = np.bincount(keys)[keys] > 1
    keys, places = keys[shared], places[shared]
    alike: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for key, place, word in zip(keys.tolist(), places.tolist(), words.take(places).to_pylist(), strict=True):
        alike[key][place] = word
    return list(alike.values())
