"""Reduce a product's name to the words that tell it from others in its block."""

import re
from functools import cache, lru_cache
from hashlib import blake2b
from operator import itemgetter

from leafly_crawler.schema.accents import without_accents
from mapreduce_jobs.sectors.common.matching import Block, Matching

LONGEST_NAME = 300

_WORD_OR_NUMBER = (
    r"(?P<word>[^\W\d_]+(?:\+(?!\w))?)"
    r"|(?P<number>\d+/\d+(?![\d.]* ?mg)|\d+(?::\d+)+|\d{1,3}(?:,\d{3})+|\d*\.\d+|\d+)"
    r"(?:[ -]?(?P<unit>%|(?:mg|g|grams?|gr|oz|ml|pk|pack|ct|count|pcs?|pieces?|th|x(?= ?[\d.]))(?![a-wyz])))?"
)
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")  # what a site adds to keep a URL unique
_DOUBLED = re.compile(r"([a-z])\1+")
_NUMERAL = re.compile("[ivx]{2,}|x+[sl]")
_first_letter = itemgetter(1)

_FILLER = frozenset("the a an and by with of w each ea total mg".split())


def folded(text: str) -> str:
    """In lower case, without accents, apostrophes or trademark signs."""
    if not text.isascii():
        text = without_accents(re.sub("[™®©’]", "", text))
        text = text.replace("\u2044", "/")
    return text.casefold().replace("'", "")


def telling_words(name: str, brand: str | None, block: Block, matching: Matching) -> tuple[list[str], str]:
    """The name's words in order, less the brand and what the block says; and its variety apart.

    Any other number stays, so that numbered names, and sizes that extraction could not settle, keep products apart.
    """
    if len(name) > LONGEST_NAME:  # a description that stands in for a name matches only itself
        return [blake2b(name.encode(), digest_size=8).hexdigest()], ""
    words = []
    for token in _token(matching).finditer(_UUID.sub("", folded(name))):
        word = token["word"] or _other_word(token, block, matching)
        if word and word not in _FILLER and word not in block.dropped_words:
            words.append(_spelling(word))
    words = _without_brand(words, brand, matching) if brand else words
    if block.varieties.isdisjoint(words):
        return words, ""
    named = block.varieties.intersection(words)
    return [word for word in words if word not in named], block.variety(named)


def run_together(words: list[str]) -> str:
    """Grand Daddy and Granddaddy come out alike; numbers stay apart."""
    return _DOUBLED.sub(_first_letter, "".join([word if word.isalpha() else f" {word} " for word in words]))


def _other_word(token: re.Match[str], block: Block, matching: Matching) -> str | None:
    number, unit, letter = token.group("number", "unit", "letter")
    if not number:
        return matching.letters[letter] if letter else token.lastgroup
    if not unit or "/" in number or ":" in number:
        return number
    amount = float(number.replace(",", ""))
    return None if block.says(amount, unit) else f"{amount:g}{'pk' if unit[0] in 'pcx' else unit[:2].rstrip('r')}"


@cache
def _token(matching: Matching) -> re.Pattern[str]:
    phrases = "|".join(f"(?P<{word}>{spellings})" for word, spellings in matching.same_meaning.items()) or "(?!)"
    letter = f"(?:{'|'.join(matching.letters) or '(?!)'})"
    return re.compile(rf"\b(?:{phrases})\b|[(\[](?P<letter>{letter})(?:/{letter})?[)\]]|{_WORD_OR_NUMBER}")


@lru_cache(maxsize=1 << 16)
def _spelling(word: str) -> str:
    """Cookies, cookie and cookiez are one word, and so are zkittlez and zkitles."""
    if _NUMERAL.fullmatch(word):
        return f"{word}{len(word)}"  # a numeral or a shirt size, in which every letter counts
    if len(word) < 4 or not word.isalpha():
        return word
    stem = _DOUBLED.sub(_first_letter, word).rstrip("sz") or word
    return stem.removesuffix("y").removesuffix("ie") + "i" if stem.endswith(("y", "ie")) else stem


def _without_brand(words: list[str], brand: str, matching: Matching) -> list[str]:
    """Take out the brand once: in "Cookies Thin Mint Cookies" the second is the product's."""
    for spelling in _brand_spellings(brand, matching):
        if spelling[0] in words:
            for start in range(len(words)):
                if words[start : start + len(spelling)] == spelling:
                    return words[:start] + words[start + len(spelling) :]
    return words


@lru_cache(maxsize=1 << 14)
def _brand_spellings(brand: str, matching: Matching) -> list[list[str]]:
    """The brand in full, then cut short as stores cut it: "Jetty Extracts", "Jetty"."""
    words, _ = telling_words(brand, None, matching.block("", ()), matching)
    return [words[:length] for length in range(len(words), 0, -1)] + ([["".join(words)]] if len(words) > 1 else [])
