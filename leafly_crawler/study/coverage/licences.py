"""A regulator's list of licences: which column holds what, told by its header and its values, and then its rows."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.schema.places import slugify, state_code
from leafly_crawler.study.coverage.sites import MAX_TEXT, Point, Site, make_site, read_street
from leafly_crawler.tabular.cells import number
from leafly_crawler.tabular.files import read_table
from leafly_crawler.tabular.headers import HeaderNames, header_key, position_of, quoted_headers

MAX_ROWS = 100_000

_LICENCE = "(state)?(license|lic|permit|credential|registration|certificate)"
_NUMBER = "(number|num|nbr|no|id|code)"
_HOLDER = "(business|company|entity|organization|licensee|holder|licenseholder)"
_SHOP = "(premises?|physical|facility|location|store|site|establishment|dispensary|retailer|retail|shop|outlet)"


def _of_place(*words: str) -> str:
    """The shop's own comes before the holder's, which may be an office."""
    return " ".join(f"{whose}({word})" for whose in (f"{_SHOP}+(address)?", "(address)?", _HOLDER) for word in words)


_TRADING_NAME = f"({_HOLDER}|{_SHOP})?(dba|doingbusinessas|trade|trading|assumed|fictitious)(names?)?(dba)?"
_SPELLINGS = {
    "license_number": f"{_SHOP}?{_LICENCE}{_NUMBER} {_SHOP}?{_LICENCE} .*license{_NUMBER}",
    "name": f"{_TRADING_NAME} {_SHOP}(name)? name",
    "legal_name": f"{_HOLDER}?legal{_HOLDER}*(name)? {_HOLDER}+(name)? nameof{_HOLDER} licensename",
    "address": _of_place("(street|full)?addr(ess)?(line)?1?", "street1?") + " location|premises?",
    "unit": _of_place("(street)?addr(ess)?(line)?2|street2|suite(rm)?|unit"),
    "city": _of_place("city|town|citytown", "municipality"),
    "county": _of_place("county(name)?|parish"),
    "state": _of_place("state(code)?|st|province"),
    "zip": _of_place("zip(code)?5?|postal(code)?|postcode"),
    "latitude": _of_place("latitude|lat", "y"),
    "longitude": _of_place("longitude|long|lon|lng", "x"),
    "point": "georeference|geometry|geom|thegeom|geolocation|coordinates|point",
    "status": f"{_LICENCE}?status(desc|description)? (is)?active .*status",
    "kind": f"{_LICENCE}(type|category|class|kind)(desc|description)? ({_SHOP}|business)?(type|kind|category)",
    "market": f"{_LICENCE}?(designation|market|program)",
    "expires": f"{_LICENCE}?(dateof)?(expir(ation|y|es|e)|exp)(date|on)? valid(until|through|to)",
}
_HEADERS = HeaderNames(_SPELLINGS)
_FIELDS = _HEADERS.names
_IN_OPTIONS = HeaderNames({name: name for name in _FIELDS} | {"kind": "kind type license_type", "name": "name dba"})
_NAMING = ("license_number", "name", "legal_name", "address")
_ELSEWHERE = re.compile("mail|owner|contact|agent|billing|corporate|authority")

_POINT = re.compile(
    r"POINT ?\((?P<x>-?[\d.]+) (?P<y>-?[\d.]+)\)|\(?(?P<latitude>-?\d+\.\d+), ?(?P<longitude>-?\d+\.\d+)\)?"
)
_MISSING = re.compile(
    r"(data |information )?not (available|published|provided|applicable|listed)|n/?a|#n/a|none|null|nan|unknown|tbd"
    r"|redacted|confidential|exempt from public disclosure|[-.?]+",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Choices:
    """What the user has said about the list."""

    columns: dict[str, str] = field(default_factory=dict)
    active: Sequence[str] = ()
    kinds: Sequence[str] = ()
    state: str | None = None
    as_of: date | None = None
    encoding: str = "utf-8"
    sheet: str | None = None


@dataclass(frozen=True)
class Licence:
    row: int
    cells: dict[str, str]  # by field
    site: Site


@dataclass
class LicenceList:
    sheet: str | None
    headers: dict[str, str]  # by field
    rows: int
    counted: list[Licence]
    others: list[Licence] = field(default_factory=list)  # those left out
    states: list[str] = field(default_factory=list)
    kept: dict[str, list[str]] = field(default_factory=dict)  # the statuses and kinds that count
    left_out: dict[str, int] = field(default_factory=dict)  # rows by reason
    notes: list[str] = field(default_factory=list)

    def covers(self, site: Site) -> bool:
        return not self.states or site.state in ("", *self.states)

    def column(self, name: str) -> list[str]:
        return [licence.cells[name] for licence in self.counted]

    def leave_out(self, reasons: Sequence[str | None]) -> None:
        """Takes a reason, or None, for each licence that still counts."""
        pairs = list(zip(self.counted, reasons, strict=True))
        self.counted = [licence for licence, reason in pairs if not reason]
        self.others += [licence for licence, reason in pairs if reason]
        self.left_out |= Counter(filter(None, reasons)).most_common()


def read_licences(path: Path, choices: Choices) -> LicenceList:
    chosen = _chosen_headers(choices.columns)

    def is_known(cell: str) -> bool:
        return _HEADERS.is_known(cell) or position_of(cell, list(chosen.values())) is not None

    table = read_table(path, is_known, choices.encoding, choices.sheet)
    if not table.rows:
        raise InputError("The licence list has no rows below its header.")
    if len(table.rows) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows. Keep those of one state.")
    columns = [[_clean(cells[n]) for _, cells in table.rows] for n in range(len(table.header))]
    found = _find_columns(table.header, columns, chosen)
    licences = [
        _licence(row, {name: columns[found[name]][row] if name in found else "" for name in _FIELDS})
        for row in range(len(table.rows))
    ]
    headers = {name: str(table.header[found[name]]) for name in _FIELDS if name in found}
    listed = LicenceList(table.sheet, headers, len(licences), licences)
    listed.leave_out([None if _is_a_licence(row, table.header, len(found)) else "not a licence" for row in licences])
    if not listed.counted:
        raise InputError("No row of the licence list has a licence number, a name or an address.")
    unread = [row.cells for row in listed.counted if row.cells["latitude"] and not row.site.point]
    if unread:
        listed.notes.append(
            f"Positions that are unreadable or too rough, such as {unread[0]['latitude'][:20]} and "
            f"{unread[0]['longitude'][:20]}, were not used: {len(unread):,}."
        )
    return listed


def _clean(cell: str) -> str:
    text = " ".join(re.sub(r"\s*\n\s*(?=\S)", ", ", cell.strip()[:1_000]).split())
    return "" if _MISSING.fullmatch(text) else text


def _is_a_licence(licence: Licence, header: list[str], fields: int) -> bool:
    """A footnote, a total or a repeated header is not."""
    filled = {name: cell for name, cell in licence.cells.items() if cell}
    naming = [filled[name] for name in _NAMING if name in filled]
    is_total = any(re.fullmatch(r"(grand )?totals?\W*\d*", cell, re.IGNORECASE) for cell in naming[:1])
    is_footnote = len(filled) == 1 and fields > 2
    is_header = set(naming) <= set(header)
    return bool(naming) and not (is_total or is_footnote or is_header)


def _licence(row: int, cells: dict[str, str]) -> Licence:
    cells["address"] = ", ".join(filter(None, [cells["address"], cells["unit"]]))
    site = make_site(
        [cells["name"], cells["legal_name"]],
        cells["license_number"],
        cells["address"],
        cells["city"],
        cells["state"],
        cells["zip"],
        _point(cells),
        f"{cells['market']} {cells['kind']}",
    )
    return Licence(row, cells, site)


def _point(cells: dict[str, str]) -> Point | None:
    north, east = cells["latitude"], cells["longitude"]
    if not north and (point := _POINT.fullmatch(cells["point"])):
        north, east = point["y"] or point["latitude"], point["x"] or point["longitude"]
    latitudes, longitudes = number(north).possible, number(east).possible
    if not (latitudes and longitudes):
        return None
    return min(latitudes, key=abs), min(longitudes, key=abs)  # degrees have no thousands


# Which column holds what


def _chosen_headers(pairs: dict[str, str]) -> dict[str, str]:
    """The user's --column choices, by field."""
    chosen = {}
    for typed, header in pairs.items():
        if not (name := _IN_OPTIONS.name_of(typed)):
            raise InputError(f"--column {typed}={header}: {typed} is not one of {', '.join(_FIELDS)}.")
        chosen[name] = header
    return chosen


def _find_columns(headers: list[str], columns: list[list[str]], chosen: dict[str, str]) -> dict[str, int]:
    """Each field's position. A field that is chosen with an empty header is left unread."""
    found = {name: _position(name, header, headers) for name, header in chosen.items() if header.strip()}
    usable = [n for n, cells in enumerate(columns) if any(cells) and not _ELSEWHERE.search(header_key(headers[n]))]
    ranks = [_HEADERS.ranks(header) for header in headers]

    def by_header(name: str, free: list[int]) -> list[int]:
        fitting = {n: ranks[n][name] for n in free if name in ranks[n] and _may_be(name, columns[n])}
        return [n for n, rank in fitting.items() if rank == min(fitting.values())]

    def by_values(name: str, free: list[int]) -> list[int]:
        return [n for n in free if _is_evidently(name, columns[n])]

    for search in by_header, by_values:
        for name in _FIELDS:
            if name in chosen or name in found:
                continue
            best = search(name, [n for n in usable if n not in found.values()])
            if len({tuple(columns[n]) for n in best}) > 1 and name in ("status", "kind", "address"):
                raise InputError(
                    f"The list's {name} could be in {' or '.join(repr(headers[n]) for n in best)}. "
                    f"Say which with --column {name}=HEADER."
                )
            if best:
                found[name] = best[0]
    if found.keys().isdisjoint(_NAMING):
        raise InputError(
            f"The list has no column of licence numbers, names or addresses. Found: {quoted_headers(headers)}. "
            "Say which is which, as in --column name=HEADER --column address=HEADER."
        )
    return found


def _position(name: str, header: str, headers: list[str]) -> int:
    if (position := position_of(header, headers)) is None:
        raise InputError(f"--column {name}={header}: no such header. Found: {quoted_headers(headers)}.")
    return position


def _may_be(name: str, cells: list[str]) -> bool:
    """Headers such as State, Type, License and Location mean several things."""
    match name:
        case "state":
            return _share(cells, lambda cell: state_code(cell) or len(cell) == 2) > 0.5
        case "kind":
            return _share(cells, _names_no_trade) < 1
        case "license_number" | "address":
            return _share(cells, lambda cell: re.search(r"\d", cell) and not _POINT.fullmatch(cell)) > 0.1
        case "name" | "legal_name":
            return _share(cells, lambda cell: re.match(r"\d+$", cell) or _is_a_street(cell)) <= 0.5
    return True


def _is_evidently(name: str, cells: list[str]) -> bool:
    """Some fields are given away by their values, under any header."""
    tests: dict[str, Callable[[str], object]] = {
        "point": _POINT.fullmatch,
        "status": lambda cell: is_active(cell, set(), "") is not None,
        "kind": lambda cell: is_store(cell) is not None,
        "state": state_code,
        "county": lambda cell: cell.lower().endswith(" county"),
        "address": _is_a_street,
    }
    is_prose = name in ("status", "kind") and len(set(cells)) > 50
    return name in tests and not is_prose and _share(cells, tests[name]) >= 0.7


def _is_a_street(cell: str) -> bool:
    street = read_street(cell[:MAX_TEXT])
    return bool(street and street.type)


def _share(cells: list[str], test: Callable[[str], object]) -> float:
    filled = [cell for cell in cells if cell]
    sample = filled[:: len(filled) // 200 + 1]
    return sum(bool(test(cell)) for cell in sample) / len(sample)


# What a list's words say: whether a licence is in force, and whether it is a store's. None is for doubt.

_ENDED = re.compile(
    r"\b(in ?active|not|non|no|expired|surrender\w*|revoked|cancell?ed|suspended|closed|terminated|denied|withdrawn"
    r"|void\w*|lapsed|retired|relinquished|rejected|abandoned|out of business)\b"
)
_IN_FORCE = re.compile(r"\b(active|current|valid|open|operating|operational|good standing|about to expire)\b")
_GRANTED = re.compile(r"(licen[cs]e )?(approved|issued|licen[cs]ed|granted|renewed|effective)")
_APPLIED_FOR = re.compile(r"\b(pending|appli\w+|submitted|(in|under) review)\b")
_YES_NO = dict.fromkeys("yes y true 1".split(), True) | dict.fromkeys("no n false 0".split(), False)

_STORE = re.compile(r"\b(retail\w*|dispens\w+|stores?|storefront|shop|provisioning|pharmacy|outlet|dealer)\b")
_NO_DOOR = re.compile(r"\b(non ?store ?front|non ?retail|delivery only)\b")
_OTHER_TRADE = re.compile(
    r"\b(cultivat|grow|produc(er|tion)|process|manufactur|lab(s|oratory|oratories)?\b|testing|distribut|transport"
    r"|wholesal|nursery|event|research|courier|consumption|lounge|hospitality|broker|waste|infuser|import)"
)
_TERMS = re.compile(
    r"\b(medic\w+|med|adult|use|rec|recreational|both|hybrid|dual|and|only|annual|provisional|temporary|cannabis"
    r"|marijuana|licen[cs]e)\b"
)


def plain(value: str) -> str:
    return slugify(value[:200]).replace("-", " ")


def is_active(value: str, column: set[str], header: str) -> bool | None:
    """`column` holds all the values: beside Active, Approved is some other stage."""
    text = plain(value)
    if text in _YES_NO:
        return _YES_NO[text] if re.fullmatch(r"(is|currently|licen[cs]e)? ?(active|open)", plain(header)) else None
    ended, in_force = _ENDED.search(text), _IN_FORCE.search(text)
    if ended and in_force:
        return False if re.fullmatch(r"(not|non|in) \w+", text) else None
    if in_force:
        return True if "renew" in text or not _APPLIED_FOR.search(text) else None
    if "renew" in text and (ended or _APPLIED_FOR.search(text)):  # some states let a store trade meanwhile
        return None
    if ended or _APPLIED_FOR.search(text):
        return False
    if _GRANTED.fullmatch(text) and not any(_IN_FORCE.match(plain(other)) for other in column):
        return True
    return None


def is_store(value: str) -> bool | None:
    if _NO_DOOR.search(plain(value)):
        return False
    verdicts = {_is_store_trade(plain(part)) for part in re.split(r"[,;/&+|]| and ", value)} - {None}
    return any(verdicts) if verdicts else None


def _names_no_trade(value: str) -> bool:
    """Such as Medical or Annual, which a column headed Type may hold."""
    return not _TERMS.sub("", plain(value)).strip()


def _is_store_trade(text: str) -> bool | None:
    if _OTHER_TRADE.search(text):  # Retail Marijuana Cultivation grows for the retail market
        return None if re.search(r"\b(retailer|dispensary|store)\b", text) else False
    if "delivery" in text:
        return None if _STORE.search(text) else False
    return True if _STORE.search(text) else None
