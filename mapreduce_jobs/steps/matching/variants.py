"""Split the listings of one name into products, by their sizes and other traits."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter, itemgetter
from typing import NamedTuple

from mapreduce_jobs.sectors.common.matching import UNSTATED, Trait
from mapreduce_jobs.steps.matching.filling import Traits, filled
from mapreduce_jobs.steps.matching.grouping import Words
from mapreduce_jobs.steps.matching.known_brands import Brand
from mapreduce_jobs.steps.matching.spellings import Details


class Spelling(NamedTuple):
    number: int
    listings: int
    brand: Brand
    details: Details
    shows_brand: bool
    product: str  # what it would be on its own
    lines: Words  # its words that other spellings may leave out


class Match(NamedTuple):
    number: int
    named_after: int  # the spelling that gives the product its id
    is_inferred: bool
    says_too_little: bool  # to be followed between stores


def split(spellings: list[Spelling], stores_of: Callable[[Iterable[int]], set[int]]) -> Iterator[Match]:
    """Leaves out the spellings that nothing can be learnt about."""
    if not any(spelling.shows_brand for spelling in spellings):
        return
    have_lines = len({spelling.lines for spelling in spellings}) > 1
    variants: defaultdict[Traits, list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        if not spelling.details.identity.is_vague:
            variants[_traits(spelling, have_lines)].append(spelling)
    settled = filled(list(variants), lambda traits: stores_of(each.number for each in variants[traits]))

    # A product is named after its commonest variant, so that a rare newcomer does not move its id.
    firsts = {traits: min(same, key=attrgetter("product")) for traits, same in variants.items()}
    ranked = [(-sum(each.listings for each in variants[traits]), it.product, traits) for traits, it in firsts.items()]
    commonest: dict[Traits, Spelling] = {}
    for *_, traits in sorted(ranked, key=itemgetter(0, 1)):
        whole, has_open_size = settled[traits]
        first = commonest.setdefault(whole, firsts[traits])
        for spelling in variants[traits]:
            is_unsized = has_open_size or (spelling.details.identity.needs_size and not whole[0])
            yield Match(spelling.number, first.number, spelling.product != first.product, is_unsized)


def _traits(spelling: Spelling, have_lines: bool) -> Traits:
    """A line's name and a brand's later words may be left out like any detail: "Fern" may be "Fern Valley"."""
    identity = spelling.details.identity
    # A line shares a trait with the words that it may stand in place of: "Dusk Sugar" is not "Live Sugar".
    lines: tuple[Trait, Trait] = (spelling.lines | identity.kind, identity.sort) if have_lines else (UNSTATED, UNSTATED)
    return (*identity.traits, *lines, frozenset(enumerate(spelling.brand)))
