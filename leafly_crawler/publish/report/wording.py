"""Numbers, names and sentences as a reader sees them. The words for a sector's own things come from that sector."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

from leafly_crawler.prose import count, listed
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.places import STATE_NAMES
from leafly_crawler.sources.known import TRAITS
from mapreduce_jobs.api import ALL, FLAGS, PRODUCTS, SECTORS, SHARED_NAMES, UNKNOWN, Measure, Phrases, Sector

Format = Callable[[float], str]

INTERVAL = "95% interval"
LISTING = {"listing": "one price option at one store, such as one size or one flavor of a product."}

_SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€", "CAD": "CA$", "AUD": "A$", "NZD": "NZ$", UNKNOWN: ""}
_NAMES = SHARED_NAMES | {
    ALL: "all forms",
    "fetched_at": "collection date",
    "dispensary_id": "store id",
    "dispensary_name": "store name",
}
_PHRASES = {"price": Phrases("price per package", "Packages differ in size, so compare forms by their unit prices.")}
_COLUMNS = "|".join(name for name in (*PRODUCTS.names, *DISPENSARIES.names) if "_" in name)
# Not as part of a file's name, an id, or an option that the reader is told to type.
_INTERNAL = re.compile(rf"(?<![\w/:=.-])(?:{_COLUMNS})(?![\w/=-]|\.\w)")


def count_or_blank(n: float | None) -> str:
    return count(n) if n else ""


def amount(value: float) -> str:
    """With no needless zeros, and no rounding that makes 2.5 into 2 or 0.004 into 0."""
    return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(value: float) -> str:
    return f"{amount(value)}%" if 0 < abs(value) < 1 else f"{value:.1f}%"


def share(part: float | None) -> str:
    """Only none is 0.0%, and only all is 100.0%."""
    if part is None:
        return ""
    if 0 < part < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= part < 1 else f"{part:.1%}"


def money(currency: str) -> Format:
    """A price whose currency is not stated gets no sign."""
    sign = _SYMBOLS.get(currency, f"{currency}\N{NO-BREAK SPACE}")
    return lambda value: f"{sign}{value:,.{3 if 0 < value < 0.1 else 2}f}"


def format_of(sector: Sector, measure: Measure, currency: str = UNKNOWN) -> Format:
    if measure.unit.startswith("currency"):
        return money(currency)
    if measure.unit.startswith("%"):
        return percent
    unit = f"\N{NO-BREAK SPACE}{measure.unit}" if phrases_for(sector, measure.name).shows_unit else ""
    return lambda value: amount(value) + unit


def span(low: float | None, high: float | None, show: Format) -> str:
    return "" if low is None or high is None else f"{show(low)} to {show(high)}"


def joined(*parts: str, by: str = ", ") -> str:
    """Those of the parts that are not empty."""
    return by.join(filter(None, parts))


def sentences(*parts: str) -> str:
    return joined(*parts, by=" ")


def plain(name: str) -> str:
    """The reader's name for a form, class, column or flag."""
    for names in _NAMES, *(sector.wording.names for sector in SECTORS):
        if name in names:
            return names[name]
    acronyms = {word for sector in SECTORS for word in sector.wording.acronyms}
    return re.sub(r"\w+", lambda word: word[0].upper() if word[0] in acronyms else word[0], name.replace("_", " "))


def label(name: str) -> str:
    return capital(plain(name))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def phrases_for(sector: Sector, name: str) -> Phrases:
    """Of a measure or a kind of class."""
    phrases = sector.wording.phrases.get(name) or _PHRASES.get(name) or Phrases(plain(name))
    return phrases if phrases.columns else replace(phrases, columns=(name,))


def in_words(sentence: str, articles: bool = True) -> str:
    """A sentence of the program's own, without the names of columns."""
    article = "the " if articles else ""
    sentence = _INTERNAL.sub(lambda found: article + plain(found[0]), sentence)
    return re.sub(r"\b(is|are) null\b", r"\1 left empty", sentence).replace("the the ", "the ")


def flag_meaning(flag: str) -> str:
    return capital(in_words(FLAGS.get(flag, "")))


def subject_of(sectors: Iterable[str]) -> str:
    """What a title calls the listings of the sectors with these names."""
    if not (names := sorted(set(sectors))):
        return "Menus"
    goods = {sector.wording.goods for sector in SECTORS if sector.name in names}
    return capital(f"{listed(names)} {goods.pop() if len(goods) == 1 else 'products'}")


def platform_names(platforms: Iterable[str]) -> str:
    """Empty where the rows come from tables, which do not say."""
    return listed(TRAITS[name].title if name in TRAITS else label(name) for name in platforms if name != "table")


def state_name(code: str) -> str:
    return STATE_NAMES.get(code, code)
