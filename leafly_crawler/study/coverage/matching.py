"""Stores to licences, one to one.

One shop may hold two licences and be listed twice, so each side is first gathered into premises. Premises are paired
on the strongest evidence first, and then their members are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from leafly_crawler.study.coverage.evidence import Evidence, by_name, by_place, namesakes, nearby, same_number
from leafly_crawler.study.coverage.sites import Site

Pair = tuple[int, int]  # a store and a licence, by position

_NAME_AND_PLACE = (Evidence.ADDRESS_AND_NAME, Evidence.DISTANCE_AND_NAME)


class Match(NamedTuple):
    store: int
    licence: int
    evidence: Evidence


class Matching:
    """`others` are the licences that do not count. One that fits a store well keeps it from a weak match."""

    def __init__(self, stores: list[Site], licences: list[Site], others: list[Site]) -> None:
        self._stores, self._licences = stores, licences
        self.store_premises, self.licence_premises = premises(stores), premises(licences)
        self._free_stores, self._free_licences = _members(self.store_premises), _members(self.licence_premises)
        self._explained = {s for s, n in nearby(stores, others) if by_place(stores[s], others[n]) in _NAME_AND_PLACE}
        self._explained |= {store for store, _ in same_number(stores, others)}
        self.matches: list[Match] = []
        candidates = _candidates(stores, licences)
        for evidence, pairs in candidates.items():
            settled = self._settled(evidence, list(filter(self._is_free, pairs)))
            for pair in filter(self._is_free, sorted(settled, key=lambda pair: _rank(*self._sites(pair)))):
                store, licence = self._premises(pair)
                members = _paired(self._free_stores.pop(store), self._free_licences.pop(licence), stores, licences)
                self.matches += [Match(*member, evidence) for member in members]
        self.doubts = [Match(*pair, by) for by, pairs in candidates.items() for pair in pairs if self._is_free(pair)]

    def _settled(self, evidence: Evidence, pairs: list[Pair]) -> list[Pair]:
        """The pairs for which this evidence is enough."""
        if evidence in _NAME_AND_PLACE or not pairs:
            return pairs
        if evidence == Evidence.NUMBER:  # a chain may have one number for all its branches
            return [pair for pair in pairs if by_place(*self._sites(pair))] + self._unrivalled(pairs, pairs)
        if evidence in (Evidence.ADDRESS, Evidence.DISTANCE):
            units = [pair for pair in pairs if _share_a_unit(*self._sites(pair))]
            settled = self._unrivalled(units, units) + self._unrivalled(pairs, pairs)
        else:  # namesakes that are already matched are rivals too: the last branch of a chain is still a chain's
            rivals = list(namesakes(self._stores, self._licences))
            if evidence == Evidence.NAME:
                pairs = [(s, n) for s, n in pairs if self._stores[s].names.keys & self._licences[n].names.keys]
            else:
                rivals = [pair for pair in rivals if Site.in_town_of(*self._sites(pair))]
            settled = self._unrivalled(pairs, rivals)
        return [pair for pair in settled if pair[0] not in self._explained]

    def _unrivalled(self, pairs: list[Pair], rivals: list[Pair]) -> list[Pair]:
        """The pairs whose two premises have no other partner among the rivals."""
        distinct = set(map(self._premises, rivals))
        stores, licences = Counter(store for store, _ in distinct), Counter(licence for _, licence in distinct)
        return [pair for pair in pairs if stores[(at := self._premises(pair))[0]] == 1 == licences[at[1]]]

    def _is_free(self, pair: Pair) -> bool:
        store, licence = self._premises(pair)
        return store in self._free_stores and licence in self._free_licences

    def _premises(self, pair: Pair) -> Pair:
        return self.store_premises[pair[0]], self.licence_premises[pair[1]]

    def _sites(self, pair: Pair) -> tuple[Site, Site]:
        return self._stores[pair[0]], self._licences[pair[1]]


def premises(sites: list[Site]) -> list[int]:
    """For each site, the first at its premises: one address, and names that agree or two markets."""
    first = list(range(len(sites)))
    for later, earlier in nearby(sites, sites):
        if earlier < later and first[later] == later:
            one, other = sites[later], sites[earlier]
            evidence = by_place(one, other)
            two_markets = {one.market, other.market} == {"medical", "recreational"}
            if (
                evidence == Evidence.ADDRESS_AND_NAME
                or (evidence == Evidence.ADDRESS and two_markets and one.street == other.street)
                or (evidence == Evidence.DISTANCE_AND_NAME and one.point == other.point and not one.street)
            ):
                first[later] = first[earlier]
    return first


def _candidates(stores: list[Site], licences: list[Site]) -> dict[Evidence, list[Pair]]:
    found: dict[Evidence, list[Pair]] = {evidence: [] for evidence in Evidence}
    found[Evidence.NUMBER] += same_number(stores, licences)
    for pairs, judge in ((nearby, by_place), (namesakes, by_name)):
        for store, licence in pairs(stores, licences):
            if evidence := judge(stores[store], licences[licence]):
                found[evidence].append((store, licence))
    return found


def _share_a_unit(store: Site, licence: Site) -> bool:
    return bool(store.street and licence.street and store.street.units & licence.street.units)


def _rank(store: Site, licence: Site) -> tuple[float, ...]:
    """Lowest for the best pair."""
    return (
        not by_place(store, licence),
        -(store.street.likeness(licence.street) if store.street and licence.street else 0),
        -store.names.similarity(licence.names),
        not _share_a_unit(store, licence),
        store.metres_to(licence) or 0,
    )


def _members(first: list[int]) -> dict[int, list[int]]:
    members = defaultdict(list)
    for position, leader in enumerate(first):
        members[leader].append(position)
    return dict(members)


def _paired(at_store: list[int], at_licence: list[int], stores: list[Site], licences: list[Site]) -> Iterator[Pair]:
    """Within one premises, the medical listing goes with the medical licence."""

    def rank(pair: Pair) -> tuple[float, ...]:
        store, licence = stores[pair[0]], licences[pair[1]]
        return not store.numbers & licence.numbers, store.market != licence.market, *_rank(store, licence)

    for store, licence in sorted(product(at_store, at_licence), key=rank):
        if store in at_store and licence in at_licence:
            at_store.remove(store)
            at_licence.remove(licence)
            yield store, licence
