"""A licence or a store, as the matching sees it."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace

from rapidfuzz.fuzz import ratio

from leafly_crawler.schema.places import slugify, state_code
from leafly_crawler.study.coverage.addresses import Street, read_street, split_town
from leafly_crawler.study.coverage.names import Names, read_names

METRES_PER_DEGREE = 111_195
MAX_TEXT = 300  # no name or address is longer
CROWD = 10  # so many businesses do not share one door

Point = tuple[float, float]  # latitude, longitude


@dataclass(frozen=True)
class Site:
    names: Names
    numbers: frozenset[str]
    street: Street | None
    city: str
    zip: str
    state: str
    point: Point | None
    market: str  # medical, recreational, or empty for both and for unknown

    def metres_to(self, other: "Site") -> float | None:
        if not (self.point and other.point):
            return None
        north, east = (ours - theirs for ours, theirs in zip(self.point, other.point, strict=True))
        return METRES_PER_DEGREE * math.hypot(north, east * math.cos(math.radians(self.point[0])))

    def in_town_of(self, other: "Site") -> bool | None:
        """None where the two have nothing to compare. Any one sign will do, as a suburb goes by two names."""
        signs = []
        if self.zip and other.zip:
            signs.append(self.zip == other.zip)
        if self.city and other.city:
            signs.append(ratio(self.city, other.city) >= 85)
        if (metres := self.metres_to(other)) is not None:
            signs.append(metres <= 1_000)
        return any(signs) if signs else None


def make_site(
    names: Iterable[str] = (),
    number: str = "",
    address: str = "",
    city: str = "",
    state: str = "",
    zip_code: str = "",
    point: Point | None = None,
    market: str = "",
) -> Site:
    street, town = split_town(address[:MAX_TEXT])
    city, state = (city or town.city)[:MAX_TEXT], state_key(state) or town.state
    digits = re.match(r"\d{3,9}", re.sub(r"[\s,.](?=\d{3}\b)", "", zip_code or town.zip))
    return Site(
        read_names([name[:MAX_TEXT] for name in names], city, state),
        _numbers(number[:MAX_TEXT]),
        read_street(street),
        slugify(city).replace("-", ""),
        digits[0].zfill(5 if len(digits[0]) <= 5 else 9)[:5] if digits else "",  # a spreadsheet drops the leading 0
        state,
        point if point and _is_exact(point) else None,
        _market(market),
    )


def state_key(state: str) -> str:
    return state_code(state) or state.strip().upper()


def without_placeholders(sites: list[Site]) -> tuple[list[Site], list[int]]:
    """The sites without any place that a crowd shares, such as the regulator's office; and who lost an address."""
    no_point = _crowded(sites, lambda site: site.point)
    no_address = _crowded(sites, lambda site: site.street and (site.street, site.city))
    sites = [replace(site, point=None) if n in no_point else site for n, site in enumerate(sites)]
    sites = [replace(site, street=None, city="", zip="") if n in no_address else site for n, site in enumerate(sites)]
    return sites, sorted(no_address)


def _crowded(sites: list[Site], place: Callable[[Site], Hashable]) -> set[int]:
    sharing: dict[Hashable, list[int]] = defaultdict(list)
    for position, site in enumerate(sites):
        if key := place(site):
            sharing[key].append(position)
    crowded: set[int] = set()
    for positions in sharing.values():
        businesses = len({sites[position].names.keys for position in positions})
        if businesses >= CROWD or len(positions) >= 5 * CROWD or (businesses > 3 and len(positions) == len(sites)):
            crowded.update(positions)
    return crowded


def _numbers(text: str) -> frozenset[str]:
    """A store may show several. Words in place of a number, and a row of zeros, are none."""
    plain = (re.sub(r"^LIC(EN[CS]E)?(NO)?|LIC$", "", re.sub(r"[\W_]", "", n.upper())) for n in re.split("[,;|]", text))
    return frozenset(number.lstrip("0") for number in plain if re.search("[1-9]", number))


def _is_exact(point: Point) -> bool:
    """Two decimals place a store only to a kilometre, and 0, 0 stands for unknown."""
    return abs(point[0]) <= 90 and abs(point[1]) <= 180 and any(round(degrees, 2) != degrees for degrees in point)


def _market(text: str) -> str:
    medical = bool(re.search(r"\bmed(ic\w+)?\b", text, re.IGNORECASE))
    recreational = bool(re.search(r"\b(adult|rec(reational)?\b)", text, re.IGNORECASE))
    return "" if medical == recreational else "medical" if medical else "recreational"
