"""Which cannabinoids a listing names, their stated ratio, and the balance of THC and CBD."""

import re

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.cannabis.columns import MEASURED, thc_cbd_class
from mapreduce_jobs.sectors.cannabis.listing import CannabisListing, Reading, of_unit
from mapreduce_jobs.sectors.common.findings import DERIVED, DESCRIPTION, Derived, Findings, near

OTHER_INTOXICANTS = {"delta6", "delta8", "delta10", "delta11", "hhc", "thcb", "thch", "thcjd", "thco", "thcp"}
_MAJOR = ("thc", "thca", "cbd", "total_cannabinoids")
_DELTA_9 = re.compile(r"(?:delta|[dδ∆])\W?(?:9|nine)", re.IGNORECASE)


def named_in(reading: Reading) -> set[str]:
    """The cannabinoids that a product could be sold as."""
    return {figure.label for figure in reading.figures if figure.unit == "mention"} - {"total_cannabinoids"}


def find_minor_cannabinoids(figures: tuple[Figure, ...], found: Findings) -> None:
    found.values["minor_cannabinoids"] = []
    for figure in figures:
        if figure.unit == "mention" and figure.label not in _MAJOR:
            found.add("minor_cannabinoids", figure.label, figure, "cannabinoid_named")


def sells_isomer(listing: CannabisListing) -> bool:
    """It is sold as delta-8 or the like, with no THC beside it. Its description may still call that "THC"."""
    named = named_in(listing.variant) or named_in(listing.name) or named_in(listing.category)
    return bool(named & OTHER_INTOXICANTS) and "thc" not in named


def is_plain_thc(figure: Figure) -> bool:
    """Said to be of THC, but not of delta-9 THC."""
    return figure.label == "thc" and not _DELTA_9.search(figure.text)


def stated_thc_free(listing: CannabisListing) -> Figure | None:
    figures = listing.name.figures + listing.description.figures
    if any(figure.label in OTHER_INTOXICANTS for figure in figures):
        return None
    return next((figure for figure in figures if (figure.unit, figure.label) == ("none", "thc")), None)


def find_ratio(figures: tuple[Figure, ...], found: Findings) -> Figure | None:
    """The first ratio, with its labels from wherever the listing gives them."""
    # Prose has ratios of other things, and times of day.
    blended = any(figure.unit == "mention" and figure.label != "thc" for figure in figures)
    ratios = [figure for figure in figures if figure.unit == "ratio" and (blended or figure.origin != DESCRIPTION)]
    if not ratios:
        return None
    first = ratios[0]
    labelled = next((ratio for ratio in ratios if ratio.label and ratio.parts == first.parts), None)
    labelled = labelled or _labelled_by_amounts(first, figures) or first
    found.put("ratio", ":".join(f"{part:g}" for part in first.parts), first, "ratio_stated")
    found.put("ratio_order", labelled.label.upper() or "order unknown", labelled, labelled.rule or "ratio_labels")
    return labelled


def parts_of(ratio: Figure | None) -> dict[str, float]:
    """Each cannabinoid's part, where the ratio has labels."""
    return dict(zip(ratio.label.split(":"), ratio.parts, strict=True)) if ratio and ratio.label else {}


def _labelled_by_amounts(ratio: Figure, figures: tuple[Figure, ...]) -> Figure | None:
    """In "2:1 Gummies (50mg CBN, 100mg THC)" the amounts show which part is which."""
    amounts = [figure for figure in of_unit(figures, "mg", "%") if figure.label in MEASURED][: len(ratio.parts)]
    if len({amount.label for amount in amounts}) < len(ratio.parts):
        return None
    by_size = sorted(amounts, key=lambda amount: amount.value)
    places = sorted(range(len(amounts)), key=ratio.parts.__getitem__)
    ordered = [by_size[places.index(place)] for place in range(len(amounts))]
    if not in_proportion(ordered, ratio):
        return None
    working = ", ".join(amount.text for amount in ordered)
    label = ":".join(amount.label for amount in ordered)
    return ratio._replace(label=label, text=working, origin=DERIVED, rule="order_from_amounts")


def in_proportion(amounts: list[Figure], ratio: Figure) -> bool:
    return len(amounts) == len(ratio.parts) and all(
        near(amount.value * ratio.parts[0], amounts[0].value * part, 0.1)
        for amount, part in zip(amounts, ratio.parts, strict=True)
    )


def find_class(ratio: Figure | None, found: Findings) -> None:
    values = found.values
    parts = parts_of(ratio)
    for thc, cbd in (
        (values.get("total_thc_pct", values.get("thc_pct")), values.get("cbd_pct")),
        (values.get("thc_mg_package"), values.get("cbd_mg_package")),
        (values.get("thc_mg_piece"), values.get("cbd_mg_piece")),
        (parts.get("thc"), parts.get("cbd")),
    ):
        if thc is not None and cbd is not None and (thc or cbd):
            found.put(
                "thc_cbd_class", thc_cbd_class(thc, cbd), Derived(f"THC {thc:g} to CBD {cbd:g}"), "class_from_ratio"
            )
            return
