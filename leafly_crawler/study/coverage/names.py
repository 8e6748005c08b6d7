"""Business names without their legal form, their trade's words and their branch."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rapidfuzz.fuzz import ratio

from leafly_crawler.schema.places import STATE_NAMES, slugify

MAX_WORDS = 12

_LEGAL = set("llc inc incorporated corp corporation co company ltd limited lp llp pllc the and a of".split())
_TRADE = set(
    """cannabis canna marijuana weed dispensary dispensaries store shop retail retailer delivery storefront
    medical med recreational rec adult use group holdings enterprises ventures investment investments management
    collective vape vapes vapor smoke tobacco""".split()
)
# So many businesses use these that one of them, within a longer name, shows nothing.
_COMMON = set("green high leaf bud buds herb herbal kush wellness health farm farms house best happy 420".split())
_ASIDE = re.compile(r"\(.*?\)|\[.*?\]|\b(?:now open|coming soon|grand opening)\b", re.IGNORECASE)
_ALIAS = re.compile(r"\bd[./]?b[./]?a\b\.?|;", re.IGNORECASE)
_BRANCH = re.compile(r"\s[-–—|@]|[-–—|:]\s")


@dataclass(frozen=True)
class Names:
    """All that one business is called."""

    cores: frozenset[str]  # each name's distinctive words, run together
    keys: frozenset[str]  # those, and each name whole: it may be all common words, or one word elsewhere
    parts: frozenset[str]  # those, and every telling run of words within the cores

    def overlap(self, other: "Names") -> bool:
        """One name is the other, or is found within it."""
        return bool(self.keys & other.parts or other.keys & self.parts)

    def similarity(self, other: "Names") -> float:
        """From 0 to 100."""
        if self.keys & other.keys:
            return 100
        return max((ratio(ours, theirs) for ours in self.cores for theirs in other.cores), default=0)

    def agree(self, other: "Names") -> bool:
        return self.overlap(other) or self.similarity(other) >= 85


def read_names(names: Iterable[str], city: str, state: str) -> Names:
    places = [slugify(place) for place in (city, state, STATE_NAMES.get(state, "")) if place]
    cores: set[str] = set()
    keys: set[str] = set()
    parts: set[str] = set()
    for name in (alias for text in names for alias in _ALIAS.split(_ASIDE.sub(" ", text))):
        pieces = _BRANCH.split(name)
        brand = next((piece for piece in pieces if _distinctive(piece, places)), name)
        words = _distinctive(brand, places)
        whole = [word for word in _words(brand).split("-") if word not in _LEGAL]
        cores |= {"".join(words)} - {""}
        keys |= cores | {"".join(whole)} - {""}
        parts |= _runs(words)
    return Names(frozenset(cores), frozenset(keys), frozenset(parts | keys))


def _words(name: str) -> str:
    return slugify(name.replace(".", ""))


def _distinctive(name: str, places: list[str]) -> list[str]:
    text = f"-{_words(name)}-"
    for place in places:
        text = text.replace(f"-{place}-", "-")
    return [word for word in text.split("-") if word and word not in _LEGAL | _TRADE][:MAX_WORDS]


def _runs(words: list[str]) -> set[str]:
    runs = {"".join(words[start:end]) for start in range(len(words)) for end in range(start + 1, len(words) + 1)}
    return {run for run in runs if len(run) > 2 and run not in _COMMON}
