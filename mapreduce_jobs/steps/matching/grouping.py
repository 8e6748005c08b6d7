"""Decide which of one block's names are spellings of one name.

Names are taken commonest first. Each joins an earlier leader or leads itself. Nothing joins a follower, so there are no
chains from one product to another, and a rare new spelling cannot move a product's id.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from rapidfuzz import fuzz

Words = frozenset[str]
Typos = Mapping[str, set[str]]


@dataclass(slots=True, eq=False)
class Name:
    number: int
    words: Words
    text: str  # the same, sorted and joined
    unspaced: set[str] = field(default_factory=set)  # as written, for "Blue Berry" is "Blueberry"
    catalogue_ids: set[str] = field(default_factory=set)
    listings: int = 0
    leader: "Name | None" = None
    method: str = "exact"
    score: float = 100.0


def choose_leaders(names: Iterable[Name], typos: Typos, descriptive: Words) -> None:
    """Set `leader`, `method` and `score` on each name that is another's spelling. See Matching for `descriptive`."""
    by_catalogue_id: dict[str, Name] = {}
    by_unspaced: dict[str, Name] = {}
    by_words: dict[Words, Name] = {}
    # A typo more often drops a letter than adds one, so the longer of two equally common names leads.
    for name in sorted(names, key=lambda name: (-name.listings, -len(name.text), name.text)):
        unspaced = sorted(name.unspaced)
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
