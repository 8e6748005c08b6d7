"""Read each distinct way in which listings spell a product."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import filterfalse
from typing import NamedTuple

import pyarrow as pa

from leafly_crawler.schema.arrays import Codes
from mapreduce_jobs.sectors.common.matching import Identity, Matching
from mapreduce_jobs.stats.groups import Groups
from mapreduce_jobs.steps.matching.blocks import listed_names, shelves
from mapreduce_jobs.steps.matching.brands import Brands
from mapreduce_jobs.steps.matching.grouping import Name, Words, choose_leaders, typos_among
from mapreduce_jobs.steps.matching.known_brands import Brand
from mapreduce_jobs.steps.matching.names import Reader, spelling

# Without a brand, "Blue Dream" in two stores is two makers' product. A name this long carries its brand itself.
WORDS_THAT_NAME_A_BRAND = 4
MOST_WORDS_IN_ANY_ORDER = 10

Block = dict[Words, Name]


class Details(NamedTuple):
    """All that a listing says besides its brand and its own name. Many products share one of these."""

    identity: Identity
    words: tuple[str, ...]  # the identity's, spelt one way
    text: str  # its traits, as an id holds them


@dataclass(slots=True)
class Spelling:
    number: int
    listings: int
    brand: Brand
    shelf: str  # the form; with no brand, the whole block
    name: Name
    details: Details
    catalogue_id: str | None
    shows_brand: bool


def read_spellings(rows: pa.Table, brands: Brands, matching: Matching) -> tuple[list[Spelling], list[Block], Codes]:
    """The distinct spellings, the names of each block, and each row's number among the spellings."""
    known = _distinct([rows["form"], shelves(rows, matching), *matching.facts(rows)])
    facts = list(zip(*known.table().to_pydict().values(), strict=True))
    distinct = _distinct([rows["brand"], listed_names(rows, matching), pa.array(known.ids), rows["source_product_id"]])
    reader = _reader(matching)
    name_words = {form: reader.name_word(form) for form in {form for form, *_ in facts}}

    @cache
    def details_of(number: int, tokens: tuple[str, ...], is_named: bool) -> Details:
        form, _, *values = facts[number]
        identity = matching.identify(form, reader.wording(tokens), is_named, *values)
        return Details(identity, tuple(map(spelling, identity.words)), "|".join(map(_text, identity.traits)))

    blocks: defaultdict[tuple[Brand, str], Block] = defaultdict(dict)
    spellings: list[Spelling] = []
    columns = distinct.table().to_pydict().values()
    for count, written, text, number, catalogue_id in zip(distinct.count().tolist(), *columns, strict=True):
        form, shelf = facts[number][:2]
        name_word = name_words[form]
        brand, rest, is_sure = brands.read(written, text)
        tokens = reader.tokens(rest)
        own = tuple(filter(None, map(name_word, tokens)))
        details = details_of(number, tuple(filterfalse(name_word, tokens)), bool(own))
        in_order, shelf = own + details.words + _order_that_counts(own), form if brand else shelf
        block, words = blocks[brand[:1], shelf], frozenset(in_order)
        if name := block.get(words):
            name.orders.add(in_order)
        else:
            name = block[words] = Name(words, " ".join(sorted(words)), {in_order})
        name.listings += count
        if catalogue_id:
            name.catalogue_ids.add(catalogue_id)
        shows_brand = is_sure or _carries_brand(len(brand), own, reader.parts(rest), name_word)
        spellings.append(Spelling(len(spellings), count, brand, shelf, name, details, catalogue_id, shows_brand))

    crowded = [block for block in blocks.values() if len(block) > 1]
    typos = typos_among(set().union(*(words for block in crowded for words in block)))
    descriptive = frozenset(map(spelling, matching.descriptive))
    for block in crowded:
        choose_leaders(block.values(), typos, descriptive)
    return spellings, [block for (brand, _), block in blocks.items() if brand], distinct.ids


def _distinct(columns: list[pa.ChunkedArray]) -> Groups:
    names = [str(number) for number in range(len(columns))]
    return Groups(pa.table(columns, names), names)


def _order_that_counts(words: tuple[str, ...]) -> tuple[str, ...]:
    """One more word, where order tells: among numbers, and in a name so long that it lists other products."""
    if len(words) > MOST_WORDS_IN_ANY_ORDER:
        return ("-".join(words),)
    numbers = () if "".join(words).isalpha() else tuple(dict.fromkeys(filterfalse(str.isalpha, words)))
    return ("-".join(numbers),) if len(numbers) > 1 else ()


def _carries_brand(found: int, own: tuple[str, ...], parts: list[list[str]], name_word: Callable[[str], str]) -> bool:
    """Whether a name is long enough to hold a maker's, or has two parts that both tell: "Fern - Blue Dream"."""
    if found + sum(map(str.isalpha, set(own))) >= WORDS_THAT_NAME_A_BRAND:
        return True
    return len({frozenset(filter(str.isalpha, map(name_word, part))) for part in parts} - {frozenset()}) > 1


_reader = lru_cache(maxsize=4)(Reader)


@lru_cache(maxsize=1 << 14)
def _text(value: Hashable) -> str:
    """The same in every process, whatever the order of a set, and for 1 as for 1.0."""
    if isinstance(value, frozenset):
        return ",".join(sorted(map(_text, value)))
    if isinstance(value, tuple):
        return f"({' '.join(map(_text, value))})"
    return f"{value:g}" if isinstance(value, int | float) else str(value)
