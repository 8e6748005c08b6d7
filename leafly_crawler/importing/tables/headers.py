"""What a header's words alone may mean, and what the user says of the headers."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.cells import parsers_for
from leafly_crawler.importing.tables.columns import (
    CURRENCIES,
    HELPERS,
    MEASURES,
    OPTION_LISTS,
    POTENCIES,
    PRICES,
    TYPES,
    by_spelling,
    is_size,
)
from leafly_crawler.storage.manifest import ImportOptions
from leafly_crawler.tabular.headers import LONGEST_HEADER, HeaderNames, header_key, position_of, quoted_headers

# Headers that say what they hold, the best first. A column's own name comes before these.
_USUAL = {
    "name": "product_name item_name product_title title product item listing_name menu_item",
    "description": "product_description item_description descriptions desc details text",
    "brand": "brand_name product_brand producer manufacturer",
    "category": "product_category category_name product_type",
    "subcategory": "product_subcategory subtype",
    "variant": "variant_title variant_name",
    "price": "retail_price product_price",
    "former_price": "list_price regular_price original_price price_regular price_list price_original "
    "compare_at_price was_price old_price",
    "sale_price": "discounted_price discount_price special_price price_sale",
    "currency": "currency_code price_currency price_unit",
    "size": "net_weight package_size product_size weight",
    "size_unit": "weight_unit unit_of_measure uom",
    "thc": "thc_content thc_level thc_potency",
    "cbd": "cbd_content cbd_level cbd_potency",
    "is_medical": "medical",
    "strain_name": "strain",
    "review_count": "reviews",
    "image_url": "image",
    "url": "product_url link",
    "fetched_at": "scraped_at date_scraped scrape_date collected_at",
    "dispensary_id": "store_id retailer_id shop_id",
    "dispensary_name": "store_name dispensary store retailer_name retailer shop_name shop",
    "city": "store_city",
    "state": "store_state",
    "address": "store_address street_address",
    "zip": "zip_code postal_code postcode store_zip",
    "latitude": "lat",
    "longitude": "lon lng long",
    "license_number": "license_no store_license dispensary_license state_license license",
}
# Headers that mean different things in different files.
_POSSIBLE = {
    "description": "body_html body long_description short_description",
    "brand": "vendor maker grower cultivator",
    "variant": "option option1",
    "price": "our_price shelf_price menu_price",
    "sale_price": "sale discounted promo_price promo",
    "former_price": "regular was compare_at list",
    "price_unit": "currency_minor_unit minor_unit",
    "size": "net_wt wt volume quantity qty amount unit gram label",
    "size_unit": "unit",
    "thc": "potency delta9_thc",
    "thca": "thc_a",
    **{f"{each}_low": f"{each}_min min_{each}" for each in (*POTENCIES, "price")},
    **{f"{each}_high": f"{each}_max max_{each}" for each in (*POTENCIES, "price")},
    "is_medical": "menu_type menu med_rec rec_med pricing_type price_type market use type",
    "in_stock": "available availability is_available is_in_stock stock_status stock",
    "stock_quantity": "stock stock_qty inventory inventory_qty inventory_quantity quantity_available on_hand "
    "availability",
    "image_url": "image_src img photo",
    "fetched_at": "date day timestamp datetime scraped crawled_at crawl_date captured_at snapshot_date "
    "observed_at collection_date date_collected retrieved_at scrape_time scraped_date "
    "committed_at saved_at extracted_at downloaded_at accessed_at date_accessed access_date crawl_time run_date "
    "pull_date date_pulled visit_date menu_date snapshot_time snapshot_at as_of as_of_date scraped_on",
    "dispensary_name": "site seller",
}
_SPELLINGS = {name: f"{name} {_USUAL.get(name, '')}" for name in TYPES if name != "attributes"}
_SPELLINGS["category"] = f"source_category {_SPELLINGS['category']}"  # in our own tables, it has the source's word
_USUAL_NAMES, _POSSIBLE_NAMES = HeaderNames(_SPELLINGS), HeaderNames(_POSSIBLE)
USUAL_KEYS = {header_key(spelling) for listed in _SPELLINGS.values() for spelling in listed.split()}
_RANK_IF_POSSIBLE, _RANK_IF_GUESSED, LAST_RANK = 100, 200, 300

_EMPTY_WORDS = set(
    "product item listing variant variation offer attribute data node field value amount formatted display text label "
    "title name content level potency current selling unit in of 0 lab result".split()
)
_STORE_WORDS = {"store", "dispensary", "shop", "retailer", "location", "address"}
_PLACES = {"address", "city", "state", "zip", "latitude", "longitude", "phone", "license_number"}
_OF_PRICES = {*PRICES, "currency", "price_unit"}
_REMARK = re.compile(r"(?<![a-z])(?:(?:inc|ex)[a-z]*[. _]+(?:tax|vat)|per[ _](?:package|pack|container))", re.I)
_SIGNS = {"%": " percent ", "€": " eur ", "£": " gbp ", "¢": " cents ", "mg/g": " mgg "}
_MARKET = re.compile(r"(?<![a-z])(?:(med|medical)|rec|recreational|adult[ _-]?use)(?![a-z])", re.I)
SALE_WORDS = "sale|discounted|discount|special"
FURTHER_DESCRIPTION = re.compile(r"description_\d+")
FORMER_WORDS = "regular|original|list|was|old"
_PACKS = "pack|pk|box|roll|sleeve|carton|case|bundle|tin"
_PIECES = "can|cigar|stick|pod|piece|pc|bottle|count"

_POTENCY_UNITS = by_spelling({"percent": "percent, percentage, pct", "mg": "mg", "mg/g": "mgg", "fraction": "fraction"})
PRICE_UNITS = {code.lower(): code for code in CURRENCIES} | by_spelling(
    {"EUR": "euro, euros", "dollars": "dollars", "cents": "cents, cent, pence"}
)
_UNITS = {
    **{each + end: _POTENCY_UNITS for each in POTENCIES for end in ("", "_low", "_high")},
    **dict.fromkeys(PRICES, PRICE_UNITS),
    "size": MEASURES,
}
_UNIT_WORDS = {word for units in _UNITS.values() for word in units}
_NAMED_SIZES = by_spelling(
    {
        "0.5g": "half gram, half g",
        "1g": "gram, g, one gram",
        "2g": "two gram, two grams",
        "1/8 oz": "eighth, eighth ounce, eighth oz, 8th, 1/8, 1/8th, 1 8 oz, 1 8",
        "1/4 oz": "quarter, quarter ounce, quarter oz, 1/4, 1 4 oz, 1 4",
        "1/2 oz": "half, half ounce, half oz, 1/2, 1 2 oz, 1 2",
        "1 oz": "ounce, oz, one ounce, full ounce",
        "each": "each, ea",
    }
)


def words_of(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z])(?=[A-Z][a-z])", " ", header[:LONGEST_HEADER]).lower()
    return re.findall(r"[^\W_]+", re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], spaced))


def unit_of(header: str, column: str) -> str:
    units = _UNITS.get(column, {})
    return next((units[word] for word in words_of(header) if word in units), "")


def is_unit(cell: str) -> bool:
    """As in a row of units under the header."""
    words = words_of(cell)
    return all(word in _UNIT_WORDS for word in words) if words else "$" in cell


def size_in_header(header: str) -> str | None:
    """The size whose price the column holds: price_eighth, "Price (3.5g)", or just 1/8."""
    rest = re.sub(r"^(\d+) (\d) ?g$", r"\1.\2g", _without_price(header))
    return rest if rest not in _NAMED_SIZES and is_size(rest) else _NAMED_SIZES.get(rest)


def option_in_header(header: str) -> str | None:
    """The title of the size or the pack whose price the column holds: prices/pack5 is 5 pack."""
    rest = _without_price(header)
    if counted := re.fullmatch(rf"({_PACKS}) (?:of )?(\d+)", rest):
        return f"{counted[2]} pack" if counted[1] in ("pack", "pk") else f"{counted[1]} of {counted[2]}"
    if counted := re.fullmatch(rf"(\d+) ?((?:{_PACKS}|{_PIECES})(?:e?s)?)", rest):
        return size_in_header(header) or f"{counted[1]} {counted[2]}"
    return rest if rest in ("single", "box") else size_in_header(header)


def _without_price(header: str) -> str:
    bare = re.sub(rf"(?i)^(?:{OPTION_LISTS})/", "", header[:80])
    gaps = r"(?<=[a-z])(?=[A-Z])|(?<=[a-zA-Z]{2})(?=\d)|_|(?<!\d)[./]|[./](?=[a-zA-Z]{3})|[-()$€£:]"
    of_price = f"prices?|pricing|per|{SALE_WORDS}"
    if "pric" in header.lower():
        of_price += f"|{FORMER_WORDS}|retail|current|amount|value|for"
    words = re.sub(gaps, " ", bare).lower().split()
    return " ".join(word for word in words if not re.fullmatch(of_price, word) and word not in PRICE_UNITS)


def is_own_export(headers: list[str]) -> bool:
    """This project's own tables and exports import again unchanged."""
    return "listing_id" in headers and ("source_category" in headers or "description_origin" in headers)


class Meaning(NamedTuple):
    column: str
    unit: str
    is_usual: bool
    rank: int
    key: str  # the spelling that it was known by


class Meanings:
    def __init__(self, computed: Collection[str]) -> None:
        self._computed = set(map(header_key, computed)) - USUAL_KEYS
        self.of = lru_cache(2**12)(self._of)

    def is_computed(self, header: str) -> bool:
        """A column such as thc_pct may hold a user's own coding, which must not feed the rules that it is to check."""
        return header_key(header) in self._computed

    def likeliest(self, header: str) -> str | None:
        return next((meaning.column for meaning in self.of(header)), None)

    def usual(self, header: str) -> set[str]:
        """The columns for which it is a usual header."""
        return {meaning.column for meaning in self.of(header) if meaning.is_usual}

    def market_in(self, header: str) -> tuple[str, str] | None:
        """The market whose price the column holds, and the header without it: "Med Price", specialPriceRec."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header[:80])
        markets = _MARKET.findall(spaced)
        if len(markets) != 1:
            return None
        rest = " ".join(_MARKET.sub(" ", spaced).replace("_", " ").replace("()", "").split()).strip(" -/:")
        if self.likeliest(rest) not in PRICES and not size_in_header(rest):
            return None
        return "medical" if markets[0] else "recreational", rest

    def _of(self, header: str) -> tuple[Meaning, ...]:
        """The likeliest first. "Price (€)" is a usual header; "potencyThc/formatted" is a possible one."""
        if self.is_computed(header):
            return ()
        without_remarks, remarks = _REMARK.subn("", header[:LONGEST_HEADER])
        if remarks:
            return tuple(meaning._replace(is_usual=False) for meaning in self.of(without_remarks))
        words = words_of(re.sub(r"(?i)^(thca?|cbd|price|weight)(mg|pct|percent|usd|g)$", r"\1 \2", header))
        units = [word for word in words if word in _UNIT_WORDS]
        plain = [word for word in words if word not in units]
        usual = _spelt(words, _USUAL_NAMES, units, any_unit=True) + _spelt(plain, _USUAL_NAMES, units)
        found: dict[str, Meaning] = {}
        for meaning in usual or self._possible(words, plain, units):
            found.setdefault(meaning.column, meaning._replace(is_usual=bool(usual)))
        _, is_of_an_option, key = header.rpartition("/*/")
        if is_of_an_option and not found:
            return tuple(meaning._replace(is_usual=False) for meaning in self.of(key) if meaning.column != "name")
        return tuple(found.values())

    def _possible(self, words: list[str], plain: list[str], units: list[str]) -> list[Meaning]:
        singular = [re.sub(r"(?<=[a-z]{2}[^sua])s$", "", re.sub("ies$", "y", word)) for word in plain]
        empty_words = _EMPTY_WORDS | {"total"} if {*POTENCIES} & {*plain} else _EMPTY_WORDS
        core = [word for word in singular if word not in empty_words]
        found = _spelt(words, _POSSIBLE_NAMES, units, any_unit=True)
        for spelling in singular, [word for word in singular if word == "unit" or word in core], core:
            found += _spelt(spelling, _USUAL_NAMES, units) + _spelt(spelling, _POSSIBLE_NAMES, units)
        if words[1:] and singular[:1] in (["price"], ["pricing"]):  # an object of prices, as in prices/sale_price
            found += [meaning for meaning in self.of(" ".join(words[1:])) if meaning.column in _OF_PRICES]
        if not core and not units and {"name", "title"} & {*singular}:
            found = [meaning for meaning in found if meaning.column != "name"]
            found.append(Meaning("name", "", False, _RANK_IF_GUESSED, "name"))
        if not plain and units in (["g"], ["grams"], ["oz"], ["ml"]):
            found.append(Meaning("size", MEASURES[units[0]], False, _RANK_IF_GUESSED, "weight"))
        of_a_store = _spelt([word for word in core if word not in _STORE_WORDS], _USUAL_NAMES, [])
        return found + [meaning for meaning in of_a_store if meaning.column in _PLACES]


def _spelt(words: list[str], names: HeaderNames, units: list[str], *, any_unit: bool = False) -> list[Meaning]:
    """The columns that the words spell and that can have the header's units."""
    key, first_rank = "".join(words), 0 if names is _USUAL_NAMES else _RANK_IF_POSSIBLE
    return [
        Meaning(column, unit_of(" ".join(units), column), False, first_rank + rank, key)
        for column, rank in names.ranks(key).items()
        if any_unit or all(unit in _UNITS.get(column, ()) for unit in units)
    ]


class Rules(NamedTuple):
    """What the caller knows of the rules that will read the rows."""

    sector_of: Callable[[pa.Table], str]
    known_labels: Callable[[str, Iterable[str]], list[str]]  # those of some labels that a sector reads as facts
    stated_columns: Callable[[str], list[str]]  # a sector's extracted columns that --column takes


class Choices:
    """The options, checked, and all else that the tables of one import share."""

    def __init__(
        self, options: ImportOptions, sectors: Collection[str], computed: Collection[str], rules: Rules | None
    ) -> None:
        if options.decimal not in (None, ".", ","):
            raise InputError(f"--decimal is . or , and not {options.decimal}")
        self.options, self.rules, self._sectors = options, rules, sectors
        self.computed = computed  # the columns that processing makes, whose names a file's own may not take
        self.meanings, self.parsers = Meanings(computed), parsers_for(sectors)
        self.columns = {self._chosen_column(name, header): header.strip() for name, header in options.columns.items()}
        self.has_positions = any(header.isdecimal() for header in self.columns.values())
        self.is_known = lru_cache(2**12)(self._is_known)
        self.carried_names: dict[str, str] = {}  # the first spelling of each, by its lower case
        self._units = dict(_chosen_unit(name, unit) for name, unit in options.units.items())
        self._keys = set(map(header_key, self.columns.values())) - {""}
        self._found: set[str] = set()
        self._seen: dict[str, None] = {}

    def _chosen_column(self, name: str, header: str) -> str:
        if columns := list(_USUAL_NAMES.ranks(name)):
            return columns[0]
        if FURTHER_DESCRIPTION.fullmatch(name):
            return name
        extracted = [column for sector in self._sectors if self.rules for column in self.rules.stated_columns(sector)]
        if (position := position_of(name, extracted)) is not None:
            return extracted[position]
        ours = dict.fromkeys([*(column for column in _SPELLINGS if column not in HELPERS), *extracted])
        raise InputError(f"--column {name}={header}: {name} is not one of {', '.join(ours)}.")

    def _is_known(self, cell: str) -> bool:
        """Whether a cell could be the header of one of our columns."""
        if not cell or len(cell) > LONGEST_HEADER or cell.strip().isdecimal():
            return False
        if "pric" in cell.lower() and option_in_header(cell):
            return True
        return header_key(cell) in self._keys or any(m.rank < _RANK_IF_POSSIBLE for m in self.meanings.of(cell))

    def positions(self, headers: list[str]) -> dict[str, int]:
        """Where the chosen columns are in one table. A number that is no header is a position, from 1."""
        found = {}
        in_options = [header.rpartition("/")[2] if "/*/" in header else "" for header in headers]
        for column, header in self.columns.items():
            position = position_of(header, headers)
            if position is None:
                position = position_of(header, in_options)
            if position is not None:
                found[column] = position
            elif header.isdecimal() and 0 < int(header) <= len(headers):
                found[column] = int(header) - 1
        self._found |= found.keys()
        self._seen |= dict.fromkeys(headers)
        return found

    def leaves_empty(self, column: str) -> bool:
        return self.columns.get(column) == ""

    def unit(self, column: str) -> str:
        if column in PRICES and column not in self._units:
            column = "price"
        return self._units.get(column, "")

    def check_all_were_found(self) -> None:
        for column, header in self.columns.items():
            if header and self._seen and column not in self._found:
                seen = quoted_headers(list(self._seen))
                raise InputError(f"--column {column}={header}: no such header. Found: {seen}.")


def _chosen_unit(name: str, stated: str) -> tuple[str, str]:
    column = header_key(name)
    measured = {"quantity": "size", "weight": "size", "saleprice": "sale_price"}.get(column, column)
    unit = unit_of(stated, measured)
    if not unit:
        raise InputError(
            f"--unit {name}={stated}: the units are cents, dollars or a currency code for price; percent, fraction, "
            f"mg or mg/g for thc, thca and cbd; and {', '.join(dict.fromkeys(MEASURES.values()))} for size."
        )
    return ("quantity" if column == "quantity" else measured), unit
