"""Which pairs of sites could be one store, and on what evidence."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import StrEnum
from math import floor

from leafly_crawler.study.coverage.addresses import Likeness
from leafly_crawler.study.coverage.sites import Site

NEAR_METRES = 250  # two geocoders may place one shop this far apart
SAME_DOOR_METRES = 30
_CELL_DEGREES = 0.01  # wider than NEAR_METRES wherever there are stores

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


def by_place(one: Site, other: Site) -> Evidence | None:
    metres, town = one.metres_to(other), one.in_town_of(other)
    near = metres is not None and metres <= NEAR_METRES
    street, another_unit = Likeness.DIFFERENT, False
    if one.street and other.street:
        street, another_unit = one.street.likeness(other.street), one.street.is_another_unit(other.street)
        if one.street.house == other.street.house and metres is not None and metres <= SAME_DOOR_METRES:
            street = Likeness.SAME  # a road with two names
    if (street or near) and one.names.agree(other.names):
        if street and town is not False:
            return Evidence.ADDRESS_AND_NAME
        return Evidence.DISTANCE_AND_NAME if near else None
    if street == Likeness.SAME and town and not another_unit:
        return Evidence.ADDRESS
    if metres is not None and metres <= SAME_DOOR_METRES and not (one.street and other.street):
        return Evidence.DISTANCE
    return None


def by_name(one: Site, other: Site) -> Evidence | None:
    """For names that overlap. An address or a position that could have agreed, and did not, rules the pair out."""
    if (one.street and other.street) or (one.point and other.point) or (town := one.in_town_of(other)) is False:
        return None
    return Evidence.NAME_AND_TOWN if town else Evidence.NAME


def same_number(left: list[Site], right: list[Site]) -> Iterator[tuple[int, int]]:
    return _sharing(left, right, lambda site: site.numbers, lambda site: site.numbers)


def nearby(left: list[Site], right: list[Site]) -> Iterator[tuple[int, int]]:
    """Pairs with one house number and a like street, or in neighbouring cells of a grid."""

    def keys(site: Site, reach: tuple[int, ...]) -> Iterator[Hashable]:
        if site.street:
            yield site.street.house, site.street.name[0]
        if site.point:
            row, column = (floor(degrees / _CELL_DEGREES) for degrees in site.point)
            yield from ((row + up, column + across) for up in reach for across in reach)

    return _sharing(left, right, lambda site: keys(site, (-1, 0, 1)), lambda site: keys(site, (0,)))


def namesakes(left: list[Site], right: list[Site]) -> Iterator[tuple[int, int]]:
    """Pairs whose names overlap."""

    def keys(site: Site, whole: str, part: str) -> list[Hashable]:
        return [*((whole, key) for key in site.names.keys), *((part, key) for key in site.names.parts)]

    return _sharing(left, right, lambda site: keys(site, "in", "holds"), lambda site: keys(site, "holds", "in"))


def _sharing(left: list[Site], right: list[Site], left_keys: Keys, right_keys: Keys) -> Iterator[tuple[int, int]]:
    index: dict[Hashable, list[int]] = defaultdict(list)
    for position, site in enumerate(right):
        for key in right_keys(site):
            index[key].append(position)
    for position, site in enumerate(left):
        for found in sorted({found for key in left_keys(site) for found in index.get(key, ())}):
            if not (site.state and right[found].state) or site.state == right[found].state:
                yield position, found
