"""Read each distinct way in which listings spell a product."""

from collections.abc import Hashable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import Codes
from mapreduce_jobs.sectors.common.matching import Identity, Matching
from mapreduce_jobs.stats.groups import Groups, Mask
from mapreduce_jobs.steps.matching.blocks import filed_under, listed_names, shelves
from mapreduce_jobs.steps.matching.brands import Brands
from mapreduce_jobs.steps.matching.known_brands import Brand
from mapreduce_jobs.steps.matching.names import reader_of, spelling
from mapreduce_jobs.steps.matching.phrases import SEPARATOR, OwnWords, carries_brand, cut


class Details(NamedTuple):
    """All that a listing says besides its brand and its own name. Many products share one of these."""

    identity: Identity
    words: tuple[str, ...]  # the identity's, spelt one way
    text: str  # its traits, as an id holds them


class Spellings:
    """The attributes are columns, with one entry a spelling unless said otherwise."""

    def __init__(self, rows: pa.Table, brands: Brands, matching: Matching) -> None:
        facts = _distinct(rows["form"], *matching.facts(rows))
        found = _distinct(rows["brand"], listed_names(rows, matching), pa.array(facts.ids), rows["source_product_id"])
        self.of_row: Codes = found.ids
        self.listings: Codes = found.count()
        written, names, fact_codes, self.catalogue_ids = (column.combine_chunks() for column in found.table().columns)
        forms = rows["form"].take(found.member).combine_chunks()

        read = list(map(brands.read, written.to_pylist(), names.to_pylist(), forms.to_pylist()))
        numbers: dict[Brand, int] = {}
        self.brand_codes: Codes = np.array([numbers.setdefault(each[0], len(numbers)) for each in read], np.int64)
        self.brands: list[Brand] = list(numbers)  # the distinct ones
        brand_words = np.array(list(map(len, self.brands)), np.int64)[self.brand_codes]
        families = pa.array(["".join(brand[:1]) for brand in self.brands], pa.string()).take(self.brand_codes)
        shelf = shelves(rows, matching).take(found.member)
        self.shelves = pc.if_else(brand_words > 0, filed_under(forms, matching), shelf).combine_chunks()
        self.blocks: Codes = _distinct(families, self.shelves).ids

        self.own: OwnWords  # one entry a word
        self.own, others = cut([each[1] for each in read], forms, reader_of(matching))
        self.shows_brand: Mask = np.array([each[2] for each in read], np.bool_) | carries_brand(self.own, brand_words)

        is_named = np.bincount(self.own.owners, minlength=found.size) > 0
        said = _distinct(fact_codes, others, pa.array(is_named))
        values = list(zip(*facts.table().to_pydict().values(), strict=True))
        self.details_codes: Codes = said.ids
        self.details = [  # the distinct ones
            _details(matching, tokens, named, *values[code])
            for code, tokens, named in zip(*said.table().to_pydict().values(), strict=True)
        ]

    def products(self, names: pa.Array) -> pa.Array:
        """What each would be as a product of its own, given the text of its name."""
        brands = pa.array(map("".join, self.brands), pa.string()).take(self.brand_codes)
        details = pa.array([each.text for each in self.details], pa.string()).take(self.details_codes)
        return pc.binary_join_element_wise(brands, self.shelves, names, details, "|")

    def say_too_little(self) -> Mask:
        """To be followed between stores, unless other listings fill the gap."""
        identities = (each.identity for each in self.details)
        is_open = [each.is_vague or (each.needs_size and not each.traits[0]) for each in identities]
        return ~self.shows_brand | np.array(is_open, np.bool_)[self.details_codes]


def _distinct(*columns: pa.ChunkedArray | pa.Array) -> Groups:
    names = [str(number) for number in range(len(columns))]
    return Groups(pa.table(list(columns), names), names)


@lru_cache(maxsize=1 << 14)
def _details(matching: Matching, tokens: str, is_named: bool, form: str, *facts: Hashable) -> Details:
    wording = reader_of(matching).wording(filter(None, tokens.split(SEPARATOR)))
    identity = matching.identify(form, wording, is_named, *facts)
    return Details(identity, tuple(map(spelling, identity.words)), "|".join(map(_text, identity.traits)))


@lru_cache(maxsize=1 << 14)
def _text(value: Hashable) -> str:
    """The same in every process, whatever the order of a set, and for 1 as for 1.0."""
    if isinstance(value, frozenset):
        return ",".join(sorted(map(_text, value)))
    if isinstance(value, tuple):
        return f"({' '.join(map(_text, value))})"
    return f"{value:g}" if isinstance(value, int | float) else str(value)
