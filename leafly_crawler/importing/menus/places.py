"""The states and provinces in which the platforms' stores are, and the currency of each."""

from leafly_crawler.schema.places import state_code
from leafly_crawler.storage.delimited import header_key

_PROVINCES = {
    header_key(name): code
    for code, names in {
        "AB": "Alberta",
        "BC": "British Columbia",
        "MB": "Manitoba",
        "NB": "New Brunswick",
        "NL": "Newfoundland and Labrador",
        "NS": "Nova Scotia",
        "NT": "Northwest Territories",
        "NU": "Nunavut",
        "ON": "Ontario",
        "PE": "Prince Edward Island",
        "QC": "Quebec,Québec",
        "SK": "Saskatchewan",
        "YT": "Yukon",
    }.items()
    for name in (code, *names.split(","))
}


def region_code(text: str) -> str | None:
    return state_code(text) or _PROVINCES.get(header_key(text))


def currency_in(region: str) -> str | None:
    return "USD" if state_code(region) else "CAD" if header_key(region) in _PROVINCES else None
