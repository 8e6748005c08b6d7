"""Fields that several platforms spell in like ways, as the columns of a listing."""

import html
import re
from collections.abc import Iterable
from typing import Any

from leafly_crawler.schema.attributes import Attribute, written
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.reply import host_of
from leafly_crawler.sources.values import BadValue, Json, child, children, number, or_null, text

Columns = dict[str, Any]

STRAIN_TYPES = ("indica", "sativa", "hybrid")
_UNITS = {"%": "percent", "percentage": "percent", "milligrams": "mg", "milligrams_per_gram": "mg/g"}
_DOSED = re.compile("edible|drink|beverage|capsule|oral|tincture", re.IGNORECASE)

_IN_COLUMNS = re.compile(r"(?:THCA?|CBD)(?: \(.*)?", re.IGNORECASE)  # as in "CBD (Cannabidiol)"
_OF_SHIPPING = re.compile(r"(?<![a-z])(?:shipping|shipment|shipped|gross|postage|parcel)(?![a-z])", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")


def prices(price: float | None, reduced: float | None = None) -> Columns:
    """These platforms write 0 for no price, and repeat the price where there is no sale."""
    if price is not None and price < 0:
        raise BadValue("price", price, "zero or more")
    is_sale = bool(price and reduced and 0 < reduced < price)
    return {"price": price or None, "sale_price": reduced if is_sale else None}


def stock(quantity: float | None) -> Columns:
    return {"stock_quantity": quantity, "in_stock": None if quantity is None else quantity > 0}


def description(words: str | None) -> Columns:
    return {"description": words, "description_origin": "menu" if words else None}


def first_picture(addresses: object) -> str | None:
    if not isinstance(addresses, list):
        return None
    return next((address for address in addresses if isinstance(address, str)), None)


def potency(name: str, figures: object, unit: object, notes: set[str]) -> Columns:
    """`figures` is one figure or the ends of a range. These platforms write 0 for "not measured"."""
    given = figures if isinstance(figures, list) else [figures]
    ends = {end for each in given if (end := or_null(number, {name: each}, name, notes)) is not None}
    if not any(ends) or (len(ends) > 1 and name == "thca"):
        return {}
    spelling = unit.strip().lower() if isinstance(unit, str) else ""
    values = {name: max(ends)} if len(ends) == 1 else {f"{name}_low": min(ends), f"{name}_high": max(ends)}
    return {**values, f"{name}_unit": _UNITS.get(spelling, spelling) or None}


def thca(item: Json, key: str, notes: set[str]) -> Columns:
    """From a list of cannabinoids in Dutchie's manner, which Joint passes on."""
    for entry in children(item, key):
        if (or_null(text, child(entry, "cannabinoid") or entry, "name") or "").upper().startswith("THCA"):
            return potency("thca", entry.get("value"), entry.get("unit"), notes)
    return {}


def lab_results(tests: Iterable[Json], label: str = "name") -> Columns:
    """A list of compounds as attributes, less those that have columns. These platforms write 0 for "not measured"."""
    stated = []
    for test in tests:
        name = or_null(text, child(test, "cannabinoid") or test, label)
        if name and or_null(number, test, "value") and not _IN_COLUMNS.fullmatch(name):
            stated.append((name, with_unit(text(test, "value"), or_null(text, test, "unit"))))
    return {"attributes": written(stated)}


def labelled(pairs: Iterable[tuple[str | None, str | None]]) -> list[Attribute]:
    """A shop's labels and values as a visitor reads them, less those that describe the parcel."""
    shown = ((plain(label), plain(value)) for label, value in pairs)
    return [(label, value) for label, value in shown if label and value and not _OF_SHIPPING.search(label)]


def with_unit(value: str | None, unit: str | None) -> str:
    return f"{value} {unit}" if value and unit else value or ""


def strain_type(label: object) -> str | None:
    """A cross that leans one way is a hybrid. Labels such as "High CBD" are no strain type."""
    words = set(re.findall("[a-z]+", label.lower())) if isinstance(label, str) else set()
    kinds = words.intersection(STRAIN_TYPES)
    if not kinds:
        return None
    return kinds.pop() if len(kinds) == 1 and "dominant" not in words else "hybrid"


def is_medical(*markets: object) -> bool | None:
    """None where the option is sold to both markets, or the label is not known."""
    labels = {market.lower() for market in markets if isinstance(market, str)}
    if labels in ({"medical"}, {"recreational"}):
        return "medical" in labels
    return None


def is_dosed(category: str | None) -> bool:
    return _DOSED.search(category or "") is not None


def option_size(option: str | None, category: str | None) -> str | None:
    """Dutchie's label of an option as a size. It writes a gram of concentrate as 1gC, and a 25 mg edible as 0.025g."""
    if option is None or option.strip().upper() == "N/A":
        return None
    if not (grams := re.fullmatch(r"([0-9]{0,6}\.?[0-9]{1,6}) ?gC?", option.strip())):
        return option
    weight = float(grams[1])
    return f"{weight * 1000:g}mg" if weight < 1 and is_dosed(category) else f"{weight:g}g"


def list_and_sale(paid: float | None, former: float | None) -> tuple[float | None, float | None]:
    """The list and sale prices. Shops leave a former price at zero, equal or even lower when there is no sale."""
    return (former, paid) if paid is not None and former is not None and former > paid else (paid, None)


def currency_code(value: object) -> str | None:
    """A sign such as $ is many currencies', so it gives None."""
    code = value.strip().upper() if isinstance(value, str) else ""
    return code if re.fullmatch("[A-Z]{3}", code) else None


def plain(text: str | None) -> str | None:
    """A name as a visitor reads it."""
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text or "").split()) or None


def shops_at(addresses: Iterable[str | None], name: str | None = None) -> list[Dispensary]:
    """A shop is known by its host."""
    homes = {host: f"{url.partition(':')[0]}://{host}" for url in addresses if url and (host := host_of(url))}
    return [Dispensary(dispensary_id=host, name=name or host, website=home, url=home) for host, home in homes.items()]
