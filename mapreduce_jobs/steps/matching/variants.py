"""Split the listings of each name into products, by their sizes and other traits."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from operator import itemgetter

from mapreduce_jobs.sectors.common.matching import Matching
from mapreduce_jobs.steps.matching import names
from mapreduce_jobs.steps.matching.filling import Traits, filled
from mapreduce_jobs.steps.matching.grouping import Name
from mapreduce_jobs.steps.matching.habits import FEWEST_NAMES, habits
from mapreduce_jobs.steps.matching.spellings import Block, Spelling

StoresOf = Callable[[list[Spelling]], set[int]]
# A spelling's number, its product as text, the method, and whether it says too little to be followed between stores.
Match = tuple[int, str, str, bool]


def matches(spellings: list[Spelling], blocks: list[Block], stores_of: StoresOf, matching: Matching) -> Iterator[Match]:
    by_name: defaultdict[Name, list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        by_name[spelling.name.leader or spelling.name].append(spelling)

    if matching.telling is not None:
        telling, stores = frozenset(map(names.spelling, matching.telling)), cache(lambda name: stores_of(by_name[name]))
        plain_names: dict[Name, Name] = {}
        for block in blocks:
            if len(block) > FEWEST_NAMES:
                plain_names |= habits(block, stores, telling)
        for name, plain in plain_names.items():
            while plain in plain_names:
                plain = plain_names[plain]
            by_name[plain] += by_name.pop(name)

    for name, same in by_name.items():
        if len(same) > 1:
            yield from _split(name, same, stores_of)
            continue
        (only,) = same
        identity = only.details.identity
        is_unsure = not only.shows_brand or identity.is_vague or (identity.needs_size and not identity.traits[0])
        yield _match(only, _product(only), only.name.method, is_unsure)


def _split(name: Name, spellings: list[Spelling], stores_of: StoresOf) -> Iterator[Match]:
    shows_brand = any(spelling.shows_brand for spelling in spellings)
    variants: defaultdict[Traits, list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        identity = spelling.details.identity
        if not shows_brand or identity.is_vague:
            yield _match(spelling, _product(spelling), spelling.name.method, True)
            continue
        # Words of habit and a brand's later words may be left out like a trait: "Fern" may be "Fern Valley".
        habit = (spelling.name.leader or spelling.name).words - name.words
        variants[*identity.traits, habit, frozenset(enumerate(spelling.brand))].append(spelling)
    settled = filled(list(variants), lambda traits: stores_of(variants[traits]))

    # A product is named after its commonest variant, so that a rare newcomer does not move its id.
    ranked = [(-sum(each.listings for each in same), _product(same[0]), traits) for traits, same in variants.items()]
    commonest: dict[Traits, str] = {}
    for _, own, traits in sorted(ranked, key=itemgetter(0, 1)):
        whole, has_open_size = settled[traits]
        product = commonest.setdefault(whole, own)
        for spelling in variants[traits]:
            is_unsized = has_open_size or (spelling.details.identity.needs_size and not whole[0])
            yield _match(spelling, product, spelling.name.method if own == product else "inferred", is_unsized)


def _match(spelling: Spelling, product: str, method: str, is_unsure: bool) -> Match:
    if is_unsure and spelling.catalogue_id and spelling.name.words:  # the catalogue says what the listing does not
        return spelling.number, f"{product}#{spelling.catalogue_id}", method, False
    return spelling.number, product, method, is_unsure


def _product(spelling: Spelling) -> str:
    name = spelling.name.leader or spelling.name
    return f"{''.join(spelling.brand)}|{spelling.shelf}|{name.text}|{spelling.details.text}"
