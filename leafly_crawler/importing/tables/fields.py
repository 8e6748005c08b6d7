"""Which of a table's columns is which of ours, by its header and its values together."""

import re
import shlex
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import IntEnum
from itertools import chain, count, zip_longest
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.attributes import is_bare_count, label_of, paired_headers
from leafly_crawler.importing.tables.cells import as_cells, tidied, unwrapped
from leafly_crawler.importing.tables.columns import (
    COUNTS,
    FLAGS,
    HELPERS,
    MEASURES,
    OPTION_LISTS,
    POTENCIES,
    PRICES,
    TYPES,
    FileColumn,
    is_category,
    is_size,
    is_strain_type,
    text_column,
)
from leafly_crawler.importing.tables.grids import Batch, Grid, Log
from leafly_crawler.importing.tables.headers import (
    FURTHER_DESCRIPTION,
    LAST_RANK,
    Choices,
    Meaning,
    is_own_export,
    unit_of,
    words_of,
)
from leafly_crawler.importing.tables.price_options import OF_AN_OPTION
from leafly_crawler.importing.tables.stock import STOCK_CELL, are_packs
from leafly_crawler.tabular.headers import header_key

SAMPLE_ROWS = 400
MOST, NEARLY_ALL = 0.7, 0.9  # of a column's filled cells
MOST_SUGGESTIONS = 3

_Test = Callable[[str], object]

_ONLY_IN_OUR_EXPORTS = ("platform", "source_file")
# Common words, which a user's table may use for something else.
_TO_BE_CHECKED = "variant sector currency in_stock state menu_status size_unit price_unit license_number".split()
_QUANTITIES = ("quantity", "qty", "amount")
_FIGURE = re.compile(r"\d.{0,20}$")
_MONEY = re.compile(r"[$€£] ?\d|\d ?[$€£]")
_GRAMS = re.compile(r"(?<![\d./])(\d*\.?\d+)\s?(?:g|grams?)\b", re.I)
_ONLY_IN_GRAMS = {"3.5", "3,5", "3.50", "3,50", "7", "7.0", "14", "14.0", "28", "28.0"}
_HEAVY = re.compile(r"(?<![a-z])(?:lbs?|kg|pounds?)$", re.I)
_OF_WOOCOMMERCE = {"type", "regularprice", "categories", "shortdescription", "published", "taxstatus", "stockstatus"}
_IN_AN_OPTION = re.compile(rf"(?:{OPTION_LISTS})/[*0]/| \*$|^option ?\d", re.I)
_OTHER_OWNERS = set("brand vendor strain category collection store shop dispensary deal image meta seo".split())
_OF_A_PARCEL = re.compile(r"(?:product|item)?(?:length|width|height|depth|dimensions?)(?:in|cm|mm)?|.*shipping.*")
# The labels that state an extracted column in other words than its name.
_OF_NICOTINE = re.compile(r"(?i)^(?!.*(?:thc|cbd|type)).*(?:\bnic(?!k)|strength)")
_STATED_BY = {
    "nicotine_mg_ml": _OF_NICOTINE,
    "nicotine_mg_piece": _OF_NICOTINE,
    "puffs": re.compile("(?i)puff"),
    "pack_count": re.compile(
        r"(?i)^(?!.*(?:thc|cbd|mg|nic|strength|puff|serving|dose|price|weight|date))"
        r".*(?:pack|box|piece|count(?!r|y)|pouches|portions|number.?of|per.?(?:can|tin|roll))"
    ),
}


def _is_text(text: str) -> bool:
    has_letters = re.search(r"[^\W\d_]", text)
    return bool(has_letters) and not text.startswith(("{", "[", "http")) and text.lower() not in ("true", "false")


# Whether a cell looks like a value of one of our columns that has no parser.
_LOOKS: dict[str, _Test] = {
    **dict.fromkeys(("name", "description", "brand", "category", "subcategory"), _is_text),
    **dict.fromkeys(("strain_name", "city", "address"), _is_text),
    **dict.fromkeys(("url", "image_url"), lambda text: text.startswith(("http", "/"))),
    "dispensary_name": lambda text: _is_text(text) or text.startswith("http"),
    "strain_type": is_strain_type,
    "license_number": re.compile(r"\d").search,
    "size": lambda text: is_size(text) or text.lower() in COUNTS,
    "size_unit": lambda text: text.lower().strip(".") in MEASURES or text.lower() in COUNTS,
    "variant": lambda text: not re.fullmatch(r"\d{6,}|[A-D]|control|treatment|[\[{].*", text, re.S),
    "state": lambda text: not re.fullmatch("(in)?active|draft|(un)?published|(en|dis)abled|new|used", text, re.I),
}


def _look_of(column: str, choices: Choices) -> _Test:
    parse = choices.parsers.get(column)
    if parse is None:
        return _LOOKS.get(column, bool)
    return lambda text: not parse(text).is_empty or (column == "is_medical" and text.lower() == "both")


class Sample:
    """What a table's first rows show of each column."""

    def __init__(self, arrays: list[pa.Array], late: dict[int, pa.Array]) -> None:
        """`late` holds the first cells of the columns that are empty in these rows."""
        self._arrays, self._late = arrays, late
        self._cells: dict[int, list[str | None]] = {}

    def cells(self, position: int) -> list[str | None]:
        """Rows from all over the batch, the same for every column, unless the column is empty in those."""
        if position not in self._cells:
            values = self._arrays[position]
            cells = _texts(values.take(pa.arange(0, len(values), len(values) // SAMPLE_ROWS + 1)))
            self._cells[position] = cells if any(cells) else _distinct(self._late.get(position, values))
        return self._cells[position]

    def watched(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The table's further rows, from which `late` is filled."""
        empty = {n for n in range(len(self._arrays)) if n not in self._late and not self.filled(n)}
        for numbers, arrays in batches:
            for position in [n for n in empty if any(_distinct(arrays[n]))]:
                self._late[position] = arrays[position]
                del self._cells[position]
                empty.remove(position)
            yield numbers, arrays

    def filled(self, position: int) -> list[str]:
        return list(filter(None, self.cells(position)))

    def share(self, position: int, test: _Test) -> float:
        """Of the filled cells; 0 if there are none."""
        filled = self.filled(position)
        passing = {text for text in set(filled) if test(text)}
        return sum(text in passing for text in filled) / len(filled) if filled else 0


def _distinct(values: pa.Array) -> list[str | None]:
    return _texts(pc.unique(as_cells(values))[:SAMPLE_ROWS])


def _texts(values: pa.Array) -> list[str | None]:
    return list(unwrapped(tidied(as_cells(values), is_ours=True, is_number=True, is_text_file=False)).to_pylist())


class _Ground(IntEnum):
    """What a claim rests on, the firmest first."""

    CHOSEN, SHAPE, OPTION, USUAL, POSSIBLE, VALUES = range(6)


class _Claim(NamedTuple):
    ground: _Ground
    rank: int
    position: int
    column: str
    unit: str


def fields_of(grid: Grid, sample: Sample, choices: Choices) -> list[FileColumn]:
    """A column that is read on less than a usual header is carried as well, so that nothing is lost."""
    best, seconds = _Claims(grid, sample, choices).settled()
    claims = {claim.position: claim for claim in (*seconds, *best)}
    ours = (*choices.computed, FLAGS, *TYPES, *map(text_column, TYPES))
    taken = {name.casefold() for name in ours} - HELPERS.keys()
    fields = []
    is_own = is_own_export(grid.headers)
    chosen = {n: column for column, n in choices.positions(grid.headers).items() if column not in TYPES}
    if not any(claim.column == "description" for claim in best) and not (is_own or "description" in choices.columns):
        described = [n for n, header in enumerate(grid.headers) if n not in claims and _is_description(header)]
        chosen = {n: "description_1" for n in described if sample.share(n, _is_text) >= MOST} | chosen
    titles = [sample.cells(claim.position) for claim in best if claim.column in ("name", "variant")]
    names = [" ".join(filter(None, row)) for row in zip(*titles, strict=False)]
    for position, header in enumerate(grid.headers):
        claim, carried_as = claims.get(position), ""
        if (
            not claim
            or claim.ground > _Ground.USUAL
            or claim.column in HELPERS
            or claim in seconds
            or position in chosen
        ):
            name = _free_name(header or f"column_{position + 1}", taken)
            carried_as = choices.carried_names.setdefault(name.casefold(), name)
        if claim:
            unit = choices.unit(claim.column) or claim.unit
            may_be_stock = any(meaning.key in _QUANTITIES for meaning in choices.meanings.of(header))
            field = FileColumn(header, claim.column, carried_as, unit, claim in seconds, may_be_stock)
        else:
            is_stated = bool(header) and not (is_own or position in grid.meant or _is_withheld(header, choices))
            is_count = is_stated and position not in chosen and is_bare_count(header)
            may_be_stock = is_count and (
                "pack_count" in choices.columns or _may_be_stock(header, names, sample.cells(position), grid.log)
            )
            field = FileColumn(header, carried_as=carried_as, is_stated=is_stated, may_be_stock=may_be_stock)
        if column := chosen.get(position):
            field = replace(field, chosen_for=column, is_stated=not FURTHER_DESCRIPTION.fullmatch(column))
        fields.append(replace(field, is_of_an_option=header in grid.of_options or bool(_IN_AN_OPTION.search(header))))
    return fields


def _may_be_stock(header: str, names: list[str], cells: list[str | None], log: Log) -> bool:
    """For a column such as Count, with a note where that leaves figures unread."""
    label = label_of(header)
    if "/" in label:  # inventory/count or reviews/count
        return True
    if are_packs(zip_longest(names, cells)):
        return False
    unsure = [cell for cell in cells if cell and re.search(STOCK_CELL, cell) and _FIGURE.match(cell)]
    if header_key(label) in _QUANTITIES:  # bare figures there have the note about sizes
        unsure = list(filter(_is_text, unsure))
    if unsure:
        log.note(
            f"{header} may be stock, so no count was taken from it. If it is the pieces in a pack, "
            f"pass --column pack_count={shlex.quote(header)}."
        )
    return True


def _is_description(header: str) -> bool:
    words = words_of(header)
    return words[-1:] == ["description"] and _OTHER_OWNERS.isdisjoint(words)


def _is_withheld(header: str, choices: Choices) -> bool:
    """What --column leaves empty must not come back as a fact."""
    columns = [header.casefold(), *(meaning.column for meaning in choices.meanings.of(header))]
    columns += [column for column, pattern in _STATED_BY.items() if pattern.search(label_of(header))]
    if is_bare_count(header) and header_key(label_of(header)) not in _QUANTITIES:
        columns.append("pack_count")
    return _is_own_coding(header, choices) or any(map(choices.leaves_empty, columns))


def _is_own_coding(header: str, choices: Choices) -> bool:
    """A column such as net_g must not feed the rules that it may be there to check. Anyone may write Puffs."""
    return "_" in header and header.casefold() in choices.computed


def _free_name(header: str, taken: set[str]) -> str:
    """Takes a name that is free in any letter case, as SQL and Stata need."""
    header = header.replace(f"/{OF_AN_OPTION}/", "/").replace(f" {OF_AN_OPTION}", "")
    stem = f"{header}_in_file" if header.casefold() in taken else header
    name = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name.casefold() not in taken)
    taken.add(name.casefold())
    return name


class _Claims:
    """Each of a table's columns claims at most one of ours."""

    def __init__(self, grid: Grid, sample: Sample, choices: Choices) -> None:
        self._grid, self._sample, self._choices, self._meanings = grid, sample, choices, choices.meanings
        self._is_own = is_own_export(grid.headers)
        self._headers = list(grid.headers)
        for position, left in enumerate(map(self._meanings.likeliest, grid.headers[:-1]), 1):
            if left in POTENCIES and re.fullmatch(r"units?(\.\d)?", grid.headers[position], re.I):
                self._headers[position] = f"{left} unit"  # a bare "Unit" is that of the figures to its left
        self._mend_linked_names()

    def _mend_linked_names(self) -> None:
        """A scraper may have saved the link under the name's header, and the name under the link's."""
        names = [n for n, header in enumerate(self._headers) if "name" in self._meanings.usual(header)]
        if self._is_own or len(names) != 1 or "name" in self._choices.columns:
            return
        name, share = names[0], self._sample.share
        if share(name, re.compile("https?://").match) < NEARLY_ALL:
            return
        said = f"{self._headers[name]} holds addresses, not names"
        if links := [
            n for n in self._columns_for("url") if share(n, lambda text: _is_text(text) and " " in text) >= MOST
        ]:
            self._grid.log.note(f"{said}, so the names were taken from {self._headers[links[0]]}.")
            self._headers[name], self._headers[links[0]] = self._headers[links[0]], self._headers[name]
        else:
            self._grid.log.note(f"{said}. If another column has the names, pass --column name=HEADER.")

    def settled(self) -> tuple[list[_Claim], list[_Claim]]:
        """The claims that win a column, and those that fill the gaps in one."""
        rivals: dict[str, list[_Claim]] = defaultdict(list)
        for claim in sorted(self._all()):
            if not self._choices.leaves_empty(claim.column):
                rivals[claim.column].append(claim)
        if "price" not in rivals and not self._choices.leaves_empty("price"):
            taken = {claim.position for claims in rivals.values() for claim in claims}
            if unread := sorted(self._mostly_unread_prices(taken)):
                rivals["price"] = unread
        best = {column: winner for column, claims in rivals.items() if (winner := self._winner(claims))}
        for column, stand_in in ("price", "former_price"), ("name", "strain_name"):
            if column not in best and stand_in in best and not self._choices.leaves_empty(column):
                best[column] = best.pop(stand_in)._replace(column=column)
        if "size" not in best:
            best.pop("size_unit", None)
        others = [claim for column in POTENCIES if column in best for claim in rivals[column]]
        return list(best.values()), [claim for claim in others if claim.unit not in ("", best[claim.column].unit)]

    def _mostly_unread_prices(self, taken: set[int]) -> Iterator[_Claim]:
        """Where no column fits better, cells that cannot be read must not cost the others their prices."""
        is_price = _look_of("price", self._choices)
        for position, header in enumerate(self._headers):
            if self._is_own or position in taken or position in self._grid.meant:
                continue
            if self._meanings.likeliest(header) != "price":
                continue
            if any(
                _MONEY.search(text) or (is_price(text) and text not in ("0", "1"))
                for text in self._sample.filled(position)
            ):
                meaning = self._meanings.of(header)[0]
                yield _Claim(_Ground.POSSIBLE, meaning.rank, position, "price", meaning.unit)

    def _all(self) -> Iterator[_Claim]:
        chosen = self._choices.positions(self._grid.headers)
        for column, position in chosen.items():
            if column in TYPES:
                yield _Claim(_Ground.CHOSEN, 0, position, column, unit_of(self._headers[position], column))
        of_labels = set(paired_headers(self._headers).values())
        for position, header in enumerate(self._headers):
            if position in chosen.values() or header in of_labels:
                continue
            if position in self._grid.meant:
                if column := self._grid.meant[position]:
                    yield _Claim(_Ground.SHAPE, 0, position, column, unit_of(header, column))
            elif self._is_own:
                yield from self._by_own_name(position)
            elif claim := self._by_header(position) or self._by_values(position):
                yield claim

    def _by_own_name(self, position: int) -> Iterator[_Claim]:
        header = self._headers[position]
        if header == "attributes":
            yield _Claim(_Ground.USUAL, 0, position, header, "")
        for meaning in self._meanings.of(header):
            if header_key(header) in (header_key(meaning.column), "sourcecategory") and meaning.column not in HELPERS:
                yield _Claim(_Ground.USUAL, meaning.rank, position, meaning.column, "")

    def _by_header(self, position: int) -> _Claim | None:
        header = self._headers[position]
        for each in self._meanings.of(header):
            if each.column in ("size", "quantity"):
                meaning = self._as_size(position, each)
            else:
                meaning = each if self._fits(position, each) else None
            if meaning:
                ground = _Ground.USUAL if meaning.is_usual else _Ground.POSSIBLE
                if OF_AN_OPTION in header[1:-1] or header.endswith(f" {OF_AN_OPTION}"):
                    ground = _Ground.OPTION
                return _Claim(ground, meaning.rank, position, meaning.column, meaning.unit)
        return None

    def _fits(self, position: int, meaning: Meaning) -> bool:
        column, share = meaning.column, self._sample.share
        if column in _ONLY_IN_OUR_EXPORTS:
            return False
        if column in ("category", "strain_name") and share(position, is_strain_type) >= NEARLY_ALL:
            return False
        if column == "name" and share(position, is_category) >= NEARLY_ALL:
            others = (header for header in self._headers if header != self._headers[position])
            return not any(self._meanings.likeliest(header) in ("name", "strain_name") for header in others)
        if column in PRICES and not meaning.is_usual and share(position, lambda text: text in ("0", "1")) == 1:
            return False  # a yes or no, such as whether there is a sale
        if meaning.key == "potency":
            return share(position, lambda text: "thc" in text.lower()) >= MOST
        if meaning.is_usual and (column not in _TO_BE_CHECKED or not self._sample.filled(position)):
            return True
        return share(position, _look_of(column, self._choices)) >= (NEARLY_ALL if column == "in_stock" else MOST)

    def _by_values(self, position: int) -> _Claim | None:
        """Categories and strain types are known by sight, under any header."""
        header = self._headers[position]
        if self._meanings.is_computed(header) or {"tags", "tag", "id", "url", "slug"} & {*words_of(header)}:
            return None
        for column, look in ("strain_type", is_strain_type), ("category", is_category):
            if (share := self._sample.share(position, look)) >= MOST:
                return _Claim(_Ground.VALUES, -round(share * 10), position, column, "")
        return None

    def _winner(self, claims: list[_Claim]) -> _Claim | None:
        """None where two columns have an equal claim and different values."""
        filled = [claim for claim in claims if claim.ground == _Ground.CHOSEN or self._sample.filled(claim.position)]
        best, *others = filled if filled and not self._is_own else claims
        if best.column == "name" and best.ground == _Ground.USUAL:
            best = next((claim for claim in others if self._names_the_product(claim, best)), best)
        for other in others:
            if other == best or (other.ground, other.rank, other.unit) != (best.ground, best.rank, best.unit):
                continue
            first, second = self._grid.headers[best.position], self._grid.headers[other.position]
            if best.ground == _Ground.USUAL and header_key(first) == header_key(second):
                raise InputError(
                    f"{self._grid.name} has two columns for {best.column}: {first}, {second}. "
                    f"Choose one by its position, as with --column {best.column}={best.position + 1}."
                )
            if best.ground > _Ground.USUAL and self._disagree(best, other):
                return None
        return best

    def _names_the_product(self, claim: _Claim, rival: _Claim) -> bool:
        """Beside a Product that changes from row to row, a Name that seldom does is the store's or the brand's."""
        own, rivals = (set(self._sample.filled(each.position)) for each in (claim, rival))
        is_of_products = bool({"product", "item"} & {*words_of(self._headers[claim.position])})
        has_words = self._sample.share(claim.position, re.compile(r"[^\W\d_]{3}").search) > MOST
        return is_of_products and has_words and len(own) >= 2 * len(rivals)

    def _disagree(self, one: _Claim, other: _Claim) -> bool:
        parse = self._choices.parsers.get(one.column)
        pairs = zip(self._sample.cells(one.position), self._sample.cells(other.position), strict=False)
        return parse is not None and any(a and b and parse(a)[:2] != parse(b)[:2] for a, b in pairs)

    def _as_size(self, position: int, meaning: Meaning) -> Meaning | None:
        """A column of weights or quantities may be the size of the package, or stock, or a weight for shipping."""
        header, is_quantity = self._headers[position], meaning.key in _QUANTITIES
        if meaning.column == "quantity" and self._columns_for("quantity_unit"):
            return meaning
        is_bare = self._sample.share(position, re.compile(r"[\d.,/ ]+").fullmatch) > 0.5
        has_units = not is_bare and self._sample.share(position, _LOOKS["size"]) >= 0.5
        unit = self._choices.unit("quantity" if is_quantity else "size") or unit_of(header, "size")
        size = meaning._replace(column="size", unit=unit)
        is_measured = bool(unit) or any(
            text.lower() in MEASURES for n in self._columns_for("size_unit") for text in self._sample.filled(n)
        )
        if is_quantity:
            if has_units or (is_bare and is_measured):
                return size._replace(is_usual=False, rank=LAST_RANK)
            has_size = any("size" in self._meanings.usual(each) for each in self._headers)
            if is_bare and meaning.key != "amount" and not has_size:
                self._note_no_size(header, "has no unit, and may be stock", f"--column size={header!r} --unit size=g")
            return None
        if meaning.key in ("weight", "wt") and not self._choices.unit("size") and self._sample.filled(position):
            if self._is_for_shipping(position, unit):
                self._note_no_size(header, "seems to be a weight for shipping", f"--column size={header!r}")
                return None
            if is_bare and not is_measured and not self._is_in_grams(position):
                self._note_no_size(header, "has no unit", "--unit size=g or --unit size=oz")
                return None
            return size
        if meaning.key == "unit":  # a size such as 3.5g, unless it is the unit of another column
            return size if has_units and self._columns_for("size") == [position] else None
        return size if meaning.is_usual or has_units or (is_bare and unit) else None

    def _note_no_size(self, header: str, doubt: str, option: str) -> None:
        self._grid.log.note(f"{header} {doubt}, so no size was taken from it. If it is the size, pass {option}.")

    def _columns_for(self, column: str) -> list[int]:
        return [n for n, h in enumerate(self._headers) if any(m.column == column for m in self._meanings.of(h))]

    def _is_for_shipping(self, position: int, unit: str) -> bool:
        header, unit_columns = self._headers[position], self._columns_for("size_unit")
        if unit in ("lb", "kg") or any(self._sample.share(n, _HEAVY.search) > 0.5 for n in (position, *unit_columns)):
            return True
        agreements = self._agreements(position) if unit in ("", "g") and not unit_columns else []
        if len(agreements) > 1 or any(agreements):
            return sum(agreements) * 3 < len(agreements)
        is_parcel = any(_OF_A_PARCEL.fullmatch(header_key(each.rpartition("/")[2])) for each in self._headers)
        is_from_shopify = "grams" in words_of(header) and "variant" in header.lower()
        is_from_woocommerce = len(_OF_WOOCOMMERCE.intersection(map(header_key, self._headers))) > 2
        is_of_the_trade = unit != "oz" and self._is_in_grams(position)
        return (is_parcel or is_from_shopify or is_from_woocommerce) and not is_of_the_trade

    def _is_in_grams(self, position: int) -> bool:
        """The column has weights of the trade, or those that the products' names state."""
        figures = {text.removesuffix("g").strip() for text in self._sample.filled(position)}
        return any(self._agreements(position)) or bool(figures & {"3.5", "3,5", "3.50"}) or figures <= _ONLY_IN_GRAMS

    def _agreements(self, position: int) -> list[bool]:
        """For each row whose name states grams, whether this column's bare figure is that weight or a pack of it."""
        names = next((n for n, h in enumerate(self._headers) if self._meanings.likeliest(h) == "name"), position)
        agreements = []
        for name, cell in zip(self._sample.cells(names), self._sample.cells(position), strict=False):
            if name and cell and re.fullmatch(r"\d*\.?\d+", cell) and (stated := _GRAMS.findall(name)):
                is_pack = re.search(r"pack|pk\b|\dx|x ?\d", name, re.I)
                agreements.append(any(abs(float(g) - float(cell)) < 0.1 for g in stated) or bool(is_pack))
        return agreements


class _Signs(NamedTuple):
    """Patterns that suggest a column."""

    in_header: str
    in_cell: str = "(?!)"
    never_in_header: str = "(?!)"


MAIN_COLUMNS = {
    "name": _Signs("name|nom|title|produ[ckit]|item|label|strain|heading"),
    "brand": _Signs("brand|vendor|maker|produc[eo]r|grow|cultivat|compan|supplier|manufact|farm"),
    "category": _Signs("categ|^cat|type|kind|class|group|section|depart|form"),
    "price": _Signs(
        "price|cost|msrp|amount|usd|retail|prix|precio|preis",
        r"^(?:[$€£] ?\d[\d.,]*|\d[\d.,]* ?[$€£])$",
        r"(?:per|/)[ _]?(?:g|oz|ounce|mg|ml)",
    ),
    "size": _Signs("size|weight|wt|net|volume", r"(?i)^[\d./]+ ?(?:g|oz|ml)$", "variant|ship|unit"),
    "thc": _Signs("thc|potency|strength", r"^[\d.,]+ ?%$", "discount|off|tax|margin|terp|cb[gn]|nic"),
    "cbd": _Signs("cbd"),
    "description": _Signs("desc|body|about|text|detail|summary", r"(?s)^(?:\S+\s+){12}"),
    "dispensary_name": _Signs("store|shop|dispens|retailer|location|site|seller|branch|outlet"),
    "fetched_at": _Signs("date|time|scraped|crawled|_at$", never_in_header="sale|creat|expir|harvest|packag"),
}

# These are suggested only for a table of the sector that has them.
EXTRACTED_COLUMNS = {
    "nicotine_mg_ml": _Signs(r"nic(?!k)|strength|\bmg\b", never_in_header="pouch|portion|piece|type"),
    "nicotine_mg_piece": _Signs(r"nic(?!k)|strength|\bmg\b", never_in_header="ml|%|type"),
    "puffs": _Signs("puff|hits|draws"),
    "pack_count": _Signs("pack(?!ag)|box|pieces|pcs", never_in_header="price|date|cost"),
}


def likely_headers(grid: Grid, fields: list[FileColumn], sample: Sample, choices: Choices) -> dict[str, list[str]]:
    """For each main column that was not found, the headers or positions that might be it."""
    unused = [n for n, field in enumerate(fields) if not (field.column or field.chosen_for or n in grid.meant)]
    unused = list(filter(sample.filled, unused))
    every = MAIN_COLUMNS | EXTRACTED_COLUMNS

    def score(position: int, column: str) -> int:
        header, signs = grid.headers[position], every[column]
        if column in EXTRACTED_COLUMNS and sample.share(position, _FIGURE.match) < MOST:
            return 0
        means_another = any(meaning.column != column for meaning in choices.meanings.of(header))
        if means_another or re.search(signs.never_in_header, header, re.I):
            return 0
        is_named = re.search(signs.in_header, header.rpartition("/*/")[2], re.I) and not re.search(
            r"(?i)\bid$|_id$|url|metafields", header
        )
        by_header = bool(is_named) and (column == "size" or sample.share(position, _look_of(column, choices)) > 0.5)
        by_cells = sample.share(position, re.compile(signs.in_cell).match) > 0.5
        return sum([by_header, by_cells])

    likely = {}
    for column in every.keys() - {field.column or field.chosen_for for field in fields}:
        scores = {grid.headers[n] or str(n + 1): points for n in unused if (points := score(n, column))}
        likely[column] = sorted(scores, key=lambda header: -scores[header])[:MOST_SUGGESTIONS]
    for field in fields:
        if _is_own_coding(field.header, choices) and not (field.column or field.chosen_for):
            likely[field.header.casefold()] = [field.header]
    return likely
