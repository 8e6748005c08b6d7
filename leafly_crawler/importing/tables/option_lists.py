"""A product's price options as one list of objects, however its record spells them."""

import re
from itertools import pairwise
from typing import Any, NamedTuple

from leafly_crawler.importing.tables.columns import OPTION_LISTS, PRICES
from leafly_crawler.importing.tables.headers import Meanings, option_in_header
from leafly_crawler.tabular.cells import number

Record = dict[str, Any]

OPTION_LIST = re.compile(rf".*(?:{OPTION_LISTS})", re.I)
# What options may differ in, other than their size.
DIMENSION = re.compile(r"strength|nicotine|pack(?!ag)|count(?!r|y)|volume|flavou?r|dos[ea]|quantit", re.I)
ITEMS_LOOKED_AT = 20

_NO_OPTIONS = re.compile(
    r"histor|related|similar|recommend|sell|deal|discount|promo|special|coupon|tax|ship|fee|addon|review|"
    r"(?:products|items|menus?|listings|results)$",
    re.I,
)
_NOT_OF_AN_OPTION = {"name", "description", "strain_name", "fetched_at", "dispensary_name", "dispensary_id"}
_PRICED = re.compile(r"(.{1,60}?)\s*(?:[:=]|\s[-–—@]\s|\s(?:for\s)?(?=[$€£]))\s*([$€£]?\s?\d[\d.,]*\s?[$€£]?)")
_AMOUNT = re.compile(r"(?:\w+ of )?(?P<figure>\d*\.?\d+) ?(?:(?P<grams>g|grams?)|(?!mg|ml|oz|ounce|lb)[a-z]*)")
_PRICE_FIRST = re.compile(r"([$€£]\s?\d[\d.,]*)\s*(?:/|\s[-–—]\s|\sfor\s|\s?\(|\s)\s*(.{1,60}?)\)?")


class Options(NamedTuple):
    keys: list[str]  # those of the record that held them
    items: list[Record]

    def within(self, record: Record) -> Record:
        first = self.keys[0]
        rest = {key: value for key, value in record.items() if key not in self.keys}
        return rest | {first if OPTION_LIST.fullmatch(first) else f"{first}/options": self.items}


def has_price(items: list[Record]) -> bool:
    return any(re.search("price|amount", str(key), re.I) for item in items[:ITEMS_LOOKED_AT] for key in item)


def is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def options_of(product: Record, meanings: Meanings) -> Options | None:
    """None also where they are plain to see: objects under a key such as `variants`, or sizes beside their prices."""
    nested = {key: value for key, value in product.items() if value and isinstance(value, list | dict)}
    if any(
        OPTION_LIST.fullmatch(key) and is_list_of_objects(value) and has_price(product[key])
        for key, value in nested.items()
    ):
        return None
    for key, value in nested.items():
        if items := _listed(key, value, meanings) if isinstance(value, list) else _keyed(key, value, meanings):
            return Options([key], items)
    return _parallel({key: value for key, value in nested.items() if isinstance(value, list)}, meanings)


def may_hold_prices(key: str, meanings: Meanings) -> bool:
    return meanings.likeliest(key) == "price" or bool(OPTION_LIST.fullmatch(key))


def _listed(key: str, items: list[Any], meanings: Meanings) -> list[Record]:
    """Objects that have a price and are no products themselves, or items such as "7g: $45" and ["7g", 45]."""
    if is_list_of_objects(items):
        others = [value for name, value in items[0].items() if meanings.likeliest(str(name)) in _NOT_OF_AN_OPTION]
        is_priced = any(meanings.likeliest(str(name)) in PRICES for name in items[0])
        are_options = is_priced and all(option_in_header(str(value)) for value in others)
        return items if are_options and not _NO_OPTIONS.search(key) else []
    if not may_hold_prices(key, meanings) or len(items) < 2:
        return []
    options = list(filter(None, map(_titled_price, items)))
    return options if len(options) == len(items) and not _are_rates(options) else []


def _are_rates(options: list[Record]) -> bool:
    """Where more costs no more, as in "1 can: $5; 5 cans: $4", the prices are those of one piece or gram."""
    offers = []
    for option in options:
        title = re.sub("^(?:single|each)$", "1", option_in_header(str(option["option"])) or "")
        amount = _AMOUNT.fullmatch(title)
        price = number(str(option["price"]).strip("$€£ ")).only
        if amount and price:
            offers.append((bool(amount["grams"]), float(amount["figure"]), price))
    return any(
        small[0] == large[0] and small[1] < large[1] and small[2] >= large[2]
        for small, large in pairwise(sorted(offers))
    )


def _titled_price(item: object) -> Record | None:
    if isinstance(item, list | tuple) and len(item) == 2:
        title, price = item
    elif found := _PRICED.fullmatch(str(item).strip()):
        title, price = found.groups()
    elif found := _PRICE_FIRST.fullmatch(str(item).strip()):
        price, title = found.groups()
    else:
        return None
    return {"option": title, "price": price} if option_in_header(str(title)) else None


def _keyed(key: str, by_title: Record, meanings: Meanings) -> list[Record]:
    """Keys that are sizes or packs within an object of prices are read later, as the headers of columns."""
    values = list(by_title.values())
    if "3.5" in map(str, by_title) and may_hold_prices(key, meanings) and not is_list_of_objects(values):
        return [{"option": re.sub(r"\d$", r"\g<0>g", str(grams)), "price": price} for grams, price in by_title.items()]
    if OPTION_LIST.fullmatch(key) and "pric" not in key.lower() and is_list_of_objects(values) and has_price(values):
        return [{"option": title} | option for title, option in by_title.items()]
    return []


def _parallel(lists: dict[str, list[Any]], meanings: Meanings) -> Options | None:
    """A list of prices, beside as many strengths, packs or the like."""
    prices = [key for key, items in lists.items() if len(items) > 1 and meanings.likeliest(key) in PRICES]
    alike = [key for key, items in lists.items() if prices and len(items) == len(lists[prices[0]])]
    dimensions = [key for key in alike if key not in prices and DIMENSION.search(key)]
    if not dimensions or any(meanings.likeliest(key) in ("size", "variant") for key in alike):
        return None
    keys = [key for key in alike if key in prices] + dimensions
    return Options(
        keys, [dict(zip(keys, option, strict=True)) for option in zip(*map(lists.__getitem__, keys), strict=True)]
    )
