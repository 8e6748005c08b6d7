"""Stores to licences, one to one.

One shop may hold two licences and be listed twice, so each side is first gathered into premises. Premises are paired
on the strongest evidence first, and then their members are.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import StrEnum
from itertools import product
from math import floor
from typing import NamedTuple

from leafly_crawler.study.coverage.sites import Likeness, Site

NEAR_METRES = 250  # two geocoders may place one shop this far apart
SAME_DOOR_METRES = 30
_CELL_DEGREES = 0.01  # wider than NEAR_METRES wherever there are stores

Pair = tuple[int, int]  # a store and a licence, by position
Keys = Callable[[Site], Iterable[Hashable]]


class Evidence(StrEnum):
    """Strongest first."""

    NUMBER = "licence number"
    ADDRESS_AND_NAME = "address and name"
    DISTANCE_AND_NAME = "distance and name"
    ADDRESS = "address"
    DISTANCE = "distance"
    NAME_AND_TOWN = "name and town"
    NAME = "name"


_NAME_AND_PLACE = (Evidence.ADDRESS_AND_NAME, Evidence.DISTANCE_AND_NAME)


class Match(NamedTuple):
    store: int
    licence: int
    evidence: Evidence


class Side:
    """The stores, or the licences."""

    def __init__(self, sites: list[Site]) -> None:
        self.sites = sites
        self.premises = _premises(sites)
        self.matched: set[int] = set()  # the sites that have a partner of their own
        self.free: dict[int, list[int]] = {}  # the sites at each premises that is not matched
        for position, at in enumerate(self.premises):
            self.free.setdefault(at, []).append(position)

    def is_free(self, position: int) -> bool:
        return self.premises[position] in self.free

    def take_premises_of(self, position: int) -> list[int]:
        return self.free.pop(self.premises[position])


class Matching:
    """`others` are the licences that do not count. One that fits a store well keeps it from a weak match."""

    def __init__(self, stores: list[Site], licences: list[Site], others: list[Site]) -> None:
        self.stores, self.licences = Side(stores), Side(licences)
        self.matches: list[Match] = []
        self._explained = {store for store, _ in _same_number(stores, others)}
        for store, other in _nearby(stores, others):
            if _by_place(stores[store], others[other]) in _NAME_AND_PLACE:
                self._explained.add(store)
        candidates = _candidates(stores, licences)
        for evidence, pairs in candidates.items():
            settled = self._settled(evidence, list(filter(self._is_free, pairs)))
            for pair in sorted(settled, key=self._rank):
                if self._is_free(pair):
                    self._match_premises(pair, evidence)
        self.doubts = [Match(*pair, by) for by, pairs in candidates.items() for pair in pairs if self._is_free(pair)]

    def _settled(self, evidence: Evidence, pairs: list[Pair]) -> list[Pair]:
        """The pairs for which this evidence is enough."""
        if evidence in _NAME_AND_PLACE or not pairs:
            return pairs
        if evidence == Evidence.NUMBER:  # a chain may have one number for all its branches
            return [pair for pair in pairs if _by_place(*self._sites(pair))] + self._unrivalled(pairs, pairs)
        if evidence in (Evidence.ADDRESS, Evidence.DISTANCE):
            units = [pair for pair in pairs if _share_a_unit(*self._sites(pair))]
            settled = self._unrivalled(units, units) + self._unrivalled(pairs, pairs)
        else:  # namesakes that are already matched are rivals too: the last branch of a chain is still a chain's
            rivals = list(_namesakes(self.stores.sites, self.licences.sites))
            if evidence == Evidence.NAME:
                pairs = [pair for pair in pairs if _share_a_name(*self._sites(pair))]
            else:
                rivals = [pair for pair in rivals if Site.in_town_of(*self._sites(pair))]
            settled = self._unrivalled(pairs, rivals)
        return [(store, licence) for store, licence in settled if store not in self._explained]

    def _unrivalled(self, pairs: list[Pair], rivals: list[Pair]) -> list[Pair]:
        """The pairs whose two premises have no other partner among the rivals."""
        distinct = set(map(self._premises, rivals))
        of_store, of_licence = Counter(store for store, _ in distinct), Counter(licence for _, licence in distinct)
        alone = {(store, licence) for store, licence in distinct if of_store[store] == of_licence[licence] == 1}
        return [pair for pair in pairs if self._premises(pair) in alone]

    def _match_premises(self, pair: Pair, evidence: Evidence) -> None:
        """Within one premises, the medical listing goes with the medical licence."""

        def rank(members: Pair) -> tuple[float, ...]:
            store, licence = self._sites(members)
            return not store.numbers & licence.numbers, store.market != licence.market, *self._rank(members)

        members = product(self.stores.take_premises_of(pair[0]), self.licences.take_premises_of(pair[1]))
        for store, licence in sorted(members, key=rank):
            if store not in self.stores.matched and licence not in self.licences.matched:
                self.stores.matched.add(store)
                self.licences.matched.add(licence)
                self.matches.append(Match(store, licence, evidence))

    def _rank(self, pair: Pair) -> tuple[float, ...]:
        """Lowest for the best pair."""
        store, licence = self._sites(pair)
        return (
            not _by_place(store, licence),
            -(store.street.likeness(licence.street) if store.street and licence.street else 0),
            -store.names.similarity(licence.names),
            not _share_a_unit(store, licence),
            store.metres_to(licence) or 0,
        )

    def _is_free(self, pair: Pair) -> bool:
        return self.stores.is_free(pair[0]) and self.licences.is_free(pair[1])

    def _premises(self, pair: Pair) -> Pair:
        return self.stores.premises[pair[0]], self.licences.premises[pair[1]]

    def _sites(self, pair: Pair) -> tuple[Site, Site]:
        return self.stores.sites[pair[0]], self.licences.sites[pair[1]]


def _premises(sites: list[Site]) -> list[int]:
    """For each site, the first at its premises: one address, and names that agree or two markets."""
    first = list(range(len(sites)))
    for later, earlier in _nearby(sites, sites):
        if earlier < later and first[later] == later:
            one, other = sites[later], sites[earlier]
            evidence = _by_place(one, other)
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
    found[Evidence.NUMBER] += _same_number(stores, licences)
    for pairs, judge in ((_nearby, _by_place), (_namesakes, _by_name)):
        for store, licence in pairs(stores, licences):
            if evidence := judge(stores[store], licences[licence]):
                found[evidence].append((store, licence))
    return found


def _share_a_unit(store: Site, licence: Site) -> bool:
    return bool(store.street and licence.street and store.street.units & licence.street.units)


def _share_a_name(store: Site, licence: Site) -> bool:
    return bool(store.names.keys & licence.names.keys)


def _by_place(one: Site, other: Site) -> Evidence | None:
    metres, town = one.metres_to(other), one.in_town_of(other)
    near = metres is not None and metres <= NEAR_METRES
    at_one_door = metres is not None and metres <= SAME_DOOR_METRES
    street, another_unit = Likeness.DIFFERENT, False
    if one.street and other.street:
        street, another_unit = one.street.likeness(other.street), one.street.is_another_unit(other.street)
        if one.street.house == other.street.house and at_one_door:
            street = Likeness.SAME  # a road with two names
    if (street or near) and one.names.agree(other.names):
        if street and town is not False:
            return Evidence.ADDRESS_AND_NAME
        return Evidence.DISTANCE_AND_NAME if near else None
    if street == Likeness.SAME and town and not another_unit:
        return Evidence.ADDRESS
    if at_one_door and not (one.street and other.street):
        return Evidence.DISTANCE
    return None


def _by_name(one: Site, other: Site) -> Evidence | None:
    """For names that overlap. An address or a position that could have agreed, and did not, rules the pair out."""
    town = one.in_town_of(other)
    if (one.street and other.street) or (one.point and other.point) or town is False:
        return None
    return Evidence.NAME_AND_TOWN if town else Evidence.NAME


def _same_number(left: list[Site], right: list[Site]) -> Iterator[Pair]:
    return _sharing(left, right, lambda site: site.numbers, lambda site: site.numbers)


def _nearby(left: list[Site], right: list[Site]) -> Iterator[Pair]:
    """Pairs with one house number and a like street, or in neighbouring cells of a grid."""

    def keys(site: Site, reach: tuple[int, ...]) -> Iterator[Hashable]:
        if site.street:
            yield site.street.house, site.street.name[0]
        if site.point:
            row, column = (floor(degrees / _CELL_DEGREES) for degrees in site.point)
            yield from ((row + up, column + across) for up in reach for across in reach)

    return _sharing(left, right, lambda site: keys(site, (-1, 0, 1)), lambda site: keys(site, (0,)))


def _namesakes(left: list[Site], right: list[Site]) -> Iterator[Pair]:
    """Pairs whose names overlap."""

    def keys(site: Site, whole: str, part: str) -> list[Hashable]:
        return [*((whole, key) for key in site.names.keys), *((part, key) for key in site.names.parts)]

    return _sharing(left, right, lambda site: keys(site, "in", "holds"), lambda site: keys(site, "holds", "in"))


def _sharing(left: list[Site], right: list[Site], left_keys: Keys, right_keys: Keys) -> Iterator[Pair]:
    index: dict[Hashable, list[int]] = defaultdict(list)
    for position, site in enumerate(right):
        for key in right_keys(site):
            index[key].append(position)
    for position, site in enumerate(left):
        for found in sorted({found for key in left_keys(site) for found in index.get(key, ())}):
            if not (site.state and right[found].state) or site.state == right[found].state:
                yield position, found
