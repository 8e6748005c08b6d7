"""What a source states as a label and a value. The label gives the meaning, and may give the unit."""

import re
from functools import lru_cache
from typing import NamedTuple

from leafly_crawler.schema.attributes import parsed
from mapreduce_jobs.sectors.common.findings import FIELD
from mapreduce_jobs.sectors.common.words import Words, label_key

_UNITS = {
    "mg/mL": "mgml mgperml",
    "mg/g": "mgg mgperg mgpergram",
    "mg": "mg milligrams",
    "mL": "ml millilitres milliliters",
    "cl": "cl",
    "oz": "oz ounces",
    "g": "g gram grams",
    "%": "percent percentage pct",
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings.split()}
# The keys that only say where a product's own facts stand. Under any other, as in rating/count, a label is not its own.
_PARENT = (
    r"(?:product_?)?(?:product|item|variant|variation|option|spec|specification|attr|attribute|properties|detail|fact"
    r"|feature|info|data|meta|metafield|custom|field|potency|cannabinoid|lab|lab_?result)s?"
)
_PREFIX = re.compile(rf"^(?:{_PARENT}[/.])*(?:attribute_)?(?:pa_)?", re.IGNORECASE)  # the last two are WooCommerce's
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+|\d+")


class Fact(NamedTuple):
    meaning: str  # the label's class in the sector's labels.txt
    label: str
    value: str
    unit: str  # the label's, as in "Strength (mg)"; empty if it gives none

    @property
    def origin(self) -> str:
        return FIELD

    @property
    def text(self) -> str:
        return f"{self.label}: {self.value}"


def read_facts(attributes: str | None, words: Words) -> tuple[Fact, ...]:
    """Those whose labels the sector knows, with an option's own first."""
    facts = []
    for label, value in parsed(attributes):
        if known := _meaning_and_unit(label, words):
            facts.append(Fact(known[0], label, value, known[1]))
    return tuple(facts)


@lru_cache(maxsize=4096)
def _meaning_and_unit(label: str, words: Words) -> tuple[str, str] | None:
    """A label is known whole or not at all, so that "Shipping weight" is no weight."""
    return _known(label, words) or _known(_PREFIX.sub("", label), words)  # "Pouches/can" has no parent


def _known(label: str, words: Words) -> tuple[str, str] | None:
    parts = [part.lower() for part in _WORD.findall(label.replace("%", " percent "))]
    for end in range(len(parts), 0, -1):
        meaning = words.labels.get(label_key(parts[:end]))
        rest = "".join(parts[end:]).removeprefix("in")
        if meaning and (not rest or rest in _UNIT_OF):
            return meaning, _UNIT_OF.get(rest, "")
    return None
