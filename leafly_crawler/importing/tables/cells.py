"""One cell's text as a typed value, for every column that has a type."""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache, partial

import pyarrow as pa

from leafly_crawler.importing.tables.columns import POTENCIES, PRICES, TYPES
from leafly_crawler.importing.tables.figures import Parser, Readings, number, plainly
from leafly_crawler.importing.tables.money import money
from leafly_crawler.importing.tables.potency import potency
from leafly_crawler.importing.tables.vocabulary import currency_of
from leafly_crawler.schema.columns import COUNT, NUMBER, TIME, WORDS, YES_NO


def _by_spelling(values: dict[object, str]) -> Parser:
    known = {spelling: value for value, spellings in values.items() for spelling in spellings.split()}
    return lambda text: plainly(known.get(re.sub(r"[\s_-]|^https?://schema.org/", "", text.lower())))


_YES, _NO = "true t yes y 1 1.0", "false f no n 0 0.0"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_SPELT_OUT = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = rf"(?i)^(?:\d\d?[- ]{_MONTH}(?:[- ]\d+)?|{_MONTH}[- ]\d+|\d+/\d+/\d\d+|\d{{4}}-\d\d-\d\d)(?:[ T]\d.*)?$"


def whole_number(text: str) -> Readings:
    wholes = [int(n) for n in number(text)[:2] if n is not None and n.is_integer() and abs(n) < 2**53]
    return plainly(max(wholes, key=abs, default=None))  # a count written 1,000 is a thousand


def words(text: str) -> Readings:
    return plainly([word for part in re.split(r"[;|,]", text) if (word := part.strip(" []'\""))])


@lru_cache(2**14)
def moment(text: str) -> Readings:
    """A time with no zone is taken as UTC."""
    if re.fullmatch(r"1\d{9}(?:\d{3}|\.\d+)?", text, re.ASCII):  # seconds or milliseconds since 1970
        return plainly(datetime.fromtimestamp(int(text[:10]), UTC))
    if re.fullmatch(r"[45]\d{4}(?:\.\d+)?", text, re.ASCII):  # a spreadsheet's count of days
        return plainly(datetime(1899, 12, 30, tzinfo=UTC) + timedelta(seconds=round(float(text) * 86_400)))
    try:
        stated = datetime.fromisoformat(text.removesuffix(" UTC"))
        exact = stated.astimezone(UTC) if stated.tzinfo else stated.replace(tzinfo=UTC)
        return Readings(exact, exact)
    except (ValueError, OverflowError):
        spaced = re.sub(r"[-/.,\s]+", " ", text[:60])
    if spelt := _first_fit(spaced, _SPELT_OUT):
        return Readings(spelt, spelt)
    return Readings(_first_fit(spaced, ("%m %d %Y", "%m %d %y")), _first_fit(spaced, ("%d %m %Y", "%d %m %y")))


def _first_fit(text: str, dates: tuple[str, ...]) -> datetime | None:
    clocks = [clock for clock in _CLOCKS if clock.count(":") == text.count(":")]
    for layout in (date + clock for date in dates for clock in clocks):
        try:
            return datetime.strptime(text, layout).replace(tzinfo=UTC)
        except ValueError:
            continue
    return None


PARSERS_BY_TYPE: dict[pa.DataType, Parser] = {
    NUMBER: number,
    COUNT: whole_number,
    YES_NO: _by_spelling({True: _YES, False: _NO}),
    WORDS: words,
    TIME: moment,
}

PARSERS: dict[str, Parser] = (
    {column: PARSERS_BY_TYPE[kind] for column, kind in TYPES.items() if kind in PARSERS_BY_TYPE}
    | {column: partial(money, column=column) for column in (*PRICES, "price_low", "price_high")}
    | {each + end: partial(potency, column=each) for each in POTENCIES for end in ("", "_low", "_high")}
    | {
        "currency": lambda text: plainly(currency_of(text)),
        "price_unit": _by_spelling({100: "cents cent pence 2", 1000: "3", 1: "dollars dollar 0"}),
        "sector": _by_spelling({"cannabis": "cannabis", "nicotine": "nicotine"}),
        "is_medical": _by_spelling(
            {
                is_medical: f"{truths} " + " ".join(m + end for m in markets.split() for end in ("", "only", "use"))
                for is_medical, truths, markets in (
                    (True, _YES, "medical med medicinal"),
                    (False, _NO, "recreational rec adultuse adult retail"),
                )
            }
        ),
        "in_stock": _by_spelling(
            {True: f"{_YES} instock available lowstock", False: f"{_NO} outofstock soldout unavailable"}
        ),
        "tax_basis": _by_spelling(
            {
                f"{basis}uded": " ".join(t + basis + end for t in ("", "tax") for end in ("", ".", "uded", "usive"))
                for basis in ("incl", "excl")
            }
        ),
        "menu_status": _by_spelling(
            {status: status.replace("_", "") for status in ("no_menu", "gone", "pending", "imported")}
            | {
                "complete": "complete completed whole full ok success",
                "incomplete": "incomplete partial truncated cut capped",
                "failed": "failed error blocked timeout",
            }
        ),
    }
)
