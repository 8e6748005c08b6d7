"""Which column of a licence list holds what, told by its header and its values."""

import re
from collections.abc import Callable

from leafly_crawler.errors import InputError
from leafly_crawler.schema.places import state_code
from leafly_crawler.storage.delimited import header_key
from leafly_crawler.study.coverage.addresses import read_street
from leafly_crawler.study.coverage.standing import is_active, is_store, names_no_trade

_LICENCE = "(state)?(license|lic|permit|credential|registration|certificate)"
_NUMBER = "(number|num|nbr|no|id|code)"
_HOLDER = "(business|company|entity|organization|licensee|holder|licenseholder)"
_SHOP = "(premises?|physical|facility|location|store|site|establishment|dispensary|retailer|retail|shop|outlet)"


def _of_place(*words: str) -> list[str]:
    """The shop's own comes before the holder's, which may be an office."""
    return [f"{whose}({word})" for whose in (f"{_SHOP}+(address)?", "(address)?", _HOLDER) for word in words]


# Patterns of header keys, best first.
_HEADERS = {
    "license_number": [f"{_SHOP}?{_LICENCE}{_NUMBER}", f"{_SHOP}?{_LICENCE}", f".*license{_NUMBER}"],
    "name": [
        f"({_HOLDER}|{_SHOP})?(dba|doingbusinessas|trade|trading|assumed|fictitious)(names?)?(dba)?",
        f"{_SHOP}(name)?",
        "name",
    ],
    "legal_name": [f"{_HOLDER}?legal{_HOLDER}*(name)?", f"{_HOLDER}+(name)?", f"nameof{_HOLDER}", "licensename"],
    "address": [*_of_place("(street|full)?addr(ess)?(line)?1?", "street1?"), "location|premises?"],
    "unit": _of_place("(street)?addr(ess)?(line)?2|street2|suite(rm)?|unit"),
    "city": _of_place("city|town|citytown", "municipality"),
    "county": _of_place("county(name)?|parish"),
    "state": _of_place("state(code)?|st|province"),
    "zip": _of_place("zip(code)?5?|postal(code)?|postcode"),
    "latitude": _of_place("latitude|lat", "y"),
    "longitude": _of_place("longitude|long|lon|lng", "x"),
    "point": ["georeference|geometry|geom|thegeom|geolocation|coordinates|point"],
    "status": [f"{_LICENCE}?status(desc|description)?", "(is)?active", ".*status"],
    "kind": [f"{_LICENCE}(type|category|class|kind)(desc|description)?", f"({_SHOP}|business)?(type|kind|category)"],
    "market": [f"{_LICENCE}?(designation|market|program)"],
    "expires": [f"{_LICENCE}?(dateof)?(expir(ation|y|es|e)|exp)(date|on)?", "valid(until|through|to)"],
}
FIELDS = tuple(_HEADERS)
_PATTERNS = {field: [re.compile(pattern) for pattern in patterns] for field, patterns in _HEADERS.items()}
_ANY = re.compile("|".join(pattern for patterns in _HEADERS.values() for pattern in patterns))
_ELSEWHERE = re.compile("mail|owner|contact|agent|billing|corporate|authority")
_NAMES = {header_key(field): field for field in FIELDS} | {"type": "kind", "licensetype": "kind", "dba": "name"}

POINT = re.compile(
    r"POINT ?\((?P<x>-?[\d.]+) (?P<y>-?[\d.]+)\)|\(?(?P<latitude>-?\d+\.\d+), ?(?P<longitude>-?\d+\.\d+)\)?"
)
# Fields that their values give away, under any header.
_VALUES: dict[str, Callable[[str], object]] = {
    "point": POINT.fullmatch,
    "status": lambda value: is_active(value, set(), "") is not None,
    "kind": lambda value: is_store(value) is not None,
    "state": state_code,
    "county": lambda value: value.lower().endswith(" county"),
    "address": lambda value: (street := read_street(value[:300])) and street.type,
}


def header_test(chosen: dict[str, str]) -> Callable[[str], bool]:
    """Tells the cells of the header from those of a title above it."""
    named = set(map(_key, chosen.values())) - {""}
    return lambda cell: len(cell) < 200 and (_key(cell) in named or bool(_ANY.fullmatch(_key(cell))))


def chosen_fields(pairs: dict[str, str]) -> dict[str, str]:
    """The user's --column choices, by field."""
    for name, header in pairs.items():
        if _key(name) not in _NAMES:
            raise InputError(f"--column {name}={header}: {name} is not one of {', '.join(FIELDS)}.")
    return {_NAMES[_key(name)]: header for name, header in pairs.items()}


def find_columns(headers: list[str], columns: list[list[str]], chosen: dict[str, str]) -> dict[str, int]:
    """Each field's position. A field that is chosen with an empty header is left unread."""
    found = {field: _position(field, header, headers) for field, header in chosen.items() if header.strip()}
    free = [n for n, cells in enumerate(columns) if any(cells) and not _ELSEWHERE.search(_key(headers[n]))]
    for by_header in (True, False):
        for field in (field for field in FIELDS if field not in chosen and field not in found):
            unused = [n for n in free if n not in found.values()]
            if by_header:
                ranks = {n: r for n in unused if (r := _rank(field, headers[n])) and _may_be(field, columns[n])}
                best = [n for n, rank in ranks.items() if rank == min(ranks.values())]
            else:
                best = [n for n in unused if _is_evidently(field, columns[n])]
            if len({tuple(columns[n]) for n in best}) > 1 and field in ("status", "kind", "address"):
                raise InputError(
                    f"The list's {field} could be in {' or '.join(repr(headers[n]) for n in best)}. "
                    f"Say which with --column {field}=HEADER."
                )
            if best:
                found[field] = best[0]
    if not found.keys() & {"license_number", "name", "legal_name", "address"}:
        raise InputError(
            f"The list has no column of licence numbers, names or addresses. Found: {_listed(headers)}. "
            "Say which is which, as in --column name=HEADER --column address=HEADER."
        )
    return found


def _key(header: str) -> str:
    return header_key(header).replace("licence", "license")


def _rank(field: str, header: str) -> int | None:
    key = _key(header[:200])
    return next((rank for rank, pattern in enumerate(_PATTERNS[field], 1) if pattern.fullmatch(key)), None)


def _share(cells: list[str], test: Callable[[str], object]) -> float:
    filled = [cell for cell in cells if cell]
    sample = filled[:: len(filled) // 200 + 1]
    return sum(bool(test(cell)) for cell in sample) / len(sample)


def _may_be(field: str, cells: list[str]) -> bool:
    """Headers such as State, Type, License and Location mean several things."""
    match field:
        case "state":
            return _share(cells, lambda cell: state_code(cell) or len(cell) == 2) > 0.5
        case "kind":
            return _share(cells, names_no_trade) < 1
        case "license_number" | "address":
            return _share(cells, lambda cell: re.search(r"\d", cell) and not POINT.fullmatch(cell)) > 0.1
        case "name" | "legal_name":
            return _share(cells, lambda cell: re.match(r"\d+$", cell) or _VALUES["address"](cell)) <= 0.5
    return True


def _is_evidently(field: str, cells: list[str]) -> bool:
    is_prose = field in ("status", "kind") and len(set(cells)) > 50
    return field in _VALUES and not is_prose and _share(cells, _VALUES[field]) >= 0.7


def _position(field: str, header: str, headers: list[str]) -> int:
    keys = list(map(_key, headers))
    if _key(header) not in keys:
        raise InputError(f"--column {field}={header}: no such header. Found: {_listed(headers)}.")
    return keys.index(_key(header))


def _listed(headers: list[str]) -> str:
    return ", ".join(repr(header[:40]) for header in headers[:30]) or "nothing"
