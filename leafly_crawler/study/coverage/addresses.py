"""Street addresses, read far enough to tell whether two spellings name one building."""

import re
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from rapidfuzz.fuzz import ratio

from leafly_crawler.schema.places import STATE_NAMES, slugify, state_code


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
        if self.house != other.house or ratio(self.name, other.name) < (100 if numbered else 85):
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
    if len(parts) < 2 or not (tail := _STATE_AND_ZIP.fullmatch(parts[-1])):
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
