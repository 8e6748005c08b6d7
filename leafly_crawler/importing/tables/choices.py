"""What the user says of the tables with --column, --unit and --decimal."""

from functools import lru_cache

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.columns import HELPERS, PRICES, TYPES
from leafly_crawler.importing.tables.headers import UNITS, USUAL, meanings, unit_of
from leafly_crawler.importing.tables.request import TableOptions
from leafly_crawler.storage.delimited import header_key


class Choices:
    def __init__(self, options: TableOptions) -> None:
        if options.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is . or , and not {options.decimal}")
        self.columns = {_column(name, f"--column {name}={h}"): h.strip() for name, h in options.columns.items()}
        self.units = dict(_unit(name, unit) for name, unit in options.units.items())
        self.has_positions = any(header.isdecimal() for header in self.columns.values())
        self._keys = set(map(header_key, self.columns.values())) - {""}
        self._found: set[str] = set()
        self._seen: dict[str, None] = {}
        self.is_known = lru_cache(2**12)(self._is_known)

    def _is_known(self, cell: str) -> bool:
        """Whether a cell could be the header of one of our columns."""
        if not cell or len(cell) > 200 or cell.strip().isdecimal():
            return False
        return header_key(cell) in self._keys or any(m.is_usual or m.rank < 100 for m in meanings(cell))

    def positions(self, headers: list[str]) -> dict[str, int]:
        """Where the chosen columns are in one table. A number that is no header is a position, from 1."""
        keys, found = list(map(header_key, headers)), {}
        for column, header in self.columns.items():
            if header and header in headers:
                found[column] = headers.index(header)
            elif header_key(header) and header_key(header) in keys:
                found[column] = keys.index(header_key(header))
            elif header.isdecimal() and 0 < int(header) <= len(headers):
                found[column] = int(header) - 1
        self._found |= found.keys()
        self._seen |= dict.fromkeys(headers)
        return found

    def unit(self, column: str) -> str:
        return self.units.get(column) or (self.units.get("price", "") if column in PRICES else "")

    def check_all_were_found(self) -> None:
        for column, header in self.columns.items():
            if header and self._seen and column not in self._found:
                raise InputError(f"--column {column}={header}: no such header. Found: {listed(list(self._seen))}.")


def listed(headers: list[str]) -> str:
    return ", ".join(repr(header[:40]) for header in headers[:30]) or "nothing"


def _column(name: str, option: str) -> str:
    if header_key(name) not in USUAL:
        raise InputError(f"{option}: {name} is not one of {', '.join(each for each in TYPES if each not in HELPERS)}.")
    return USUAL[header_key(name)][0][0]


def _unit(name: str, stated: str) -> tuple[str, str]:
    column = header_key(name)
    measured = {"quantity": "size", "weight": "size", "saleprice": "sale_price"}.get(column, column)
    if not (unit := unit_of(stated, measured)):
        raise InputError(
            f"--unit {name}={stated}: the units are cents, dollars or a currency code for price; percent, fraction, "
            f"mg or mg/g for thc, thca and cbd; and {', '.join(dict.fromkeys(UNITS['size'].values()))} for size."
        )
    return ("quantity" if column == "quantity" else measured), unit
