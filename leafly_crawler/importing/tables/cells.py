"""What a cell says: its text without what programs put around it, and that text as a value of one of our columns."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from string import ascii_lowercase

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import CURRENCIES, POTENCIES, PRICES, TYPES, WEIGHT, currency_of
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, TIME, WORDS, YES_NO
from leafly_crawler.tabular.cells import MISSING, NUMERAL, Readings, cell_text, moment, number, plainly

STORED = "\ue000"  # ends a stored number such as 23.125, which as text could also be 23,125

Parser = Callable[[str], Readings]

_LONGEST_WRAPPED = 100_000
_LONGEST_PARSED = 200
# Not in a user's own columns, where NA may be a value. Stata's missing values are a point, alone or before a letter.
_ALSO_MISSING = ("NA", "N/A", "n/a", "N/a", "-", "--", "—", "–", "[]", "{}", ".", *(f".{a}" for a in ascii_lowercase))


def as_cells(values: pa.Array) -> pa.Array:
    """A column of any type as text."""
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    if pa.types.is_floating(values.type):
        texts = pc.if_else(pc.is_nan(values), None, values).cast(TEXT)
        return pc.replace_substring_regex(texts, r"(\.\d{3})$", rf"\1{STORED}")
    if pa.types.is_nested(values.type) or "binary" in str(values.type):
        return pa.array(map(cell_text, values.to_pylist()), TEXT)
    return values.cast(TEXT)


def tidied(cells: pa.Array, *, is_ours: bool, is_number: bool, is_text_file: bool) -> pa.Array:
    """Trimmed, and null where a mark says that the value is missing."""
    cells = pc.utf8_trim_whitespace(cells)
    if pc.starts_with(cells, '="').true_count:  # how exports keep a spreadsheet from changing a cell
        cells = pc.utf8_trim_whitespace(pc.replace_substring_regex(cells, r'(?s)^="(.*)"$', r"\1"))
    if not is_text_file and pc.ends_with(cells, STORED).true_count:  # a fourth decimal leaves it one reading
        cells = pc.replace_substring_regex(cells, rf"(\d){STORED}$", r"\10" if is_number else r"\1")
    marks = ["", *MISSING, *_ALSO_MISSING] if is_ours else ["", *MISSING]
    if (pc.min(pc.binary_length(cells)).as_py() or 0) <= max(map(len, marks)):
        is_missing = pc.is_in(cells, pa.array(marks, TEXT))
        cells = pc.if_else(is_missing, None, cells) if is_missing.true_count else cells
    if is_text_file and pc.starts_with(cells, "'").true_count:  # keeps a spreadsheet from running a cell of our exports
        cells = pc.replace_substring_regex(cells, r"^'('*\s*[=+@-])", r"\1")
    return cells


def unwrapped(cells: pa.Array) -> pa.Array:
    """A list or an object, as JSON or as pandas saves it, is its text or its name."""
    if not (pc.starts_with(cells, "[").true_count or pc.starts_with(cells, "{").true_count):
        return cells
    is_wrapped = pc.match_substring_regex(cells, r"""^(?:\[[\[{'"\d]|\{['"])""").fill_null(False)
    if not is_wrapped.true_count:
        return cells
    texts = [_text_of(literal(text)) or None for text in cells.filter(is_wrapped).to_pylist()]
    return pc.replace_with_mask(cells, is_wrapped, pa.array(texts, TEXT))


def literal(text: str) -> object:
    """The list or object that the text spells, in JSON or as Python prints it; otherwise the text."""
    if text.startswith(("[", "{")) and len(text) <= _LONGEST_WRAPPED:
        for parse in json.loads, ast.literal_eval:
            with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError), warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about escapes in what is not our source code
                return parse(text)
    return text


def _text_of(value: object) -> str:
    if isinstance(value, dict):
        return next((_text_of(value[key]) for key in ("name", "title") if key in value), cell_text(value))
    if not isinstance(value, list):
        return cell_text(value).strip()
    if len(value) > 1 and any(isinstance(item, int | float) for item in value):  # side by side they would read as one
        return cell_text(value)
    return " ".join(dict.fromkeys(filter(None, map(_text_of, value))))


# In these patterns ¤ stands for any currency's sign or code.
_CURRENCY = re.compile(
    rf"(?:us|ca|au|nz|[ac])? ?\$|[€£]|(?<![a-z])(?:{'|'.join(sorted(CURRENCIES))}|euros?)(?![a-z])", re.I
)
_DIGITS = r"(\d+(?:[.,]\d+)*|\.\d+)"
_PRICE_IN_TEXT = re.compile(rf"¤ ?{_DIGITS}|{_DIGITS}(?: ?¤(?!\d))?")
_ONE_PRICE = re.compile(rf"(?:¤ ?){{0,2}}([-+−]?{NUMERAL})(?: ?¤){{0,2}}(?:[.,]-)?")
_PRICED_SIZE = re.compile(rf"(?<=[\d¤])(?: ?[/(] ?| (?:for |per |- )?)({WEIGHT})\)?$|^({WEIGHT}) ?[-:/|]? ?(?=¤)")
_RATES = ("gram", "ounce")  # "$10/gram" prices a gram of a package that may hold more
_EACH = re.compile(r" ?(?:/ ?|per )?\b(?:each|ea|unit|item|pc|piece)\b\.?$")
_REGULAR = r"(?:was|reg\.?|regular|original|list)(?: price)?(?: was)?:? ?"
_SALE = r"(?:now|sale|special|current|our)(?: price)?(?: is)?:? ?"
_PRICE_LABEL = re.compile(rf"^(?:{_REGULAR}|{_SALE}|price:? ?)")
_LOWEST_PRICE = re.compile(r"(?:.*\b(?:from|starting at|starts at|as low as):? ?(\S.*))|(.*\d ?¤?) ?(?:\+|and up)")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


@lru_cache(2**14)
def money(text: str, column: str = "price") -> Readings:
    """It is read only if every word in it is understood."""
    plain = number(text)
    if plain.has_value or len(text) > _LONGEST_PARSED:
        return plain
    currencies = {currency_of(sign) for sign in _CURRENCY.findall(text)} - {None}
    text = _CURRENCY.sub(lambda sign: " ¤" if sign[0][0] == " " else "¤", " ".join(text.lower().split()))
    text = re.sub(r"(?<=\d)\.?([⁰¹²³⁴-⁹]{2})", lambda cents: "." + cents[1].translate(_RAISED), text)
    size = _PRICED_SIZE.search(text)
    if len(currencies) > 1 or (size and size[1] in _RATES):
        return Readings()
    read = _prices(_EACH.sub("", _PRICED_SIZE.sub("", text)).strip(), column)
    if read.is_empty:
        return read
    return read.saying(currency=next(iter(currencies), None), size=size and (size[1] or size[2]))


def _prices(text: str, column: str) -> Readings:
    if one := _ONE_PRICE.fullmatch(_PRICE_LABEL.sub("", text)):
        return number(one[1])
    if cents := re.fullmatch(r"(\d\d?) ?¢", text):
        return plainly(int(cents[1]) / 100)
    lowest = _LOWEST_PRICE.fullmatch(text)
    if lowest and (one := _ONE_PRICE.fullmatch((lowest[1] or lowest[2]).strip())):
        return Readings().saying(price_low=number(one[1]).only) if column == "price" else Readings()
    amounts = [number(found[1] or found[2]).only for found in _PRICE_IN_TEXT.finditer(text)]
    shape = _PRICE_IN_TEXT.sub("#", text).replace("¤", "").strip()
    if None in amounts or not amounts:
        return Readings()
    low, high = min(amounts), max(amounts)
    if re.fullmatch(r"# ?(?:[-–—]|to) ?#", shape) and amounts[0] < amounts[1]:
        return Readings().saying(price_low=low, price_high=high) if column == "price" else Readings()
    if len(set(amounts)) > 2 or not re.fullmatch(rf"(?:(?:{_REGULAR}|{_SALE})?#[ .,/()]*)+", shape):
        return Readings()
    # A price that is struck out comes first, unless words say which is which.
    has_words = re.search("[a-z]", shape)
    if not has_words and (amounts[0] < high or text.count("¤") < len(amounts)):
        return Readings()
    if column == "sale_price":
        return plainly(low)
    return plainly(high).saying(sale_price=low if low < high and column == "price" else None)


_POTENCY_UNIT = r" ?(%|percent|mg/g|mg)?"
_SUBSTANCE = re.compile(r"(?:total )?\b(thc-?a|thc|cbd-?a|cbd|cbg|cbn|thcv|tac|terpenes)(?![a-z])(?: content)? ?[:=]?")
_ONE_POTENCY = re.compile(rf"(?:[~≈]|approx\.?|about)? ?([-+−]?{NUMERAL}){_POTENCY_UNIT}(?: total)?")
_POTENCY_RANGE = re.compile(rf"({NUMERAL}){_POTENCY_UNIT} ?(?:[-–—]|to) ?({NUMERAL}){_POTENCY_UNIT}")
_POTENCY_BOUND = re.compile(rf"(?:<=?|≤|under|up to|less than) ?({NUMERAL}){_POTENCY_UNIT}")


@lru_cache(2**14)
def potency(text: str, column: str) -> Readings:
    """A range or a bound is no value: its ends go to the columns for them."""
    plain = number(text)
    if plain.has_value or len(text) > _LONGEST_PARSED:
        return plain
    text = _part_about(re.sub(r"(?<=\dmg)(?=[a-z])", " ", " ".join(text.lower().split())), column)
    if one := _ONE_POTENCY.fullmatch(text):
        read, unit = number(one[1]), one[2]
    elif (ends := _POTENCY_RANGE.fullmatch(text)) and ends[2] in (None, ends[4]):
        low, high, unit = number(ends[1]).only, number(ends[3]).only, ends[4]
        if low is None or high is None or low > high:
            return Readings()
        read = number(ends[1]) if low == high else Readings().saying(**{f"{column}_low": low, f"{column}_high": high})
    elif bound := _POTENCY_BOUND.fullmatch(text):
        read, unit = Readings().saying(**{f"{column}_high": number(bound[1]).only}), bound[2]
    else:
        return Readings()
    unit = "percent" if unit == "%" else unit
    return read if read.is_empty else read.saying(**{f"{column}_unit": unit})


def _part_about(text: str, column: str) -> str:
    """The figure that is labelled as this column's, as in "THC: 23% | CBD: 1%"."""
    parts = _SUBSTANCE.split(text)
    if len(parts) == 1:
        return text
    labels = [label.replace("-", "") for label in parts[1::2]]
    figures = [part.strip(" ,;|/()") for part in parts[::2]]
    if labels.count(column) != 1 or (figures[0] and figures[-1]):
        return ""
    return (figures[:-1] if figures[0] else figures[1:])[labels.index(column)]


def _whole_number(text: str) -> Readings:
    wholes = [int(each) for each in number(text).possible if each.is_integer() and abs(each) < 2**53]
    return plainly(max(wholes, key=abs, default=None))  # a count written 1,000 is a thousand


def _words(text: str) -> Readings:
    parts = (part.strip(" []'\"") for part in re.split(r"[;|,]", text))
    return plainly(list(filter(None, parts)))


def _one_of(patterns: dict[object, str]) -> Parser:
    """The patterns are of a cell in lower case, with no spaces, hyphens or underscores."""

    def parse(text: str) -> Readings:
        plain = re.sub(r"[\s_-]|^https?://schema.org/", "", text.lower())
        return plainly(next((value for value, pattern in patterns.items() if re.fullmatch(pattern, plain)), None))

    return parse


_YES, _NO = r"true|t|yes|y|1|1\.0", r"false|f|no|n|0|0\.0"

PARSERS_BY_TYPE: dict[pa.DataType, Parser] = {
    NUMBER: number,
    COUNT: _whole_number,
    YES_NO: _one_of({True: _YES, False: _NO}),
    WORDS: _words,
    TIME: moment,
}


def parsers_for(sectors: Iterable[str]) -> dict[str, Parser]:
    """For every column that holds more than free text."""
    return {
        **{column: PARSERS_BY_TYPE[kind] for column, kind in TYPES.items() if kind in PARSERS_BY_TYPE},
        **{column: partial(money, column=column) for column in (*PRICES, "price_low", "price_high")},
        **{each + end: partial(potency, column=each) for each in POTENCIES for end in ("", "_low", "_high")},
        "currency": lambda text: plainly(currency_of(text)),
        "price_unit": _one_of({100: "cents?|pence|2", 1000: "3", 1: "dollars?|0"}),
        "sector": _one_of({name: name.replace("_", "") for name in sectors}),
        "is_medical": _one_of(
            {
                True: f"{_YES}|(medical|med|medicinal)(only|use)?",
                False: f"{_NO}|(recreational|rec|adultuse|adult|retail)(only|use)?",
            }
        ),
        "in_stock": _one_of(
            {True: f"{_YES}|instock|available|lowstock", False: f"{_NO}|outofstock|soldout|unavailable"}
        ),
        "tax_basis": _one_of({"included": r"(tax)?incl(\.|uded|usive)?", "excluded": r"(tax)?excl(\.|uded|usive)?"}),
        "menu_status": _one_of(
            {
                **{status: status.replace("_", "") for status in ("no_menu", "gone", "pending", "imported")},
                "complete": "completed?|whole|full|ok|success",
                "incomplete": "incomplete|partial|truncated|cut|capped",
                "failed": "failed|error|blocked|timeout",
            }
        ),
    }
