"""The columns that a table can fill, and the words by which a cell shows what it holds."""

import re
from dataclasses import dataclass

import pyarrow as pa

from leafly_crawler.schema.columns import NUMBER, TEXT
from leafly_crawler.schema.listings import LISTINGS

FLAGS = "import_flags"  # what only a whole column shows; cleaning moves these to `flags`
OPTION_LISTS = "variants|variations|options|prices|sizes|offers|weights|skus|tiers|pricing"
NO_OPTIONS = "Default Title"  # what a shop's export calls the only variant of a product
POTENCIES = ("thc", "thca", "cbd")
PRICES = ("price", "sale_price", "former_price")
STORE_COLUMNS = {
    **dict.fromkeys(("address", "zip", "phone", "license_number", "menu_status"), TEXT),
    **dict.fromkeys(("latitude", "longitude"), NUMBER),
}
_RANGES = {f"{column}_{end}": NUMBER for column in (*POTENCIES, "price") for end in ("low", "high")}
# These only say how to read another column, and reach the output under their own headers.
HELPERS = {"size_unit": TEXT, "price_unit": NUMBER, "former_price": NUMBER}
TYPES: dict[str, pa.DataType] = {c.name: c.type for c in LISTINGS.columns} | STORE_COLUMNS | _RANGES | HELPERS


@dataclass(frozen=True)
class FileColumn:
    header: str
    column: str = ""  # the column of ours that it fills, if any
    carried_as: str = ""  # the name under which it is passed through as it is, if it is
    unit: str = ""  # the unit of its bare figures, by its header or by --unit
    fills_gaps: bool = False  # another field comes first for this column, as "THC %" does before "THC mg"
    may_be_stock: bool = False  # its header is a word such as quantity or count, and nothing shows otherwise
    is_stated: bool = False  # its cells go into `attributes`
    is_of_an_option: bool = False  # and not of its product
    chosen_for: str = ""  # by --column: an extracted column, or a further description such as description_2

    @property
    def is_description(self) -> bool:
        return self.column == "description" or self.chosen_for.startswith("description")

    @property
    def stored_name(self) -> str:
        return self.carried_as or self.column


Cells = dict[FileColumn, pa.Array]  # some rows, as the file has them
Columns = dict[str, pa.Array]  # some rows, under our names


def text_column(column: str) -> str:
    """Where the cells that cannot be read as the column's type are kept."""
    return f"{column}_unread"


def by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling.strip(): meant for meant, listed in spellings.items() for spelling in listed.split(",")}


MEASURES = by_spelling(
    {
        "g": "g, gr, gm, gram, grams",
        "mg": "mg, milligram, milligrams",
        "oz": "oz, ounce, ounces",
        "ml": "ml, milliliter, milliliters, millilitre, millilitres",
        "lb": "lb, lbs, pound, pounds",
        "kg": "kg",
    }
)
COUNTS = {"each", "ea", "pc", "pcs", "piece", "pieces", "pack", "pk", "ct", "count", "unit", "units"}
_AMOUNT = r"(?:\d+ \d/\d|\d+/\d+|\d*[.,]?\d+|[½¼⅛])"
WEIGHT = (
    rf"{_AMOUNT}\s?(?:g|gr|gm|grams?|oz|ounces?)\.?|(?:half[ -])?(?:gram|ounce)|(?:eighth|quarter)(?: ounce| oz)?|"
    r"1/8(?:th)?|1/4"
)
_SIZE = re.compile(rf"{WEIGHT}|{_AMOUNT}\s?(?:mg|ml|lbs?|fl\.? ?oz|pk|pack|ct)", re.I)

CURRENCIES = set(
    "USD CAD EUR GBP AUD NZD CHF SEK NOK DKK PLN CZK HUF RON JPY CNY HKD KRW INR IDR MYR PHP THB SGD AED SAR EGP ILS "
    "TRY ZAR MXN BRL ARS CLP COP PEN UYU RUB UAH PKR".split()
)
_CURRENCY_SIGNS = by_spelling(
    {"EUR": "€, EURO, EUROS", "GBP": "£", "USD": "US$", "CAD": "CA$, C$", "AUD": "AU$, A$", "NZD": "NZ$"}
)

_CATEGORY = re.compile(
    r"(?:flower|bud|preroll|roll|joint|blunt|vape|vapori[sz]er|cart|cartridge|pod|disposable|concentrate|extract|dab|"
    r"wax|shatter|rosin|resin|hash|kief|rso|oil|shake|edible|gummy|gummie|chocolate|beverage|drink|tincture|"
    r"sublingual|oral|capsule|tablet|topical|seed|clone|accessory|accessorie|gear|merch|merchandise|apparel|glass|"
    r"glassware|paraphernalia|eliquid|liquid|ejuice|juice|salt|device|kit|mod|tank|coil|battery|batterie|pouch|"
    r"hardware|other|misc)(?:e?s)?"
)
_BESIDE_A_CATEGORY = set(
    "pre rolled e nic nicotine infused dried whole ground live premium cannabis cbd thc pen pens starter and all in "
    "one vaping products product indoor outdoor top shelf small".split()
)
_STRAIN_TYPE = re.compile(r"(?:(?:indica|sativa|hybrid)s?|dominant|dom|leaning|high|cbd|blend|[\W_])+", re.I)


def is_category(text: str) -> bool:
    """The whole text names a kind of product, as "Infused Pre-Rolls" does and "Lime Haze Flower" does not."""
    words = re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", text[:80]).lower())
    rest = [word for word in words if word not in _BESIDE_A_CATEGORY]
    return bool(rest) and all(map(_CATEGORY.fullmatch, rest))


def is_strain_type(text: str) -> bool:
    return len(text) < 40 and bool(_STRAIN_TYPE.fullmatch(text) and re.search("indica|sativa|hybrid", text, re.I))


def is_size(text: str) -> bool:
    return bool(_SIZE.fullmatch(text))


def currency_of(text: str) -> str | None:
    """A dollar sign alone names no currency."""
    code = text.upper().replace(" ", "")
    return code if code in CURRENCIES else _CURRENCY_SIGNS.get(code)
