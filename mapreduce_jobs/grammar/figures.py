"""The figures that a name or a sentence states, each with its label and scope."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from mapreduce_jobs.grammar.counts import bind_counts
from mapreduce_jobs.grammar.items import UNITS, Item, find_items, ratio_parts
from mapreduce_jobs.grammar.labels import bind_labels
from mapreduce_jobs.grammar.scopes import bind_scopes
from mapreduce_jobs.grammar.tokens import cannabinoid, number, tokenize

TRADE_OUNCE_G = 28.0


class Figure(NamedTuple):
    """`unit` is one of items.UNITS, or:

    size word   grams in an "eighth" or a "gram"        number    a decimal with no unit
    ratio       see `parts`                             mention   a cannabinoid is named
    none        the product is free of a cannabinoid
    """

    unit: str
    value: float
    text: str
    origin: str
    label: str = ""
    scope: str = ""
    high: float | None = None  # of a range; an upper bound is a range from 0
    parts: tuple[float, ...] = ()
    rule: str = ""  # for the evidence, where a later step has reinterpreted it


_FIGURE_SYMBOL = re.compile(r"[nNfrLGZ]")
_NONE_OF = re.compile(r"(?<!t)0(?:[wd\-]o?)?L(?![wP])|L-?z")  # no THC, no trace of THC, THC-free
_LOWER_BOUND = re.compile(r">d{0,2}$")
_UPPER_BOUND = re.compile(r"<d{0,2}$")
_TIME = re.compile(r"4:20|7:10|\d+:0\d|\d+:[0-5]\d:[0-5]\d")
_SIZE_WORDS_G = {"gram": 1.0, "oz": TRADE_OUNCE_G, "ounce": TRADE_OUNCE_G}


def read_figures(text: str, origin: str, *, in_prose: bool) -> tuple[Figure, ...]:
    symbols, _, parts = tokenize(text)
    if not _FIGURE_SYMBOL.search(symbols):
        return ()
    # Texts differ mostly in words that the grammar never reads. With one "w" for those at each end, most are not new.
    first, last = len(symbols) - len(symbols.lstrip("w|")), len(symbols.rstrip("w|"))
    start, end = len("".join(parts[: 2 * first + 1])), len("".join(parts[: 2 * last]))
    before = "word | " if symbols.endswith("|", 0, first) else "word " if first else ""
    after = " word" if symbols.startswith("w", last) else ""
    return _read(before + text[start:end] + after, origin, in_prose)


@lru_cache(maxsize=1 << 16)
def _read(text: str, origin: str, in_prose: bool) -> tuple[Figure, ...]:
    tokens = tokenize(text)
    items = find_items(tokens)
    symbols = "".join([item.symbol for item in items])
    bind_labels(items, symbols, in_prose=in_prose)
    bind_scopes(items, symbols)
    bind_counts(items, symbols, in_prose=in_prose)
    ends = list(accumulate(map(len, tokens.parts)))

    def said(first: Item, last: Item) -> str:
        return text[ends[2 * first.first] : ends[2 * last.last + 1]]

    absent = {symbols.index("L", match.start()): match for match in _NONE_OF.finditer(symbols)}
    figures = []
    for at, item in enumerate(items):
        if match := absent.get(at):
            words = said(items[match.start()], items[match.end() - 1])
            figures.append(Figure("none", 0.0, words, origin, cannabinoid(item.word) or ""))
        elif item.symbol in "gmpluyCsrnL":
            figures += _figures(items, symbols, at, said(item, item), origin)
    return tuple(figures)


def _figures(items: list[Item], symbols: str, at: int, text: str, origin: str) -> Iterator[Figure]:
    item = items[at]
    if item.symbol == "L":
        yield Figure("mention", 0.0, text, origin, cannabinoid(item.word) or "")
    elif item.symbol == "r":
        parts = tuple(ratio_parts(item.word))
        if item.label or not (sum(parts) == 100 or _TIME.fullmatch(item.word)):  # "70:30" is lineage
            yield Figure("ratio", 0.0, text, origin, item.label, parts=parts)
    elif item.symbol == "n":
        if "." in item.word:
            yield Figure("number", number(item.word), text, origin)
    elif item.symbol == "s":
        in_phrase = symbols.startswith(("w", "&", "-w"), at + 1) or symbols.endswith("s&", 0, at)
        if in_phrase and item.word in ("half", "quarter", "oz"):
            return  # "Half Baked", "Half & Half", "Lemon OZ Kush"
        if grams := TRADE_OUNCE_G * item.value if item.value in (0.125, 0.25, 0.5) else _SIZE_WORDS_G.get(item.word):
            yield Figure("size word", grams, text, origin)
    elif not _is_lower_bound(items, symbols, at):
        at_most = _UPPER_BOUND.search(symbols, max(at - 3, 0), at)
        value, high = (0.0, item.high or item.value) if at_most else (item.value, item.high)
        for label in item.label.split("&"):
            yield Figure(UNITS[item.symbol], value, text, origin, label, item.scope, high)


def _is_lower_bound(items: list[Item], symbols: str, at: int) -> bool:
    """As in "over 85%" and "40%+", but not "25% + kief"."""
    plus = symbols.startswith("p&", at) and items[at + 1].word == "+" and not symbols.startswith(("B", "p"), at + 2)
    return plus or bool(_LOWER_BOUND.search(symbols, max(at - 3, 0), at))
