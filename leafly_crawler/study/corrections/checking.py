"""Hold a file's corrections against the run: their listings must exist, and their values must suit them."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any, NamedTuple

from leafly_crawler.errors import InputError
from leafly_crawler.study.corrections.reading import ADVICE, CorrectionsFile
from leafly_crawler.study.validate.amounts import Unreadable
from leafly_crawler.study.validate.answers import NOT_STATED, Silence, read_answer
from leafly_crawler.study.validate.fields import FORM, ID, SECTOR, Codebook
from leafly_crawler.study.validate.grids import Problems
from leafly_crawler.study.validate.listings import MARK, Listing, Listings

MOST_CORRECTIONS = 200_000
Cell = tuple[str, str]  # a listing and a column


class Correction(NamedTuple):
    listing_id: str
    column: str
    value: Any
    mark: str


def checked(file: CorrectionsFile, listings: Listings, earlier: set[Cell]) -> list[Correction]:
    """`earlier` has the cells that this file corrected when it was last given."""
    problems, read = Problems(), lru_cache(1 << 16, typed=True)(partial(_value, listings.codebook))
    found = listings.find({entry.key for entry in file.entries}, ["price", *{entry.column for entry in file.entries}])
    values: dict[Cell, Any] = {}
    # The sector is read first, as it decides which words are allowed.
    for grid, row, key, column, text, may_be_copied in sorted(file.entries, key=lambda entry: entry.column != SECTOR):
        if key not in found:
            problems.add(grid, row, ID, key, "is not a listing of this run")
            continue
        try:
            value = read(values.get((key, SECTOR)) or found[key][SECTOR], column, text)
        except Unreadable as error:
            problems.add(grid, row, column, text, error)
            continue
        present = found[key][column]
        is_copy = may_be_copied and (
            _is_same(value, listings.replaced.get(key, {}).get(column, present), column)
            or (_is_same(value, present, column) and (key, column) not in earlier)
        )
        if not (is_copy or isinstance(value, Silence)) and values.setdefault((key, column), value) != value:
            problems.add(grid, row, column, text, f"is not what an earlier row gives for {key}")
    problems += [f"{file.path}: {problem}" for problem in _sales_above_prices(values, found)]
    Problems(dict.fromkeys(problems)).refuse(ADVICE)
    if len(values) > MOST_CORRECTIONS:
        raise InputError(f"{file.path} has over {MOST_CORRECTIONS:,} corrections. Change the word lists instead.")
    return [Correction(key, column, value, found[key][MARK]) for (key, column), value in values.items()]


def _value(book: Codebook, sector: str, column: str, text: str) -> Any:
    if not (question := book.question(sector, column)):
        if text.strip().casefold() in (NOT_STATED, "n/a", "no"):
            return Silence.EMPTY
        raise Unreadable(f"is for a {sector} listing, which has no {column}; correct its sector too")
    value = read_answer(text, question)
    if value is None and column in (FORM, SECTOR):
        raise Unreadable(f"leaves the listing with no {column}")
    return value


def _is_same(value: Any, other: Any, column: str) -> bool:
    if isinstance(value, str) and isinstance(other, str) and column != "brand":
        return value.casefold() == other.casefold()
    return bool(value == other or (value in (None, []) and other in (None, [])))


def _sales_above_prices(values: Mapping[Cell, Any], found: Mapping[str, Listing]) -> list[str]:
    sales = {key: sale for (key, column), sale in values.items() if column == "sale_price" and sale}
    return [
        f"the sale_price of {key}, {sale:g}, is above its price, {price:g}."
        for key, sale in sales.items()
        if (price := values.get((key, "price"), found[key]["price"])) and sale > price
    ]
