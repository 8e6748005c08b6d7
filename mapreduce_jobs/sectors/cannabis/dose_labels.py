"""Which cannabinoid each of a listing's milligram figures is of."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.label_groups import MIXED, OTHER
from mapreduce_jobs.sectors.cannabis.columns import MEASURED_MINORS
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.cannabis.reading import Reading
from mapreduce_jobs.sectors.common.found import DESCRIPTION, near

MEASURED = ("thc", "cbd", *MEASURED_MINORS)
BARE = "mg_bare"
_OTHER_INTOXICANTS = {"delta8", "delta10", "hhc", "thcp", "thco"}


def with_labels(amounts: list[Figure], listing: Listing, ratio: Figure | None) -> list[Figure]:
    """The amounts, each with a label: MIXED where it cannot be told."""
    labelled = [amount for amount in amounts if amount.label in MEASURED]
    bare = [a for a in amounts if a.label in ("", "concentrate") and not _is_sum(a, labelled)]
    if ratio and (paired := _paired_with_ratio(bare, ratio)):
        return paired + labelled
    label = _bare_label(listing, ratio, labelled) if bare else ""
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


def _bare_label(listing: Listing, ratio: Figure | None, labelled: list[Figure]) -> str:
    """Milligrams with no label are THC, unless the product is sold as something else or as a mixture."""
    named, described, listed = map(_named_in, (listing.name, listing.description, listing.category))
    if free := stated_thc_free(listing):
        named, described = named - {"thc"}, described - {"thc"}
    measured = {amount.label for amount in labelled}
    apart = {amount.label for amount in labelled if amount.origin != DESCRIPTION} - {"thc"}
    if ratio or len(named - apart) > 1:
        return MIXED
    if "thc" in named:
        return "thc"
    if named & (_OTHER_INTOXICANTS | {"cbda", "cbga"}):
        return OTHER
    if "cbd" in named | listed:
        return MIXED if "thc" in measured and "cbd" not in measured else "cbd"
    if "cbd" in measured and "thc" not in described:
        return "cbd"
    if free or any(cue.kind == "hemp" for cue in listing.name.cues + listing.category.cues):
        return "cbd" if described == {"cbd"} or "cbd" in measured else MIXED
    return MIXED if described == {"cbd"} else "thc"
