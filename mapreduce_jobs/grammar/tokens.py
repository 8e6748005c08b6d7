"""Split a text into tokens and give each a one-letter symbol, so that the grammar is patterns over symbols.

"10 gummies, 5mg THC each" is `nP,nMLe`.

    n number          N number in words   f fraction         r ratio         % percent
    G gram            M milligram         V millilitre       Z ounce         F fluid
    c count (pk, ct)  k pack              K package          U can or bar    P piece        S serving
    L cannabinoid     X other substance   A flower           B concentrate   d descriptor
    e each            q per               i in               T total         o of           x times
    a a, an           t to                b between          & and, with     v contains     ? or
    < at most         > at least          0 no               z free          j dosing verb  O single
    - hyphen          | separator         h time or kind     Y shared out    w any other word
    / , : ( ) as written
"""

import re
from functools import lru_cache
from typing import NamedTuple

CANNABINOIDS = {
    **dict.fromkeys(["thc", "tetrahydrocannabinol", "delta9", "delta9thc"], "thc"),
    **dict.fromkeys(["cbd", "cdb", "cannabidiol"], "cbd"),
    **dict.fromkeys(["tac", "cannabinoid", "cannabinoids"], "total_cannabinoids"),
    **dict.fromkeys(["delta8", "delta8thc"], "delta8"),
    **dict.fromkeys(["delta10", "delta10thc"], "delta10"),
    **{name: name for name in "thca thcv thcva thcp thco cbda cbdv cbg cbga cbn cbc cbt hhc".split()},
}
NUMBER_WORDS = {
    word: float(value)
    for value, word in enumerate(
        "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split(), 1
    )
} | {"twenty": 20.0, "thirty": 30.0, "forty": 40.0, "fifty": 50.0, "sixty": 60.0, "twin": 2.0, "dozen": 12.0}
NUMBER_WORDS |= {"pair of": 2.0, "duo of": 2.0, "trio of": 3.0}
FRACTION_WORDS = {"half": 0.5, "quarter": 0.25, "qtr": 0.25, "eighth": 0.125, "eigth": 0.125, "8th": 0.125}
FRACTION_WORDS |= {"½": 0.5, "¼": 0.25, "¾": 0.75, "⅛": 0.125}

_SPELLINGS = {
    "%": "% percent",
    "G": "g gr gm gms grm gram grams gramme grammes gramo gramos",
    "M": "mg mgs milligram milligrams miligram miligrams",
    "V": "ml mls milliliter milliliters millilitre millilitres cc",
    "Z": "oz ounce ounces",
    "F": "fl fluid",
    "c": "pk pks pck pak ct cnt count qty quantity",
    "k": "pack packs",
    "K": "package packages pkg bag bags tin tins jar jars box container pouch tube tub vial case carton paquete",
    "U": "can cans bottle bottles bar bars shot shots drink drinks beverage seltzer seltzers soda sodas",
    "P": """piece pieces pc pcs peice peices pice pices unit units pieza piezas gummy gummies gummie gummi gummis
        gomita gomitas chew chews candy candies mint mints lozenge lozenges troche troches pastille pastilles pearl
        pearls pip pips square squares cube cubes bite bites slice slices segment segments section sections cookie
        cookies brownie brownies caramel caramels chocolate chocolates truffle truffles taffy taffies jelly jellies
        cracker crackers treat treats cup cups lollipop lollipops sucker suckers belt belts ring rings bear bears worm
        worms edible edibles capsule capsules cap caps softgel softgels gelcap gelcaps tablet tablets tab tabs pill
        pills strip strips patch patches suppository suppositories stick sticks packet packets sachet sachets teabag
        teabags joint joints preroll prerolls roll rolls blunt blunts cone cones smokes minis shorties dogwalkers cart
        carts cartridge cartridges pod pods""",
    "S": """serving servings serv srv dose doses portion portions dropper droppers dropperful spray sprays pump pumps
        teaspoon tsp tspn tablespoon tbsp capful capfuls scoop squeeze squeezes activation actuation porción""",
    "X": """caffeine melatonin meletonin theanine l-theanine magnesium vitamin sodium potassium menthol lidocaine
        camphor ashwagandha valerian ginseng guarana taurine gaba curcumin kratom nicotine cacao cocoa off discount
        terpene terpenes terps myrcene limonene caryophyllene pinene linalool humulene terpinolene ocimene bisabolol
        nerolidol abv moisture higher more stronger""",
    "d": """full broad spectrum pure active activated nano hemp derived premium organic natural isolate fast acting
        sativa indica hybrid approximately approx about roughly just only precisely exactly whopping mini infused small
        individual individually wrapped soft sour bite-size bite-sized cannabis live cured solventless
        quality""",
    "h": "minute minutes min mins hour hours day days year years times flavors flavours varieties different",
    "A": "flower bud buds",
    "B": "concentrate distillate rosin resin hash kief oil diamonds wax badder extract",
    "e": "each ea every apiece both cada",
    "q": "per por",
    "i": "in",
    "T": "total totaling totalling totals net overall altogether",
    "Y": "split divided scored spread across",
    "o": "of de",
    "x": "x × *",
    "a": "a an",
    "O": "single",
    "t": "to",
    "b": "between",
    "&": "and & + with w plus y",
    "v": "contains contain containing has have holds delivers delivering offers provides includes is are at =",
    "?": "or",
    "<": "< ≤ under below upto",
    ">": "> ≥ over above least exceeding upwards",
    "0": "no zero non",
    "z": "free",
    "j": "take taking eat start begin consume try recommend recommended apply exceed",
    "-": "- – ‑",
    "|": "| ; • · —",
    "/": "/",
    ",": ",",
    ":": ":",
    "(": "( [ {",
    ")": ") ] }",
}
_SYMBOLS = (
    {word: symbol for symbol, words in _SPELLINGS.items() for word in re.findall(r"\S+", words)}
    | dict.fromkeys(CANNABINOIDS, "L")
    | dict.fromkeys(NUMBER_WORDS, "N")
    | dict.fromkeys(FRACTION_WORDS, "f")
    | {" - ": "|", " – ": "|", "up to": "<", "less than": "<", "per cent": "%", "in one": "q", "more than": ">"}
    | dict.fromkeys(["pre-roll", "pre-rolls", "pre roll", "pre rolls", "tea bag", "tea bags"], "P")
)

_DECIMAL = r"(?:\d{1,6}(?:\.\d{1,6})?|\.\d{1,3})"
_TOKEN = re.compile(
    rf"""(
      (?=[a-zδ∆])(?:
          (?:delta|[dδ∆])[- ]?(?:8|9|10)(?![\d.]|[ ]?(?:mg|%|g\b|pk|pack|ct))(?:[- ]?thc\b)?
        | (?:thc|cb[dg])-[avpo]\b | pre[- ]rolls?\b | tea[ ]bags?\b | up[ ]to\b | (?:less|more)[ ]than\b | l-theanine
        | (?:pair|duo|trio)[ ]of\b | bite-sized? | per[ ]cent\b | in[ ]one\b(?<!all[ ]in[ ]one)
        | (?<=\d)m?g(?=x|thc|cb) | x(?=[\d.])
        | [a-zà-ÿ]+(?:\d{{1,4}}(?![\d.,:/a-z]|[ ]?(?:%|mg)))?                     # GG4 and CO2 are words
      )
    | [#$][ ]?\d+(?:[.,]\d+)? | \d{{1,3}}g?['’]s\b                                # and so are "#4", "$5" and "10G's"
    | (?<![\d.])1[ -]1/[24](?![ -]?(?:g|oz|ounce))                              # and a paper's size
    | (?=[\d.])(?:
          (?!(?<=[a-z])\.){_DECIMAL}(?:[ ]?:[ ]?{_DECIMAL}){{1,5}}(?![\d%]|\.\d|[ -]?(?:g|grams?|pk|pack|ct|[ap]m)\b)
        | (?<![\d/])(?:1[/⁄](?:[23458]|10)|3[/⁄](?:[48]|10)|7/10)(?:th)?(?![\d/]|\.\d|[ ]?mg) | 8th\b
        | [1-9]\d{{0,2}}(?:,\d{{3}}){{1,2}}(?!\d)(?:\.\d{{1,6}})?
        | \d{{1,3}},\d{{1,2}}(?=[ ]?(?:%|m?g\b|ml\b))
        | \d+(?:\.\d+)?
        | (?<![a-z.!)])\.\d+ | \.\d\d?(?=g)
      )
    | [ ][-–][ ] | [^\s.~*"'’®™]
    )""",
    re.VERBOSE | re.ASCII,
)
_LONGEST_NUMBER = 12


class Tokens(NamedTuple):
    symbols: str
    words: list[str]  # in lower case
    parts: list[str]  # the text, cut so that token i is parts[2 * i + 1]


def tokenize(text: str) -> Tokens:
    parts = _TOKEN.split(text.replace("İ", "I").lower())  # İ is the one letter whose lower case is longer
    words = parts[1::2]
    known = _SYMBOLS.get
    return Tokens("".join([known(word) or ("w" if word.isalpha() else _symbol(word)) for word in words]), words, parts)


@lru_cache(maxsize=1 << 14)
def _symbol(word: str) -> str:
    if cannabinoid(word):
        return "L"
    if word[0] not in ".0123456789" or word[-1] == "s" or word.startswith(("1 1/", "1-1/")):
        return "w"
    if ":" in word:
        return "r"
    if "/" in word or "⁄" in word:
        return "f"
    return "n" if len(word) <= _LONGEST_NUMBER else "w"


def cannabinoid(word: str) -> str | None:
    """The cannabinoid that a token names, in any spelling: "Δ9-THC" is thc."""
    return CANNABINOIDS.get(word) or CANNABINOIDS.get(
        re.sub(r"^[dδ∆](?=\d)", "delta", word.replace("-", "").replace(" ", ""))
    )


def number(word: str) -> float:
    """The value of an n, N or f token."""
    if value := NUMBER_WORDS.get(word) or FRACTION_WORDS.get(word):
        return value
    if "/" in word or "⁄" in word:
        above, below = word.removesuffix("th").replace("⁄", "/").split("/")
        return int(above) / int(below)
    if "," in word:
        word = word.replace(",", "." if len(word.rpartition(",")[2]) < 3 else "")
    return float(word)
