"""What a header's words alone may mean. Whether it does is for the column's values to say."""

import re
from functools import lru_cache
from typing import NamedTuple

from leafly_crawler.importing.tables.columns import POTENCIES, PRICES, TYPES
from leafly_crawler.importing.tables.vocabulary import CURRENCIES, MEASURES
from leafly_crawler.storage.delimited import header_key
from mapreduce_jobs.steps.products import PRODUCTS

# Headers that say what they hold, the best first. In our own tables, source_category has the source's word.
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
    "license_number": "licence_number license_no licence_no store_license dispensary_license state_license "
    "license licence",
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
    "stock_quantity": "stock stock_qty inventory inventory_qty inventory_quantity quantity_available on_hand",
    "image_url": "image_src img photo",
    "fetched_at": "date day timestamp datetime scraped crawled_at crawl_date captured_at snapshot_date "
    "observed_at collection_date date_collected retrieved_at scrape_time scraped_date "
    "committed_at saved_at extracted_at downloaded_at accessed_at date_accessed access_date crawl_time run_date "
    "pull_date date_pulled visit_date menu_date snapshot_time snapshot_at as_of as_of_date scraped_on",
    "dispensary_name": "site seller",
}
_EMPTY_WORDS = set(
    "product item listing variant variation offer attribute data node field value amount formatted display text label "
    "title name content level potency current selling unit in of 0 lab result".split()
)
_STORE_WORDS = {"store", "dispensary", "shop", "retailer", "location", "address"}
_PLACES = {"address", "city", "state", "zip", "latitude", "longitude", "phone", "license_number"}
_OF_PRICES = {*PRICES, "currency", "price_unit"}
_REMARK = re.compile(r"(?<![a-z])(?:(?:inc|ex)[a-z]*[. _]+(?:tax|vat)|per[ _](?:package|pack|container))", re.I)
_SIGNS = {"%": " percent ", "€": " eur ", "£": " gbp ", "¢": " cents ", "mg/g": " mgg "}

POTENCY_UNITS = dict.fromkeys(("percent", "percentage", "pct"), "percent") | {"mg": "mg", "mgg": "mg/g"}
_PRICE_UNITS = {code.lower(): code for code in CURRENCIES} | {"euro": "EUR", "euros": "EUR", "dollars": "dollars"}
UNITS: dict[str, dict[str, str]] = (
    {name: POTENCY_UNITS | {"fraction": "fraction"} for name in TYPES if re.fullmatch("(thca?|cbd)(_low|_high)?", name)}
    | dict.fromkeys(PRICES, _PRICE_UNITS | dict.fromkeys(("cents", "cent", "pence"), "cents"))
    | {"size": MEASURES}
)
_UNIT_WORDS = {word for units in UNITS.values() for word in units}
_COMPUTED = {header_key(name) for name in PRODUCTS.names if name not in TYPES}


class Meaning(NamedTuple):
    column: str
    unit: str
    is_usual: bool
    rank: int
    key: str  # the spelling that it was known by


def _by_key(spellings: dict[str, str]) -> dict[str, list[tuple[str, int]]]:
    keys: dict[str, list[tuple[str, int]]] = {}
    for column, listed in spellings.items():
        for rank, key in enumerate(map(header_key, listed.split())):
            keys.setdefault(key, []).append((column, rank))
    return keys


USUAL = {"sourcecategory": [("category", -1)]} | _by_key({name: f"{name} {_USUAL.get(name, '')}" for name in TYPES})
_POSSIBLE_KEYS = _by_key(_POSSIBLE)


def words_of(header: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z])(?=[A-Z][a-z])", " ", header[:200]).lower()
    return re.findall(r"[^\W_]+", re.sub("|".join(_SIGNS), lambda sign: _SIGNS[sign[0]], spaced))


def unit_of(header: str, column: str) -> str:
    units = UNITS.get(column, {})
    return next((units[word] for word in words_of(header) if word in units), "")


@lru_cache(2**12)
def meanings(header: str) -> tuple[Meaning, ...]:
    """The likeliest first. "Price (€)" is a usual header; "potencyThc/formatted" and "BrandTitle" are possible ones."""
    if is_computed(header):
        return ()
    if _REMARK.search(header[:200]):
        return tuple(meaning._replace(is_usual=False) for meaning in meanings(_REMARK.sub("", header[:200])))
    words = words_of(re.sub(r"(?i)^(thca?|cbd|price|weight)(mg|pct|percent|usd|g)$", r"\1 \2", header))
    stated = [word for word in words if word in _UNIT_WORDS]
    plain = [word for word in words if word not in stated]

    found: dict[str, Meaning] = {}

    def add(key: str, keys: dict[str, list[tuple[str, int]]], is_usual: bool, *, whole: bool = False) -> None:
        for column, rank in keys.get(key, ()):
            if whole or all(word in UNITS.get(column, ()) for word in stated):
                rank += 100 * (keys is not USUAL)
                found.setdefault(column, Meaning(column, unit_of(" ".join(stated), column), is_usual, rank, key))

    add("".join(words), USUAL, True, whole=True)
    add("".join(plain), USUAL, True)
    if found:
        return tuple(found.values())
    singular = [re.sub(r"(?<=[a-z]{2}[^sua])s$", "", re.sub("ies$", "y", word)) for word in plain]
    core = [word for word in singular if word not in _EMPTY_WORDS and (word != "total" or not {*POTENCIES} & {*plain})]
    add("".join(words), _POSSIBLE_KEYS, False, whole=True)
    for key in "".join(singular), "".join(word for word in singular if word == "unit" or word in core), "".join(core):
        add(key, USUAL, False)
        add(key, _POSSIBLE_KEYS, False)
    if singular[:1] in (["price"], ["pricing"]):  # an object of prices, as in prices/sale_price
        inner = meanings(" ".join(words[1:])) if words[1:] else ()
        found |= {
            m.column: m._replace(is_usual=False) for m in inner if m.column in _OF_PRICES and m.column not in found
        }
    if not core and {"name", "title"} & {*singular} and not stated:
        found["name"] = Meaning("name", "", False, 200, "name")
    if not plain and stated in (["g"], ["grams"], ["oz"], ["ml"]):
        found["size"] = Meaning("size", MEASURES[stated[0]], False, 200, "weight")
    for column, rank in USUAL.get("".join(word for word in core if word not in _STORE_WORDS), ()):
        if column in _PLACES:
            found.setdefault(column, Meaning(column, "", False, rank, column))
    return tuple(found.values())


def is_computed(header: str) -> bool:
    """A column such as thc_pct may hold a user's own coding, which must not feed the rules that it is to check."""
    return header_key(header) in _COMPUTED and header_key(header) not in USUAL


def likeliest(header: str) -> str | None:
    return next((meaning.column for meaning in meanings(header)), None)


def is_unit(cell: str) -> bool:
    """As in a row of units under the header."""
    words = words_of(cell)
    return all(word in _UNIT_WORDS for word in words) if words else "$" in cell
