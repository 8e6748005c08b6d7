"""A regulator's list, as the active store licences that it holds and the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from leafly_crawler.errors import InputError
from leafly_crawler.study.coverage.headers import FIELDS, POINT, chosen_fields, find_columns
from leafly_crawler.study.coverage.sites import Point, Site, make_site
from leafly_crawler.study.coverage.verdicts import Verdicts, counted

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
    headers: dict[str, str]  # by field
    rows: int
    counted: list[Licence]
    others: list[Licence] = field(default_factory=list)  # those left out
    states: list[str] = field(default_factory=list)
    kept: dict[str, list[str]] = field(default_factory=dict)  # the statuses and kinds that count
    left_out: dict[str, int] = field(default_factory=dict)  # rows by reason
    notes: list[str] = field(default_factory=list)

    def column(self, name: str) -> list[str]:
        return [licence.cells[name] for licence in self.counted]

    def leave_out(self, reasons: Sequence[str | None]) -> None:
        """Takes a reason, or None, for each licence that still counts."""
        pairs = list(zip(self.counted, reasons, strict=True))
        self.counted = [licence for licence, reason in pairs if not reason]
        self.others += [licence for licence, reason in pairs if reason]
        self.left_out |= Counter(filter(None, reasons)).most_common()

    def keep(self, name: str, verdicts: Verdicts, option: str) -> None:
        cells = self.column(name)
        if not any(verdicts.values()):
            raise InputError(
                f"No row of the list is an active store licence: the column {self.headers[name]!r} holds "
                f"{counted(Counter(cells))}. Name the values that count with {option}."
            )
        self.kept[name] = sorted(value for value, counts in verdicts.items() if counts)
        self.leave_out([None if verdicts[cell] else cell or f"no {name}" for cell in cells])


def read_licences(header: list[str], rows: list[list[str]], choices: Choices) -> LicenceList:
    if not rows:
        raise InputError("The licence list has no rows below its header.")
    columns = [[_clean(row[n]) if n < len(row) else "" for row in rows] for n in range(len(header))]
    found = find_columns(header, columns, chosen_fields(choices.columns))
    licences = [
        _licence(row, {name: columns[found[name]][row] if name in found else "" for name in FIELDS})
        for row in range(len(rows))
    ]
    listed = LicenceList({name: header[found[name]].strip() for name in FIELDS if name in found}, len(rows), licences)
    listed.leave_out([None if _is_a_licence(row, header, len(found)) else "not a licence" for row in licences])
    if not listed.counted:
        raise InputError("No row of the licence list has a licence number, a name or an address.")
    if unread := [row.cells for row in listed.counted if row.cells["latitude"] and not row.site.point]:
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
    naming = [filled[name] for name in ("license_number", "name", "legal_name", "address") if name in filled]
    is_total = any(re.fullmatch(r"(grand )?totals?\W*\d*", cell, re.IGNORECASE) for cell in naming[:1])
    return bool(naming) and len(filled) >= (2 if fields > 2 else 1) and not is_total and not set(naming) <= set(header)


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
    if not north and (point := POINT.fullmatch(cells["point"])):
        north, east = point["y"] or point["latitude"], point["x"] or point["longitude"]
    with suppress(ValueError):
        return float(north.replace(",", ".")), float(east.replace(",", ".").replace("−", "-"))
    return None
