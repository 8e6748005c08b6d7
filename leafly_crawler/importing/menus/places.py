"""The states and provinces in which the platforms' stores are, and the currency of each."""

from leafly_crawler.schema.places import province_code, state_code


def region_code(text: str) -> str | None:
    return state_code(text) or province_code(text)


def currency_in(region: str) -> str | None:
    return "USD" if state_code(region) else "CAD" if province_code(region) else None
