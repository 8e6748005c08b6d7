"""Which of a table's columns is which of ours, by its header and its values together."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
from typing import NamedTuple

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cells import PARSERS
from leafly_crawler.importing.tables.choices import Choices
from leafly_crawler.importing.tables.columns import FLAGS, HELPERS, POTENCIES, PRICES, TYPES, Field, text_column
from leafly_crawler.importing.tables.grid import Grid
from leafly_crawler.importing.tables.headers import Meaning, is_computed, likeliest, meanings, unit_of, words_of
from leafly_crawler.importing.tables.own_exports import is_own_export
from leafly_crawler.importing.tables.price_columns import OF_AN_OPTION
from leafly_crawler.importing.tables.sample import LOOKS, Sample
from leafly_crawler.importing.tables.weights import WeightCheck
from leafly_crawler.storage.delimited import header_key
from mapreduce_jobs.steps.products import PRODUCTS

CHOSEN, SHAPE, OPTION, USUAL, POSSIBLE, VALUES = range(6)  # what a claim rests on, the firmest first
MOST = 0.7
NEARLY_ALL = 0.9

_ONLY_IN_OUR_EXPORTS = ("platform", "source_file")
# Common words, which a user's table may use for something else.
_TO_BE_CHECKED = "variant sector currency in_stock state menu_status size_unit price_unit license_number".split()


_has_words = re.compile(r"[^\W\d_]{3}").search


class Claim(NamedTuple):
    ground: int
    rank: int
    position: int
    column: str
    unit: str


class Mapper:
    def __init__(self, choices: Choices) -> None:
        self._choices = choices
        self._spellings: dict[str, str] = {}

    def fields(self, grid: Grid, sample: Sample, note: Callable[[str], None]) -> list[Field]:
        """A column that is read on less than a usual header is carried as well, so that nothing is lost."""
        best, seconds = _Claims(grid, sample, self._choices, note).settled()
        claims = {claim.position: claim for claim in (*seconds, *best.values())}
        taken = {
            name.casefold() for name in (*PRODUCTS.names, FLAGS, *TYPES, *map(text_column, TYPES))
        } - HELPERS.keys()
        fields = []
        for position, header in enumerate(grid.headers):
            claim = claims.get(position)
            is_plain = claim and claim.ground <= USUAL and claim.column not in HELPERS and claim not in seconds
            name = None if is_plain else self._carried_name(header or f"column_{position + 1}", taken)
            unit = claim and (self._choices.unit(claim.column) or claim.unit)
            fields.append(Field(header, claim.column if claim else None, name, unit or "", claim in seconds))
        return fields

    def _carried_name(self, header: str, taken: set[str]) -> str:
        """A name that is free in any letter case, as SQL and Stata need, and is spelt alike for every file."""
        header = header.replace(f"/{OF_AN_OPTION}/", "/").replace(f" {OF_AN_OPTION}", "")
        stem = f"{header}_in_file" if header.casefold() in taken else header
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}_{n}").casefold() not in taken)
        taken.add(name.casefold())
        return self._spellings.setdefault(name.casefold(), name)


class _Claims:
    def __init__(self, grid: Grid, sample: Sample, choices: Choices, note: Callable[[str], None]) -> None:
        self._grid, self._sample, self._choices = grid, sample, choices
        self._is_own = is_own_export(grid.headers)
        self._headers = list(map(self._with_its_column, range(len(grid.headers))))
        self._weights = WeightCheck(grid.name, self._headers, sample, choices, note)

    def settled(self) -> tuple[dict[str, Claim], list[Claim]]:
        """The claim that wins each column, and those that fill its gaps."""
        rivals: dict[str, list[Claim]] = defaultdict(list)
        for claim in sorted(self._all()):
            if claim.ground == CHOSEN or self._choices.columns.get(claim.column) != "":
                rivals[claim.column].append(claim)
        best = {column: winner for column, claims in rivals.items() if (winner := self._winner(claims))}
        for column, stand_in in ("price", "former_price"), ("name", "strain_name"):
            if column not in best and stand_in in best and self._choices.columns.get(column) != "":
                best[column] = best.pop(stand_in)._replace(column=column)
        if "size" not in best:
            best.pop("size_unit", None)
        others = [claim for column in POTENCIES if column in best for claim in rivals[column]]
        return best, [claim for claim in others if claim.unit not in ("", best[claim.column].unit)]

    def _with_its_column(self, position: int) -> str:
        """A bare "Unit" is that of the figures to its left."""
        header, left = self._grid.headers[position], self._grid.headers[position - 1] if position else ""
        is_unit = re.fullmatch(r"units?(\.\d)?", header, re.I) and likeliest(left) in POTENCIES
        return f"{likeliest(left)} unit" if is_unit else header

    def _all(self) -> Iterator[Claim]:
        chosen = self._choices.positions(self._grid.headers)
        for column, position in chosen.items():
            yield Claim(CHOSEN, 0, position, column, unit_of(self._headers[position], column))
        for position, header in enumerate(self._headers):
            if position in chosen.values():
                continue
            if position in self._grid.meant:
                if column := self._grid.meant[position]:
                    yield Claim(SHAPE, 0, position, column, unit_of(header, column))
            elif claim := self._by_header(position) or self._by_values(position):
                yield claim

    def _by_header(self, position: int) -> Claim | None:
        header = self._headers[position]
        for meaning in meanings(header):
            if self._is_own:
                if (
                    header_key(header) in (header_key(meaning.column), "sourcecategory")
                    and meaning.column not in HELPERS
                ):
                    return Claim(USUAL, meaning.rank, position, meaning.column, "")
                continue
            if meaning.column in ("size", "quantity"):
                if not (checked := self._weights.checked(position, meaning)):
                    continue
                meaning = checked
            elif not self._fits(position, meaning):
                continue
            ground = OPTION if OF_AN_OPTION in header[1:-1] or header.endswith(f" {OF_AN_OPTION}") else USUAL
            ground = ground if meaning.is_usual or ground == OPTION else POSSIBLE
            return Claim(ground, meaning.rank, position, meaning.column, meaning.unit)
        return None

    def _fits(self, position: int, meaning: Meaning) -> bool:
        column, share = meaning.column, self._sample.share
        if column in _ONLY_IN_OUR_EXPORTS:
            return False
        if column in ("category", "strain_name") and share(position, LOOKS["strain_type"]) >= NEARLY_ALL:
            return False
        if column == "name" and share(position, LOOKS["kind"]) >= NEARLY_ALL:
            return not any(
                likeliest(h) in ("name", "strain_name") for h in self._headers if h != self._headers[position]
            )
        if column in PRICES and not meaning.is_usual and share(position, ("0", "1").__contains__) == 1:
            return False  # a yes or no, such as whether there is a sale
        if meaning.key == "potency":
            return share(position, lambda text: "thc" in text.lower()) >= MOST
        if meaning.is_usual and (column not in _TO_BE_CHECKED or not self._sample.filled(position)):
            return True
        return share(position, LOOKS.get(column, bool)) >= (NEARLY_ALL if column == "in_stock" else MOST)

    def _by_values(self, position: int) -> Claim | None:
        """Categories and strain types are known by sight, under any header."""
        header = self._headers[position]
        if self._is_own or is_computed(header) or {"tags", "tag", "id", "url", "slug"} & {*words_of(header)}:
            return None
        for column, look in ("strain_type", "strain_type"), ("category", "kind"):
            if (share := self._sample.share(position, LOOKS[look])) >= MOST:
                return Claim(VALUES, -round(share * 10), position, column, "")
        return None

    def _winner(self, claims: list[Claim]) -> Claim | None:
        """None where two columns have an equal claim and different values."""
        filled = [claim for claim in claims if claim.ground == CHOSEN or self._sample.filled(claim.position)]
        best, *others = claims if len(claims) == 1 or self._is_own else filled or claims
        if best.column == "name" and best.ground == USUAL:
            best = next((claim for claim in others if self._names_the_product(claim, best)), best)
        for other in (claim for claim in others if claim != best and (claim[:2], claim.unit) == (best[:2], best.unit)):
            first, second = (self._grid.headers[claim.position] for claim in (best, other))
            if best.ground == USUAL and header_key(first) == header_key(second):
                raise InputError(
                    f"{self._grid.name} has two columns for {best.column}: {first}, {second}. "
                    f"Choose one by its position, as with --column {best.column}={best.position + 1}."
                )
            if best.ground > USUAL and best.column in PARSERS and self._disagree(best, other):
                return None
        return best

    def _names_the_product(self, claim: Claim, rival: Claim) -> bool:
        """Beside a Product that changes from row to row, a Name that seldom does is the store's or the brand's."""
        own, rivals = (set(self._sample.filled(each.position)) for each in (claim, rival))
        is_of_products = {"product", "item"} & {*words_of(self._headers[claim.position])}
        return (
            bool(is_of_products)
            and len(own) >= 2 * len(rivals)
            and self._sample.share(claim.position, _has_words) > MOST
        )

    def _disagree(self, *claims: Claim) -> bool:
        parse = PARSERS[claims[0].column]
        pairs = zip(*(self._sample.cells(claim.position) for claim in claims), strict=False)
        return any(a and b and parse(a)[:2] != parse(b)[:2] for a, b in pairs)
