"""Split a text into tokens and give each a symbol, so that the grammar is patterns over symbols.

"10 pieces, 5mg each" is NUMBER PIECE COMMA NUMBER MG_UNIT EACH.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from mapreduce_jobs.grammar import alphabet as sym
from mapreduce_jobs.grammar.lexicon import FRACTION_WORDS, NUMBER_WORDS, Lexicon
from mapreduce_jobs.grammar.spellings import plain_spelling

_DECIMAL = r"(?:\d{1,6}(?:\.\d{1,6})?|\.\d{1,3})"
_TOKEN = rf"""
      (?=[a-z])(?:
          up[ ]to\b | (?:less|more)[ ]than\b | (?:pair|duo|trio)[ ]of\b | per[ ]cent\b | in[ ]one\b(?<!all[ ]in[ ]one)
        | twenty[ -](?:four|five)\b | half[ -]quarter\b | (?<=\d)m?g(?=x) | x(?=[\d.])
        | full[ -](?=gram\b) | (?:dual|double|triple)[ ](?=pack\b)
        | no(?:\.[ ]?|[ ])\d{{1,3}}\b(?![.,]\d|[ ]?(?:%|m?g\b|ml\b))                # "No. 4" names a model
        | [a-zà-ÿ]+(?:\d{{1,4}}(?![\d.,:/a-z]|[ ]?(?:%|mg)))?                     # B12 and CO2 are words
      )
    | [#][ ]?\d+(?:[.,]\d+)? | \d{{1,3}}g?['’]s\b                                 # and so are "#4" and "10G's"
    | [$£€][ ]?\d+(?:[.,]\d+)?
    | (?=[\d.])(?:
          \d{{1,4}}(?:[.,]\d\d)?[$£€](?!\d)
        | (?!(?<=[a-z])\.){_DECIMAL}(?:[ ]?:[ ]?{_DECIMAL}){{1,5}}(?![\d%]|\.\d|[ -]?(?:g|grams?|pk|pack|ct|[ap]m)\b)
        | (?<![\d#])1(?:[ ]1/2|½)(?=[ ]?(?:g\b|gram|oz|ounce))
        | (?<![\d/])(?:1/(?:[23458]|10)|3/(?:[48]|10)|7/10)(?:th)?(?![\d/]|\.\d|[ ]?mg) | 8th\b
        | (?<![\d/])(?:[2-9]/10|[2-4]/5|2/3|[57]/8|1/16)(?:ths?)?(?=[ -]?(?:g\b|gram|oz|ounce))
        | [1-9]\d{{0,2}}(?:,\d{{3}}){{1,2}}(?!\d)(?:\.\d{{1,6}})?
        | \d{{1,3}},\d{{1,2}}(?=[ ]?(?:%|m?g\b|ml\b))
        | \d+(?:\.\d+)?
        | (?<![a-z.!)])\.\d+ | \.\d\d?(?=g) | (?<=\dx)\.\d+
      )
    | (?<=[\dgl])\*(?=\.?\d) | (?<=[\dgl][ ])\*(?=[ ]\.?\d)                       # 0.5g*6
    | [ ]-[ ] | [^\s.~*"'’®™]
"""
_NUMERIC = re.compile(
    r"(?P<ratio>[\d. ]+:[\d.: ]+)|(?P<fraction>\d+/\d+(?:ths?)?)|(?P<number>[\d.,]{1,12})|(?P<price>[$£€].+|.+[$£€])",
    re.ASCII,
)
_SYMBOL_OF_NUMERIC = {"ratio": sym.RATIO, "fraction": sym.FRACTION, "number": sym.NUMBER, "price": sym.PRICE}


class Tokens(NamedTuple):
    symbols: str
    words: list[str]  # in lower case
    parts: list[str]  # the text, cut so that token i is parts[2 * i + 1]


def tokenize(text: str, lexicon: Lexicon) -> Tokens:
    parts = _token(lexicon).split(plain_spelling(text, lexicon))
    words = parts[1::2]
    return Tokens("".join(map(_symbol_finder(lexicon), words)), words, parts)


def token_source(lexicon: Lexicon) -> str:
    return f"({lexicon.tokens}\n|{_TOKEN})"


@cache
def _token(lexicon: Lexicon) -> re.Pattern[str]:
    return re.compile(token_source(lexicon), re.VERBOSE | re.ASCII)


@cache
def _symbol_finder(lexicon: Lexicon) -> Callable[[str], str]:
    return lru_cache(maxsize=1 << 16)(partial(_symbol, lexicon))


def _symbol(lexicon: Lexicon, word: str) -> str:
    if word in lexicon.symbols:
        return lexicon.symbols[word]
    if word.isalpha():
        return sym.WORD
    if lexicon.label(word):
        return sym.LABEL
    numeric = _NUMERIC.fullmatch(word)
    return _SYMBOL_OF_NUMERIC[numeric.lastgroup or ""] if numeric else sym.WORD


def number(word: str) -> float:
    """The value of a NUMBER, SPELLED or FRACTION token."""
    if value := NUMBER_WORDS.get(word) or FRACTION_WORDS.get(word):
        return value
    if "/" in word:
        above, below = word.rstrip("ths").split("/")
        return int(above) / int(below)
    if "," in word:
        word = word.replace(",", "." if len(word.rpartition(",")[2]) < 3 else "")
    return float(word)
