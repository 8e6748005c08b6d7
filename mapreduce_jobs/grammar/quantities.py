"""Find the quantities among a text's tokens.

Each run of tokens that makes a quantity collapses to one item, such as MG or COUNT, and the rest keep their symbols.
Every pattern of the grammar looks at a bounded stretch of symbols, so that time is linear in the text.
"""

import re
from dataclasses import dataclass
from functools import cache

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.lexicon import ML_IN, Lexicon
from mapreduce_jobs.grammar.patterns import SYMBOLS, pattern, spell
from mapreduce_jobs.grammar.tokens import Tokens, number

REACH = 14  # how many symbols before a quantity can bear on it
_THOUSANDS = "thousands"  # the unit of a bare "15K"

_STARTS = "NUMBER SPELLED FRACTION RATIO ARTICLE PACK PACKAGE G_UNIT OZ_UNIT SINGLE OPEN PERCENT_SIGN MG_UNIT"
_HEAVIEST_G = 1000  # more pounds than this are a name's, or what a dog weighs
# A group in capitals gives one item with that symbol.
_QUANTITY = """
      (?P<range>
          NUMBER PERCENT_SIGN? [HYPHEN TO] NUMBER PERCENT_SIGN            # 20-25%
        | NUMBER PERCENT_SIGN BREAK NUMBER PERCENT_SIGN                   # 20% - 25%
        | (?<=[LABEL COLON]) NUMBER BREAK NUMBER PERCENT_SIGN             # caffeine: 20 - 25%
        | NUMBER MG_UNIT? TO NUMBER MG_UNIT                               # 5 to 10mg
        | NUMBER HYPHEN NUMBER MG_UNIT                                    # 840-890mg/g
        | (?<=[LABEL COLON]) NUMBER BREAK NUMBER MG_UNIT                  # caffeine 9 - 10mg
        | (?<=LABEL) OPEN? PERCENT_SIGN CLOSE? COLON NUMBER [HYPHEN BREAK TO] NUMBER (?![MG_UNIT G_UNIT COUNT_UNIT])
        | (?<=BETWEEN) NUMBER [MG_UNIT PERCENT_SIGN]? AND NUMBER [MG_UNIT PERCENT_SIGN] )
    | (?P<list> RATIO MG_UNIT | NUMBER (?:SLASH NUMBER){1,4} MG_UNIT )    # 50:50mg, 10/100mg
    | (?P<ratio>
          NUMBER [TO SLASH] NUMBER (?= CLOSE? OPEN? LABEL [COLON SLASH TO] LABEL)
        | (?<= LABEL [COLON SLASH] LABEL) NUMBER [TO SLASH] NUMBER (?!MG_UNIT)
        | NUMBER TO NUMBER (?= WORD? CLOSE) )                             # (1 to 1)
    | (?P<advice>
          [NUMBER SPELLED] [HYPHEN TO OR] [NUMBER SPELLED] (?=[PIECE SERVING])    # 1-2 pieces
        | SPELLED SPELLED (?=[PIECE SERVING]) )
    | (?P<rate>                                                           # $5 a gram, 4.25/g: no size
          (?: (?<=PRICE) ARTICLE | (?<=PRICE [PER SLASH]) | (?<=NUMBER PER)) [G_UNIT OZ_UNIT TRADE_UNIT]
        | (?<=PRICE [PER SLASH]) FRACTION HYPHEN? [G_UNIT OZ_UNIT TRADE_UNIT]?
        | (?<=NUMBER SLASH) G_UNIT
        | (?<=[PER SLASH]) (?<![WORD ADJECTIVE BASE EXTRACT CLOSE] SLASH) TRADE_UNIT )
    | (?P<trade> (?: [NUMBER SPELLED] | FRACTION OF? ARTICLE?) HYPHEN? TRADE_UNIT | TRADE_UNIT )  # half a pound
    | (?P<GRAMS>
          (?:[NUMBER SPELLED] AND ARTICLE)? FRACTION OF? ARTICLE? HYPHEN? G_UNIT  # one and a half grams
        | [NUMBER SPELLED] [HYPHEN TOTAL]? G_UNIT                         # 1-gram, 4 total grams
        | ARTICLE ADJECTIVE? G_UNIT )                                     # a full gram
    | (?P<FL_OZ> [NUMBER SPELLED FRACTION] HYPHEN? FLUID OZ_UNIT )
    | (?P<OZ> (?:[NUMBER SPELLED] | FRACTION OF? ARTICLE?) HYPHEN? OZ_UNIT )      # 1 oz, half an ounce
    | (?P<MG>
          [NUMBER SPELLED] HYPHEN? MG_UNIT
        | NUMBER (?= LABEL MG_UNIT)                                       # 10 caffeine mg
        | (?<=LABEL) OPEN? MG_UNIT CLOSE? COLON NUMBER (?![MG_UNIT HYPHEN TO])    # caffeine (mg): 10
        | (?<= MG_UNIT LABEL [AND SLASH COLON COMMA]) NUMBER (?=LABEL) )  # 50mg caffeine + 50 taurine
    | (?P<PERCENT>
          NUMBER PERCENT_SIGN
        | (?<=LABEL) OPEN? PERCENT_SIGN CLOSE? [COLON HAS BREAK HYPHEN]? NUMBER   # caffeine%: 2.1
          (?![HYPHEN TO MG_UNIT G_UNIT]) PERCENT_SIGN?
        | (?<=PERCENT_SIGN LABEL COLON) (?<!NUMBER PERCENT_SIGN LABEL COLON) NUMBER (?![HYPHEN PERCENT_SIGN]) )
    | (?P<ML> [NUMBER SPELLED FRACTION] HYPHEN? ML_UNIT )
    | (?P<COUNT>
          [NUMBER SPELLED] HYPHEN? [COUNT_UNIT PACK]                      # 10pk, two-pack
        | [PACK PACKAGE] OF [NUMBER SPELLED] (?![HYPHEN G_UNIT MG_UNIT])  # pack of 2
        | SINGLE (?![HYPHEN WORD SERVING]) )
    | (?P<factor> (?<= NUMBER TIMES) NUMBER | NUMBER (?= TIMES NUMBER) )  # 10 x 0.35
    | (?P<SIZE_WORD> [FRACTION G_UNIT OZ_UNIT] )                          # eighth, 1/8, gram, ounce
"""
_IN_OWN_UNIT = """
    (?P<own>
        NUMBER THOUSAND? (?:[HYPHEN TO] NUMBER THOUSAND?)? AND? HYPHEN? OWN_UNIT  # 600 sips, 10-15K sips, 600+ sips
      | OWN_UNIT COUNT_UNIT? COLON AT_MOST? ADJECTIVE?                            # sip count: up to 600
        NUMBER THOUSAND? (?:[HYPHEN TO] NUMBER THOUSAND?)? (?![MG_UNIT ML_UNIT PERCENT_SIGN])
      | NUMBER THOUSAND )
"""
_OPTIONS = """
    (?P<options>                                                                  # 3, 6, 12 or 18mg
        (?<!BETWEEN) NUMBER (?: (?: COMMA [AND OR]? | [SLASH AND OR]) NUMBER){1,11} [MG_UNIT ML_UNIT PERCENT_SIGN] )
"""
_NUMBERS = spell("NUMBER SPELLED FRACTION")
_QUANTITY_OF_UNIT = {sym.MG_UNIT: sym.MG, sym.ML_UNIT: sym.ML, sym.PERCENT_SIGN: sym.PERCENT}
_SPACED_RANGE = spell("NUMBER BREAK NUMBER MG_UNIT")


@dataclass(slots=True)
class Item:
    """A token, or a quantity made of several. Binding fills in its label and scope, and widens its span."""

    symbol: str
    word: str  # of an OWN_AMOUNT, its unit
    first: int  # the span, in tokens
    last: int
    value: float = 0.0
    high: float | None = None  # of a range
    label: str = ""
    scope: str = ""

    def reach(self, other: "Item") -> None:
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)


def find_items(tokens: Tokens, lexicon: Lexicon) -> list[Item]:
    symbols, words, _ = tokens
    items: list[Item] = []
    done = 0
    for match in _quantities(lexicon).finditer(symbols):
        start, end = match.span()
        items += [Item(symbols[at], words[at], at, at) for at in range(done, start)]
        items += _quantity(match.lastgroup or "", match[0], words[start:end], start, lexicon)
        done = end
    return items + [Item(symbols[at], words[at], at, at) for at in range(done, len(symbols))]


@cache
def _quantities(lexicon: Lexicon) -> re.Pattern[str]:
    kinds = []
    if lexicon.units:
        kinds.append(_IN_OWN_UNIT)
    if lexicon.lists_options:
        kinds.append(_OPTIONS)
    kinds.append(_QUANTITY)
    return pattern(f"(?=[{_STARTS} OWN_UNIT TRADE_UNIT]) (?:{'|'.join(kinds)})")


def _quantity(kind: str, symbols: str, words: list[str], first: int, lexicon: Lexicon) -> list[Item]:
    last = first + len(words) - 1
    values = [number(word) for symbol, word in zip(symbols, words, strict=True) if symbol in _NUMBERS]
    if kind == "advice" or (kind == "COUNT" and words[-1] == "packs"):  # "100 Packs" is never this package
        return [Item(sym.ADVICE, "", first, last)]
    if kind == "rate":
        return [Item(sym.UNCOUNTED, "", first, last)]
    if kind == "trade":
        return [_in_trade_unit(words, values, first, lexicon)]
    if kind == "ratio":
        return [Item(sym.RATIO, ":".join(f"{value:f}" for value in values), first, last)]
    if kind == "range":
        return _range(symbols, words, values[0], values[1], first)
    if kind == "factor":
        is_grams = lexicon.ounce_g and 0 < values[0] < 1  # below 1, it can be nothing else
        return [Item(sym.GRAMS if is_grams else sym.NUMBER, words[0], first, last, values[0])]
    if kind in ("list", "options"):
        quantity = _QUANTITY_OF_UNIT[symbols[-1]]
        amounts = [Item(quantity, "", first, last, value) for value in values or ratio_parts(words[0])]
        return [item for amount in amounts for item in (Item(sym.SLASH, "/", first, last), amount)][1:]
    if kind == "own":
        return [_in_own_unit(symbols, words, values, first, lexicon)]
    if kind == "ML":
        values = [value * ML_IN.get(words[-1], 1) for value in values]
    return [Item(SYMBOLS[kind], words[-1], first, last, sum(values) if values or kind == "SIZE_WORD" else 1.0)]


def _range(symbols: str, words: list[str], low: float, high: float, first: int) -> list[Item]:
    last, unit = first + len(words) - 1, _QUANTITY_OF_UNIT.get(symbols[-1], sym.PERCENT)
    spaced = symbols == _SPACED_RANGE  # such a dash also parts a name's figures: "Caffeine 20 - 500mg"
    if spaced and words[1] != " - ":  # "Servings: 20; 25mg each"
        parted = [Item(sym.NUMBER, words[0], first, first), Item(sym.BREAK, words[1], first + 1, first + 1)]
        return [*parted, Item(unit, "", last - 1, last, high)]
    if spaced and low == high:
        return [Item(unit, "", first, last, high)]
    if low < high and not (spaced and 0 < 2 * low < high):
        return [Item(unit, "", first, last, low, high)]
    return [Item(sym.NUMBER, words[0], first, first), Item(unit, "", last - 1, last, high)]  # "10-10mg pieces"


def _in_trade_unit(words: list[str], values: list[float], first: int, lexicon: Lexicon) -> Item:
    """A unit of one letter is one only in "half o" or "1 o": alone it is an initial."""
    unit = words[-1]
    grams = lexicon.trade_units[unit] * (values[0] if values else 1)
    is_weight = grams <= _HEAVIEST_G and (len(unit) > 1 or (bool(values) and values[0] <= 1))
    return Item(sym.SIZE_WORD if is_weight else sym.UNCOUNTED, unit, first, first + len(words) - 1, grams)


def _in_own_unit(symbols: str, words: list[str], values: list[float], first: int, lexicon: Lexicon) -> Item:
    unit = lexicon.units[words[symbols.index(sym.OWN_UNIT)]] if sym.OWN_UNIT in symbols else _THOUSANDS
    if sym.THOUSAND in symbols:  # both ends of "10-15K", but only the last of "8000-15K"
        values = [value * 1000 if value < 1000 else value for value in values]
    low = 0.0 if sym.AT_MOST in symbols else values[0]
    high = values[-1]
    return Item(sym.OWN_AMOUNT, unit, first, first + len(words) - 1, min(low, high), high if low < high else None)


def ratio_parts(word: str) -> list[float]:
    return [float(part) for part in word.split(":")]
