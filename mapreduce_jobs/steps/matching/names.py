"""Reduce a product's name to the words that tell it from others in its block."""

import re
from functools import lru_cache
from hashlib import blake2b
from operator import itemgetter
from typing import NamedTuple

from leafly_crawler.schema.accents import without_accents

SMOKED = frozenset(["flower", "preroll", "vape", "concentrate"])
LONGEST_NAME = 300

_SAME_MEANING = {
    "preroll": "pre ?[-–]?roll(?:s|ed)?|joints?",
    "disposable": "all[ -]?in[ -]?one|aio|disposables",
    "prepack": "pre ?-?pack(?:ed|aged|s)?",
}
_PHRASE = "|".join(f"(?P<{word}>{spellings})" for word, spellings in _SAME_MEANING.items())
_TOKEN = re.compile(
    rf"\b(?:{_PHRASE})\b|[(\[](?P<letter>[ish])(?:/[ish])?[)\]]|(?P<word>[^\W\d_]+(?:\+(?!\w))?)"
    r"|(?P<number>\d+/\d+(?![\d.]* ?mg)|\d+(?::\d+)+|\d{1,3}(?:,\d{3})+|\d*\.\d+|\d+)"
    r"(?:[ -]?(?P<unit>%|(?:mg|g|grams?|gr|oz|ml|pk|pack|ct|count|pcs?|pieces?|th|x(?= ?[\d.]))(?![a-wyz])))?"
)
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")  # what a site adds to keep a URL unique
_DOUBLED = re.compile(r"([a-z])\1+")
_NUMERAL = re.compile("[ivx]{2,}|x+[sl]")
_first_letter = itemgetter(1)

_TYPE_LETTERS = {"i": "indica", "s": "sativa", "h": "hybrid"}
_TYPES = frozenset(_TYPE_LETTERS.values())
_FILLER = "the a an and by with of w cannabis marijuana thc each ea total mg dominant dom"
_SAID_BY_WEIGHT = "oz ounce eighth 1/8 1/4 1/2 half quarter gram grams"
_SAID_BY_COUNT = "pack pk ct"
_SAID_BY_FORM = {
    "flower": "flower bud buds prepack jar bag",
    "preroll": "preroll flower single",
    "vape": "vape cartridge cartridges cart carts 510",
    "concentrate": "concentrate extract",
    "edible": "edible edibles gummy gummies gummi infused",
    "beverage": "beverage drink infused",
    "tincture": "tincture",
    "capsule": "capsule capsules caps",
    "topical": "topical",
}


class Block(NamedTuple):
    """What a block's key says about its listings, so that their names need not."""

    form: str = ""
    grams: float = 0
    pieces: float = 1
    doses: tuple[float, ...] = ()  # milligrams or millilitres

    def says(self, number: float, unit: str) -> bool:
        if unit == "%":
            return self.form in SMOKED  # there it is one batch's potency
        if unit[0] in "pcx":
            return number == self.pieces
        in_grams = {"oz": number * 28, "mg": number / 1000, "th": 28 / max(number, 1)}.get(unit, number)
        if self.grams and unit != "ml" and self._whole_or_piece(in_grams, self.grams):
            return True
        return unit[0] == "m" and any(self._whole_or_piece(number, dose) for dose in self.doses)

    def _whole_or_piece(self, number: float, whole: float) -> bool:
        return abs(number - whole) <= whole / 50 or abs(number * self.pieces - whole) <= whole / 50


def folded(text: str) -> str:
    """In lower case, without accents, apostrophes or trademark signs."""
    if not text.isascii():
        text = without_accents(re.sub("[™®©’]", "", text))
        text = text.replace("\u2044", "/")
    return text.casefold().replace("'", "")


def telling_words(name: str, brand: str | None, block: Block) -> tuple[list[str], str]:
    """The name's words in order, less the brand and what the block says; and a smoked product's strain type apart.

    Any other number stays, so that numbered cultivars, and sizes that extraction could not settle, keep products apart.
    """
    if len(name) > LONGEST_NAME:  # a description that stands in for a name matches only itself
        return [blake2b(name.encode(), digest_size=8).hexdigest()], ""
    dropped = _dropped_words(block.form, block.grams > 0, block.pieces > 1)
    words = []
    for token in _TOKEN.finditer(_UUID.sub("", folded(name))):
        word = token["word"] or _other_word(token, block)
        if word and word not in dropped:
            words.append(_spelling(word))
    words = _without_brand(words, brand) if brand else words
    if block.form not in SMOKED or _TYPES.isdisjoint(words):
        return words, ""
    types = _TYPES.intersection(words)
    return [word for word in words if word not in types], " ".join(sorted(types - {"hybrid"})) or "hybrid"


def run_together(words: list[str]) -> str:
    """Grand Daddy and Granddaddy come out alike; numbers stay apart."""
    return _DOUBLED.sub(_first_letter, "".join([word if word.isalpha() else f" {word} " for word in words]))


def _other_word(token: re.Match[str], block: Block) -> str | None:
    number, unit, letter = token.group("number", "unit", "letter")
    if not number:
        return _TYPE_LETTERS[letter] if letter else token.lastgroup
    if not unit or "/" in number or ":" in number:
        return number
    amount = float(number.replace(",", ""))
    return None if block.says(amount, unit) else f"{amount:g}{'pk' if unit[0] in 'pcx' else unit[:2].rstrip('r')}"


@lru_cache
def _dropped_words(form: str, weighed: bool, counted: bool) -> frozenset[str]:
    return frozenset(
        f"{_FILLER} {_SAID_BY_FORM.get(form, '')} {_SAID_BY_WEIGHT * weighed} {_SAID_BY_COUNT * counted}".split()
    )


@lru_cache(maxsize=1 << 16)
def _spelling(word: str) -> str:
    """Cookies, cookie and cookiez are one word, and so are zkittlez and zkitles."""
    if _NUMERAL.fullmatch(word):
        return f"{word}{len(word)}"  # a numeral or a shirt size, in which every letter counts
    if len(word) < 4 or not word.isalpha():
        return word
    stem = _DOUBLED.sub(_first_letter, word).rstrip("sz") or word
    return stem.removesuffix("y").removesuffix("ie") + "i" if stem.endswith(("y", "ie")) else stem


def _without_brand(words: list[str], brand: str) -> list[str]:
    """Take out the brand once: in "Cookies Thin Mint Cookies" the second is the cultivar's."""
    for spelling in _brand_spellings(brand):
        if spelling[0] in words:
            for start in range(len(words)):
                if words[start : start + len(spelling)] == spelling:
                    return words[:start] + words[start + len(spelling) :]
    return words


@lru_cache(maxsize=1 << 14)
def _brand_spellings(brand: str) -> list[list[str]]:
    """The brand in full, then cut short as stores cut it: "Jetty Extracts", "Jetty"."""
    words, _ = telling_words(brand, None, Block())
    return [words[:length] for length in range(len(words), 0, -1)] + ([["".join(words)]] if len(words) > 1 else [])
