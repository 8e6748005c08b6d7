"""Find the quantities among a text's tokens.

Each run of tokens that makes a quantity collapses to one symbol, and the rest keep theirs (see tokens.py):

    g grams   m milligrams   p percent   l millilitres   u ounces   y fluid ounces   C count   s size word

Every pattern of the grammar looks at a bounded stretch of symbols, so that time is linear in the text.
"""

import re
from dataclasses import dataclass

from mapreduce_jobs.grammar.tokens import Tokens, number

UNITS = {"g": "g", "m": "mg", "p": "%", "l": "ml", "u": "oz", "y": "fl oz", "C": "count"}
REACH = 14  # how many symbols before a quantity can bear on it

_QUANTITY = re.compile(
    r"""(?=[nNfrakKGZO])(?:
      (?P<range>  n%?[-t]n% | n%\|n% | (?<=[L:])n\|n%       # 20-25%, 20% - 25%, THC: 20 - 25%
                | nM?tnM | n-nM | (?<=[L:])n\|nM            # 5 to 10mg, 840-890mg/g, THC 9 - 10mg
                | (?<=b)n[M%]?&n[M%] )                      # between 60 and 70%
    | (?P<list>   rM | n(?:/n){1,4}M )                      # 50:50mg, 10/100mg
    | (?P<ratio>  n[t/]n(?=\)?\(?L[:/t]L) | (?<=L[:/]L)n[t/]n(?!M) | ntn(?=w?\)) )  # 1/1 THC/CBD, (1 to 1)
    | (?P<advice> [nN][-t?][nN](?=[PS]) | NN(?=[PS]) )      # 1-2 gummies
    | (?P<g>      (?:[nN]&a)?fo?a?-?G | [nN]-?G | ad?G )    # one and a half grams, 1-gram, a full gram
    | (?P<y>      [nNf]-?FZ )                               # 12 fl oz
    | (?P<u>      (?:[nN]|fo?a?)-?Z )                       # 1 oz, half an ounce
    | (?P<m>      [nN]-?M | n(?=LM) | (?<=ML[&/:,])n(?=L) ) # 10mg, 10 THC mg, 500mg THC + 500 CBD
    | (?P<p>      n% )
    | (?P<l>      [nNf]-?V )
    | (?P<C>      [nN]-?[ck] | [kK]o[nN](?![-GM])           # 10pk, two-pack, pack of 2
                | O(?![-wS]) )                              # single
    | (?P<factor> (?<=nx)n | n(?=xn) )                      # 10 x 0.35
    | (?P<s>      [fGZ] )                                   # eighth, 1/8, gram, ounce
    )""",
    re.VERBOSE,
)


@dataclass(slots=True)
class Item:
    """A token, or a quantity made of several. Binding fills in its label and scope, and widens its span."""

    symbol: str
    word: str
    first: int  # the span, in tokens
    last: int
    value: float = 0.0
    high: float | None = None  # of a range
    label: str = ""
    scope: str = ""

    def reach(self, other: "Item") -> None:
        self.first, self.last = min(self.first, other.first), max(self.last, other.last)


def find_items(tokens: Tokens) -> list[Item]:
    symbols, words, _ = tokens
    items: list[Item] = []
    done = 0
    for match in _QUANTITY.finditer(symbols):
        start, end = match.span()
        items += [Item(symbols[at], words[at], at, at) for at in range(done, start)]
        items += _quantity(match.lastgroup or "", match[0], words[start:end], start)
        done = end
    return items + [Item(symbols[at], words[at], at, at) for at in range(done, len(symbols))]


def _quantity(kind: str, symbols: str, words: list[str], first: int) -> list[Item]:
    last = first + len(words) - 1
    values = [number(word) for symbol, word in zip(symbols, words, strict=True) if symbol in "nNf"]
    if kind == "advice" or (kind == "C" and words[-1] == "packs"):  # "100 Packs" is never this package
        return [Item("j", "", first, last)]
    if kind == "ratio":
        return [Item("r", ":".join(f"{value:f}" for value in values), first, last)]
    if kind == "range":
        return _range(symbols, words, values[0], values[1], first)
    if kind == "factor":  # below 1, it can only be grams
        return [Item("g" if 0 < values[0] < 1 else "n", words[0], first, last, values[0])]
    if kind == "list":
        amounts = [Item("m", "", first, last, value) for value in values or ratio_parts(words[0])]
        return [item for amount in amounts for item in (Item("/", "/", first, last), amount)][1:]
    return [Item(kind, words[-1], first, last, sum(values) if values or kind == "s" else 1.0)]


def _range(symbols: str, words: list[str], low: float, high: float, first: int) -> list[Item]:
    last, unit = first + len(words) - 1, "p" if symbols[-1] == "%" else "m"
    spaced = symbols == "n|nM"  # such a dash also parts a name's figures: "CBD 20 - 500mg"
    if spaced and low == high:
        return [Item(unit, "", first, last, high)]
    if low < high and not (spaced and 0 < 2 * low < high):
        return [Item(unit, "", first, last, low, high)]
    return [Item("n", words[0], first, first), Item(unit, "", last - 1, last, high)]  # "10-10mg gummies"


def ratio_parts(word: str) -> list[float]:
    return [float(part) for part in word.split(":")]
