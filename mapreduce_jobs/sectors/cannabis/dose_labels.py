"""Which cannabinoid each of a listing's milligram figures is of."""

import re

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.label_groups import MIXED, OTHER
from mapreduce_jobs.sectors.cannabis.columns import MEASURED_MINORS
from mapreduce_jobs.sectors.cannabis.listing import Listing, Potencies
from mapreduce_jobs.sectors.cannabis.reading import Reading
from mapreduce_jobs.sectors.common.found import DESCRIPTION, near

MEASURED = ("thc", "cbd", *MEASURED_MINORS)
BARE = "mg_bare"
_OTHER_INTOXICANTS = {"delta8", "delta10", "hhc", "thcp", "thco"}
_DELTA_9 = re.compile(r"(?:delta|[dδ∆])\W?9", re.IGNORECASE)


def with_labels(
    amounts: list[Figure], listing: Listing, potencies: Potencies, ratio: Figure | None, form: str
) -> list[Figure]:
    """The amounts, each with a label: MIXED where it cannot be told."""
    if sells_isomer(listing):
        amounts = [amount._replace(label=OTHER) if is_plain_thc(amount) else amount for amount in amounts]
    labelled = [amount for amount in amounts if amount.label in MEASURED]
    bare = [a for a in amounts if a.label in ("", "concentrate") and not _is_sum(a, labelled)]
    if ratio and (paired := _paired_with_ratio(bare, ratio)):
        return paired + labelled
    label = _bare_label(listing, potencies, ratio, labelled, form) if bare else ""
    kept = []
    for amount in amounts:
        if amount not in bare:
            kept.append(amount)
        # "100mg" in the name is the "100mg CBD" of the description, said again.
        elif label in (same := {other.label for other in labelled if other.value == amount.value}) or not same:
            kept.append(amount._replace(label=label, rule=BARE))
    return kept


def stated_thc_free(listing: Listing) -> Figure | None:
    figures = listing.name.figures + listing.description.figures
    if any(figure.label in _OTHER_INTOXICANTS for figure in figures):
        return None
    return next((figure for figure in figures if (figure.unit, figure.label) == ("none", "thc")), None)


def _is_sum(amount: Figure, labelled: list[Figure]) -> bool:
    """A "200mg" beside "100mg THC, 100mg CBD" is both together."""
    for scope in {other.scope for other in labelled}:
        parts = {other.label: other.value for other in labelled if other.scope == scope}
        if len(parts) > 1 and near(sum(parts.values()), amount.value, 0.001):
            return True
    return False


def _paired_with_ratio(bare: list[Figure], ratio: Figure) -> list[Figure]:
    """In "2:1 CBD:THC Gummies 200mg/100mg", amounts in the ratio's own proportion take its labels."""
    labels = ratio.label.split(":")
    bare = [amount for amount in bare if amount.origin == bare[0].origin]
    if not ratio.label or not in_proportion(bare, ratio):
        return []
    return [amount._replace(label=label) for amount, label in zip(bare, labels, strict=True)]


def in_proportion(amounts: list[Figure], ratio: Figure) -> bool:
    return len(amounts) == len(ratio.parts) and all(
        near(amount.value * ratio.parts[0], amounts[0].value * part, 0.1)
        for amount, part in zip(amounts, ratio.parts, strict=True)
    )


def _named_in(reading: Reading) -> set[str]:
    return {figure.label for figure in reading.figures if figure.unit == "mention"} - {"total_cannabinoids", "thca"}


def sells_isomer(listing: Listing) -> bool:
    """The name offers delta-8 or the like, and no THC beside it. Its description may still call that "THC"."""
    named = _named_in(listing.name)
    return bool(named & _OTHER_INTOXICANTS) and "thc" not in named


def is_plain_thc(figure: Figure) -> bool:
    """Said to be of THC, but not of delta-9 THC."""
    return figure.label == "thc" and not _DELTA_9.search(figure.text)


def _bare_label(listing: Listing, potencies: Potencies, ratio: Figure | None, labelled: list[Figure], form: str) -> str:
    """Milligrams with no label are THC, unless the product is sold as something else or as a mixture."""
    named, described, listed = map(_named_in, (listing.name, listing.description, listing.category))
    named |= _named_in(listing.variant)
    if free := stated_thc_free(listing):
        named, described = named - {"thc"}, described - {"thc"}
    measured = {amount.label for amount in labelled}
    apart = {amount.label for amount in labelled if amount.origin != DESCRIPTION} - {"thc"}
    if ratio or len(named - apart) > 1:
        return MIXED
    if "thc" in named:
        return "thc"
    cues = {cue.kind for cue in listing.name.cues + listing.category.cues}
    if "thc" not in described:
        cues |= {cue.kind for cue in listing.description.cues}
        if described & _OTHER_INTOXICANTS:
            return OTHER
    if named & (_OTHER_INTOXICANTS | {"cbda", "cbga"}):
        return OTHER
    if "cbd" in named | listed:
        return MIXED if "thc" in measured and "cbd" not in measured else "cbd"
    if "cbd" in measured and "thc" not in described:
        return "cbd"
    if "not cannabis" in cues:
        return OTHER
    if free or "hemp" in cues or (listing.fields.is_hemp_seller and "thc" not in measured):
        return "cbd" if described == {"cbd"} or "cbd" in measured else MIXED
    # Gummies "with CBN" have THC too, but a CBN tincture or patch may hold nothing else.
    minor_alone = named - apart and "thc" not in described and form in ("tincture", "topical")
    cbd_alone = described == {"cbd"} or (not potencies.thc and potencies.cbd_unit != "percent" and potencies.cbd)
    return MIXED if minor_alone or cbd_alone else "thc"
