"""Decide which of one block's names are the same product.

Names are taken commonest first. Each joins an earlier leader or leads a product itself. Nothing joins a follower,
so there are no chains from one product to another, and a rare new spelling cannot move a product's id.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

# A name is compared with at most this many leaders at each end, so that a huge block takes linear time.
CANDIDATES = 50
END_LETTERS = 4
# Shorter words that differ by a letter are often other words: lime and line, peach and beach.
SHORTEST_TYPO = 5
SHORTEST_WRONG_LETTER = 7


@dataclass(slots=True)
class Name:
    words: list[str]  # sorted
    text: str  # the same, joined
    joined: set[str] = field(default_factory=set)  # as written, without spaces: "Blue Berry" is "Blueberry"
    catalogue_ids: set[str] = field(default_factory=set)
    listings: int = 0
    leader: "Name | None" = None
    method: str = "exact"
    score: float = 100.0


def choose_leaders(names: Iterable[Name], descriptive: frozenset[str]) -> None:
    """Set `leader`, `method` and `score` on each name that is another's product. See Matching for `descriptive`."""
    by_catalogue_id: dict[str, Name] = {}
    by_joined: dict[str, Name] = {}
    by_start: defaultdict[str, dict[str, Name]] = defaultdict(dict)
    by_end: defaultdict[str, dict[str, Name]] = defaultdict(dict)
    # A typo more often drops a letter than adds one, so the longer of two equally common names leads.
    for name in sorted(names, key=lambda name: (-name.listings, -len(name.text), name.text)):
        neighbours = by_start[name.text[:END_LETTERS]], by_end[name.text[-END_LETTERS:]]
        catalogued = _catalogued(name, by_catalogue_id, descriptive) if name.catalogue_ids else None
        leader = catalogued or _respaced(name, by_joined) or _misspelt(name, neighbours)
        for joined in name.joined:
            by_joined.setdefault(joined, leader or name)
        if leader:
            name.leader, name.method = leader, "catalogue" if catalogued else "fuzzy"
            name.score = round(fuzz.ratio(name.text, leader.text), 1)
            continue
        for catalogue_id in name.catalogue_ids:
            by_catalogue_id.setdefault(catalogue_id, name)
        for candidates in neighbours:
            if len(candidates) < CANDIDATES:
                candidates[name.text] = name


def _catalogued(name: Name, leaders: dict[str, Name], descriptive: frozenset[str]) -> Name | None:
    sharing = (leaders[key] for key in sorted(name.catalogue_ids) if key in leaders)
    return next((leader for leader in sharing if _consistent(name, leader, descriptive)), None)


def _respaced(name: Name, leaders: dict[str, Name]) -> Name | None:
    known = [joined for joined in name.joined if joined in leaders]
    return leaders[min(known)] if known else None


def _consistent(name: Name, leader: Name, descriptive: frozenset[str]) -> bool:
    """Stores hang different flavors and varieties on one catalogue entry; its id counts only where names agree."""
    differing = set(name.words) ^ set(leader.words)
    ratios = {word for word in differing if ":" in word}
    one_adds_to_other = differing <= set(name.words) or differing <= set(leader.words)
    return (one_adds_to_other and differing - ratios <= descriptive) or _one_typo_apart(name, leader)


def _misspelt(name: Name, neighbours: Iterable[dict[str, Name]]) -> Name | None:
    """One typo leaves either the start or the end of a name as it was."""
    for candidates in filter(None, neighbours):
        for text, _, _ in process.extract(name.text, list(candidates), scorer=OSA.distance, score_cutoff=1, limit=None):
            if _one_typo_apart(name, candidates[text]):
                return candidates[text]
    return None


def _one_typo_apart(name: Name, other: Name) -> bool:
    differing = set(name.words) ^ set(other.words)
    if len(differing) != 2 or len(name.words) != len(other.words):
        return False
    short, long = sorted(differing, key=len)
    if not (short + long).isalpha() or short[0] != long[0] or OSA.distance(short, long) > 1:
        return False
    wrong_letter = len(short) == len(long) and sorted(short) != sorted(long)
    return len(short) >= (SHORTEST_WRONG_LETTER if wrong_letter else SHORTEST_TYPO)
