"""A licence or a store as the matching sees it: its street, its names and its position, whatever their spelling."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from leafly_crawler.schema.places import STATE_NAMES, slugify, state_code

METRES_PER_DEGREE = 111_195
MAX_TEXT = 300  # no name or address is longer
MAX_WORDS = 12  # of a name
CROWD = 10  # so many businesses do not share one door
ALIKE = 85  # of 100, for two spellings of a street, a town or a name

Point = tuple[float, float]  # latitude, longitude


# Addresses


def _spellings(groups: str) -> dict[str, str]:
    return {word: words[0] for words in map(str.split, groups.split(",")) for word in words}


_DIRECTIONS = _spellings("n north, s south, e east, w west, ne northeast, nw northwest, se southeast, sw southwest")
_TYPES = _spellings(
    "st street str, ave avenue av, blvd boulevard blv, rd road, dr drive, ln lane, way wy, ct court, pl place, "
    "cir circle, pkwy parkway pky, hwy highway, trl trail, ter terrace, plz plaza, sq square, fwy freeway, "
    "expy expressway, tpke turnpike, pike, loop"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth".split()
_WORDS = _spellings("mt mount, mtn mountain, ft fort, ctr center centre") | {
    word: str(number) for number, word in enumerate(_ORDINALS, 1)
}
_ROAD_WORDS = {"us", "state", "county", "route", "rt", "rte", "sr", "saint"}
_UNIT_WORDS = r"suites?|ste|units?|bldg|building|apt|space|spc|room|rm|floor"
_UNIT = re.compile(rf"[,#]|\b(?:{_UNIT_WORDS})\b", re.IGNORECASE)
_HOUSE = re.compile(r"(?:^|,)\s*(\d{1,6})(?:-?([a-z])\b|\s*[-&]\s*\d+\b|\s+1/2)?\s+(?=\w)", re.IGNORECASE)
_STATE_AND_ZIP = re.compile(r"(.*?)\s*(\d{5})?(?:-\d{4})?")


class Likeness(IntEnum):
    DIFFERENT = 0
    ALIKE = 1  # the number and the street's name agree; its direction or type does not
    SAME = 2


@dataclass(frozen=True)
class Street:
    house: str
    name: str
    type: str
    directions: frozenset[str]
    units: frozenset[str]

    def likeness(self, other: "Street") -> Likeness:
        numbered = any(map(str.isdigit, self.name + other.name))
        if self.house != other.house or ratio(self.name, other.name) < (100 if numbered else ALIKE):
            return Likeness.DIFFERENT
        types_agree = self.type == other.type or not (self.type and other.type)
        directions_agree = self.directions <= other.directions or other.directions <= self.directions
        return Likeness.SAME if types_agree and directions_agree else Likeness.ALIKE

    def is_another_unit(self, other: "Street") -> bool:
        return bool(self.units and other.units and not self.units & other.units)


class Town(NamedTuple):
    city: str = ""
    state: str = ""
    zip: str = ""


def split_town(address: str) -> tuple[str, Town]:
    """An address that is written in one cell, as its street part and what follows."""
    parts = [part.strip() for part in re.split(r"[,\n]", address) if part.strip()]
    if parts and parts[-1].upper() in ("US", "USA", "UNITED STATES"):
        parts.pop()
    if len(parts) > 2 and re.fullmatch(r"\d{5}(-\d{4})?", parts[-1]):
        parts[-2:] = [" ".join(parts[-2:])]
    tail = _STATE_AND_ZIP.fullmatch(parts[-1]) if len(parts) > 1 else None
    if not tail:
        return address, Town()
    words, zip_code = tail[1], tail[2] or ""
    city, _, last = words.rpartition(" ")
    if state := state_code(words):
        city = parts.pop(-2) if len(parts) > 2 and not re.search(r"\d|#", parts[-2]) else ""
    elif zip_code:
        state = state_code(last)
    if not (state and (city or zip_code)):  # NE and CT alone belong to the street
        return address, Town()
    return ", ".join(parts[:-1]), Town(city, state, zip_code)


def read_street(address: str) -> Street | None:
    """None without a house number, as for a post-office box."""
    if not (house := _HOUSE.search(address)):
        return None
    street, *rest = _UNIT.split(address[house.end() :])
    name, kind, directions, after = _street_words(slugify(street).split("-"))
    if not name:
        return None
    units = re.findall(r"[a-z]+|\d+", " ".join([house[2] or "", *after, *rest]).lower())
    short_units = frozenset(unit.lstrip("0") for unit in units if len(unit) == 1 or unit.isdigit())
    return Street(house[1].lstrip("0"), name, kind, frozenset("".join(directions)), short_units)


def _street_words(words: list[str]) -> tuple[str, str, list[str], list[str]]:
    """The street's name, its type, its directions, and the words that follow them."""
    name: list[str] = []
    directions: list[str] = []
    after: list[str] = []
    kind = ""
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if word in _DIRECTIONS and not after:
            directions.append(_DIRECTIONS[word])
        elif kind:
            after.append(word)
        elif word in _TYPES:
            kind = _TYPES[word] if name else ""  # before the name it is part of one, as in Avenue 48
        elif word not in _ROAD_WORDS and not (word.upper() in STATE_NAMES and following.isdigit()):
            name.append(_WORDS.get(word) or re.sub(r"(?<=\d)(st|nd|rd|th)$", "", word))
    if not name:  # E Street, State Street
        kind = next((_TYPES[word] for word in reversed(words) if word in _TYPES), "")
        plain = [word for word in words if word in _ROAD_WORDS]
        name = plain[:1] or directions[:1] or words[:1]
        directions = directions if plain else directions[1:]
    return "".join(name), kind, directions, after


# Names

_LEGAL = set("llc inc incorporated corp corporation co company ltd limited lp llp pllc the and a of".split())
_TRADE = set(
    """cannabis canna marijuana weed dispensary dispensaries store shop retail retailer delivery storefront
    medical med recreational rec adult use group holdings enterprises ventures investment investments management
    collective vape vapes vapor smoke tobacco""".split()
)
# So many businesses use these that one of them, within a longer name, shows nothing.
_COMMON = set("green high leaf bud buds herb herbal kush wellness health farm farms house best happy 420".split())
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]|\b(?:now open|coming soon|grand opening)\b", re.IGNORECASE)
_ALIAS = re.compile(r"\bd[./]?b[./]?a\b\.?|;", re.IGNORECASE)
_BRANCH = re.compile(r"\s[-–—|@]|[-–—|:]\s")


@dataclass(frozen=True)
class Names:
    """All that one business is called."""

    cores: frozenset[str]  # each name's distinctive words, run together
    keys: frozenset[str]  # those, and each name whole: it may be all common words, or one word elsewhere
    parts: frozenset[str]  # those, and every telling run of words within the cores

    def overlap(self, other: "Names") -> bool:
        """One name is the other, or is found within it."""
        return bool(self.keys & other.parts or other.keys & self.parts)

    def similarity(self, other: "Names") -> float:
        """From 0 to 100."""
        if self.keys & other.keys:
            return 100
        return max((ratio(ours, theirs) for ours in self.cores for theirs in other.cores), default=0)

    def agree(self, other: "Names") -> bool:
        return self.overlap(other) or self.similarity(other) >= ALIKE


def read_names(names: Iterable[str], city: str, state: str) -> Names:
    places = [slugify(place) for place in (city, state, STATE_NAMES.get(state, "")) if place]
    cores: set[str] = set()
    wholes: set[str] = set()
    runs: set[str] = set()
    for name in (alias for text in names for alias in _ALIAS.split(_ASIDE.sub(" ", text))):
        pieces = _BRANCH.split(name)
        brand = next((piece for piece in pieces if _distinctive(piece, places)), name)
        words = _distinctive(brand, places)
        whole = [word for word in _words(brand).split("-") if word not in _LEGAL]
        cores.add("".join(words))
        wholes.add("".join(whole))
        runs |= _runs(words)
    keys = frozenset(cores | wholes) - {""}
    return Names(frozenset(cores) - {""}, keys, keys | runs)


def _words(name: str) -> str:
    return slugify(name.replace(".", ""))


def _distinctive(name: str, places: list[str]) -> list[str]:
    text = f"-{_words(name)}-"
    for place in places:
        text = text.replace(f"-{place}-", "-")
    return [word for word in text.split("-") if word and word not in _LEGAL | _TRADE][:MAX_WORDS]


def _runs(words: list[str]) -> set[str]:
    runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    return {run for run in runs if len(run) > 2 and run not in _COMMON}


# Sites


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
            signs.append(ratio(self.city, other.city) >= ALIKE)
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
    return Site(
        read_names([name[:MAX_TEXT] for name in names], city, state),
        _numbers(number[:MAX_TEXT]),
        read_street(street),
        slugify(city).replace("-", ""),
        _five_digits(zip_code or town.zip),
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
    joined = (re.sub(r"[\W_]", "", number.upper()) for number in re.split("[,;|]", text))
    plain = (re.sub(r"^LIC(EN[CS]E)?(NO)?|LIC$", "", number) for number in joined)
    return frozenset(number.lstrip("0") for number in plain if re.search("[1-9]", number))


def _five_digits(zip_code: str) -> str:
    """A spreadsheet drops the leading 0, and may put a mark between the thousands."""
    digits = re.match(r"\d{3,9}", re.sub(r"[\s,.](?=\d{3}\b)", "", zip_code))
    if not digits:
        return ""
    return digits[0].zfill(5 if len(digits[0]) <= 5 else 9)[:5]


def _is_exact(point: Point) -> bool:
    """Two decimals place a store only to a kilometre, and 0, 0 stands for unknown."""
    return abs(point[0]) <= 90 and abs(point[1]) <= 180 and any(round(degrees, 2) != degrees for degrees in point)


def _market(text: str) -> str:
    medical = bool(re.search(r"\bmed(ic\w+)?\b", text, re.IGNORECASE))
    recreational = bool(re.search(r"\b(adult|rec(reational)?\b)", text, re.IGNORECASE))
    if medical == recreational:
        return ""
    return "medical" if medical else "recreational"
