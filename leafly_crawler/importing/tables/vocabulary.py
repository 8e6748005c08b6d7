"""The words by which a cell shows what it is: a category, a strain type, a size, a unit, a currency."""

import re

_CATEGORIES = re.compile(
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

MEASURES = {
    spelling: unit
    for unit, spellings in {
        "g": "g gr gm gram grams",
        "mg": "mg milligram milligrams",
        "oz": "oz ounce ounces",
        "ml": "ml milliliter milliliters millilitre millilitres",
        "lb": "lb lbs pound pounds",
        "kg": "kg",
    }.items()
    for spelling in spellings.split()
}
COUNTS = {"each", "ea", "pc", "pcs", "piece", "pieces", "pack", "pk", "ct", "count", "unit", "units"}
FIGURE = r"(?:\d+ \d/\d|\d+/\d+|\d*[.,]?\d+|[½¼⅛])"
WEIGHT = (
    rf"{FIGURE}\s?(?:g|gr|gm|grams?|oz|ounces?)\.?|(?:half[ -])?(?:gram|ounce)|(?:eighth|quarter)(?: ounce| oz)?|"
    r"1/8(?:th)?|1/4"
)
SIZE = re.compile(rf"{WEIGHT}|{FIGURE}\s?(?:mg|ml|lbs?|fl\.? ?oz|pk|pack|ct)", re.I)

CURRENCIES = set(
    "USD CAD EUR GBP AUD NZD CHF SEK NOK DKK PLN CZK HUF RON JPY CNY HKD KRW INR IDR MYR PHP THB SGD AED SAR EGP ILS "
    "TRY ZAR MXN BRL ARS CLP COP PEN UYU RUB UAH PKR".split()
)
CURRENCY_SIGNS = {"€": "EUR", "£": "GBP", "US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD"} | {
    "NZ$": "NZD",
    "EURO": "EUR",
    "EUROS": "EUR",
}


def is_category(text: str) -> bool:
    """The whole text names a kind of product, as "Infused Pre-Rolls" does and "Lime Haze Flower" does not."""
    words = re.findall(r"[^\W_]+", re.sub(r"\(.*\)", "", text[:80]).lower())
    rest = [word for word in words if word not in _BESIDE_A_CATEGORY]
    return bool(rest) and all(map(_CATEGORIES.fullmatch, rest))


def is_strain_type(text: str) -> bool:
    return len(text) < 40 and bool(_STRAIN_TYPE.fullmatch(text) and re.search("indica|sativa|hybrid", text, re.I))


def is_size(text: str) -> bool:
    return bool(SIZE.fullmatch(text))


def currency_of(text: str) -> str | None:
    """A dollar sign alone names no currency."""
    code = text.upper().replace(" ", "")
    return code if code in CURRENCIES else CURRENCY_SIGNS.get(code)
