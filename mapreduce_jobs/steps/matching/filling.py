"""Decide what a listing leaves unsaid from the other listings of its name. Nothing that it states is ever changed."""

from collections.abc import Callable, Sequence

from mapreduce_jobs.sectors.common.matching import UNSTATED, Trait

Traits = tuple[Trait, ...]

# A name with more variants than this is too common to settle anything, and comparing them would not be linear.
MOST_VARIANTS = 100


def filled(variants: Sequence[Traits], stores: Callable[[Traits], set[int]]) -> dict[Traits, tuple[Traits, bool]]:
    """Each variant with what it can be taken to say, and whether it might be any of several sizes.

    A gap is filled only if all the variants that fit agree on it. Only stated values fill gaps, so there are no chains.
    """
    if len(variants) == 1:
        return {variants[0]: (variants[0], False)}
    if len(variants) > MOST_VARIANTS:
        return {variant: (variant, not variant[0]) for variant in variants}
    fitting: dict[Traits, list[Traits]] = {variant: [] for variant in variants}
    for number, variant in enumerate(variants):
        for other in variants[:number]:
            if all(own <= its or its <= own for own, its in zip(variant, other, strict=True)):
                fitting[variant].append(other)
                fitting[other].append(variant)
    # A variant that may be any of several sizes says nothing about one of them.
    adrift = {variant for variant, others in fitting.items() if not variant[0] and _settled(others, 0) is None}
    for variant in variants:
        fitting[variant] = [other for other in fitting[variant] if other not in adrift or not variant[0]]
    stores_of = {variant: stores(variant) for variant in variants}
    return {variant: _filled(variant, others, stores_of) for variant, others in fitting.items()}


def _filled(variant: Traits, fitting: list[Traits], stores: dict[Traits, set[int]]) -> tuple[Traits, bool]:
    if not fitting:
        return variant, False
    # A store that lists both tells us that they are two products. Where the size is stated, it takes half of the
    # variant's stores, since any one may list a product twice.
    enough = len(stores[variant]) / 2 if variant[0] else 1
    beside = [other for other in fitting if len(stores[variant] & stores[other]) >= enough]
    traits = []
    for place, own in enumerate(variant):
        fullest = _settled(fitting, place)
        is_denied = any(own < other[place] for other in beside)
        traits.append(fullest if fullest and own < fullest and not is_denied else own)
    return tuple(traits), not traits[0] and any(other[0] for other in fitting)


def _settled(variants: list[Traits], place: int) -> Trait | None:
    """The most that these say of one trait; None if they disagree."""
    fullest = max((variant[place] for variant in variants), key=len, default=UNSTATED)
    return fullest if all(variant[place] <= fullest for variant in variants) else None
