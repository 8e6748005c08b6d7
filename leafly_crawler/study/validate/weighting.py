"""Find the sample that coded listings were drawn in, which says what each of them stands for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from leafly_crawler.errors import InputError
from leafly_crawler.study.validate.design import Design
from leafly_crawler.study.validate.listings import MARK, Listing


@dataclass(frozen=True)
class Weighting:
    strata: dict[str, str]  # of the coded listings that are scored
    sizes: dict[str, int]
    seeds: list[int]  # empty for listings that the user chose
    cautions: list[str]


def weigh(coded: Mapping[str, Listing], designs: Sequence[Design], population: int, is_labelled: bool) -> Weighting:
    """`is_labelled`: the sheets have the item labels of a drawn sample. Samples of the same strata are pooled."""

    def held(design: Design) -> set[str]:
        return {key for key, mark in design.marks.items() if key in coded and coded[key][MARK] == mark}

    best = max(designs, key=lambda design: (len(held(design)), sum(design.sizes.values()) == population), default=None)
    used: list[Design] = []
    strata: dict[str, str] = {}
    for design in sorted(designs, key=lambda design: (-len(held(design)), len(design.strata))):
        if best and design.sizes == best.sizes and held(design) - strata.keys():
            used.append(design)
            strata |= {key: design.strata[key] for key in held(design)}
    if not best or len(strata) <= len(coded) / 2:
        if is_labelled or any(len(coded.keys() & design.strata) > len(coded) / 2 for design in designs):
            raise InputError(
                "These sheets were drawn from other listings than the run now holds, so they cannot be weighted. "
                "Score them against the run that they were drawn from."
            )
        caution = "These listings were not drawn by leafly validate, so they are not weighted, and may not be typical."
        return Weighting(dict.fromkeys(coded, ""), {"": population}, [], [caution])
    cautions = []
    if strays := sorted(coded.keys() - strata.keys()):
        cautions.append(f"Listings left out as changed or not in the sample: {len(strays):,}, such as {strays[0]}.")
    if (drawn_from := sum(best.sizes.values())) != population:
        cautions.append(f"The sample was drawn from {drawn_from:,} listings, and the run now has {population:,}.")
    if missed := sorted(best.sizes.keys() - strata.values()):
        share = sum(best.sizes[stratum] for stratum in missed) / drawn_from
        cautions.append(
            f"No listing was coded of {', '.join(missed)}, so the figures leave out {share:.1%} of the run."
        )
    return Weighting(strata, best.sizes, sorted({design.seed for design in used}), cautions)
