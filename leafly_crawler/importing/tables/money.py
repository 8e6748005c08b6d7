"""A cell of a price column. It is read only if every word in it is understood."""

import re
from functools import lru_cache

from leafly_crawler.importing.tables.figures import FIGURE, LONGEST_CELL, Readings, number, plainly
from leafly_crawler.importing.tables.vocabulary import CURRENCIES, WEIGHT, currency_of

_CURRENCY = rf"(?:us|ca|au|nz|[ac])? ?\$|[€£]|(?<![a-z])(?:{'|'.join(sorted(CURRENCIES))}|euros?)(?![a-z])"
_SIGN = re.compile(_CURRENCY, re.I)
_PART = r"(\d+(?:[.,]\d+)*|\.\d+)"
_AMOUNT = re.compile(rf"¤ ?{_PART}|{_PART}(?: ?¤(?!\d))?")
_ONE = re.compile(rf"(?:¤ ?){{0,2}}([-+−]?{FIGURE})(?: ?¤){{0,2}}(?:[.,]-)?")
_SIZE = re.compile(rf"(?<=[\d¤])(?: ?[/(] ?| (?:for |per |- )?)({WEIGHT})\)?$|^({WEIGHT}) ?[-:/|]? ?(?=¤)")
_RATES = ("gram", "ounce")  # "$10/gram" prices a gram of a package that may hold more
_EACH = re.compile(r" ?(?:/ ?|per )?\b(?:each|ea|unit|item|pc|piece)\b\.?$")
_REGULAR = r"(?:was|reg\.?|regular|original|list)(?: price)?(?: was)?:? ?"
_SALE = r"(?:now|sale|special|current|our)(?: price)?(?: is)?:? ?"
_LABEL = re.compile(rf"^(?:{_REGULAR}|{_SALE}|price:? ?)")
_FROM = re.compile(r"(?:.*\b(?:from|starting at|starts at|as low as):? ?(\S.*))|(.*\d ?¤?) ?(?:\+|and up)")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


@lru_cache(2**14)
def money(text: str, column: str = "price") -> Readings:
    if (plain := number(text)).has_value or len(text) > LONGEST_CELL:
        return plain
    currencies = {currency_of(sign) for sign in _SIGN.findall(text)} - {None}
    text = _SIGN.sub(lambda sign: " ¤" if sign[0][0] == " " else "¤", " ".join(text.lower().split()))
    text = re.sub(r"(?<=\d)\.?([⁰¹²³⁴-⁹]{2})", lambda cents: "." + cents[1].translate(_RAISED), text)
    size = _SIZE.search(text)
    if len(currencies) > 1 or (size and size[1] in _RATES):
        return Readings()
    read = _amounts(_EACH.sub("", _SIZE.sub("", text)).strip(), column)
    if read.is_empty:
        return read
    return read.saying(currency=next(iter(currencies), None), size=size and (size[1] or size[2]))


def _amounts(text: str, column: str) -> Readings:
    if one := _ONE.fullmatch(_LABEL.sub("", text)):
        return number(one[1])
    if cents := re.fullmatch(r"(\d\d?) ?¢", text):
        return plainly(int(cents[1]) / 100)
    if (lowest := _FROM.fullmatch(text)) and (one := _ONE.fullmatch((lowest[1] or lowest[2]).strip())):
        return Readings().saying(price_low=number(one[1]).only) if column == "price" else Readings()
    amounts = [number(found[1] or found[2]).only for found in _AMOUNT.finditer(text)]
    shape = _AMOUNT.sub("#", text).replace("¤", "").strip()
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
