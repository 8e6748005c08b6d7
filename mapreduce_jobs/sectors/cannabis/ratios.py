"""A stated ratio of cannabinoids, and the balance of THC and CBD."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.cannabis.dose_labels import MEASURED, in_proportion
from mapreduce_jobs.sectors.cannabis.listing import of_unit
from mapreduce_jobs.sectors.common.found import DESCRIPTION, Derived, Found

DOMINANT = 5  # times as much of the one as of the other


def find_ratio(figures: tuple[Figure, ...], found: Found) -> Figure | None:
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
    working = Derived(", ".join(amount.text for amount in ordered))
    label = ":".join(amount.label for amount in ordered)
    return ratio._replace(label=label, text=working.text, origin=working.origin, rule="order_from_amounts")


def find_class(ratio: Figure | None, found: Found) -> None:
    values = found.values
    parts = dict(zip(ratio.label.split(":"), ratio.parts, strict=True)) if ratio and ratio.label else {}
    for thc, cbd in (
        (values.get("total_thc_pct", values.get("thc_pct")), values.get("cbd_pct")),
        (values.get("thc_mg_package"), values.get("cbd_mg_package")),
        (values.get("thc_mg_piece"), values.get("cbd_mg_piece")),
        (parts.get("thc"), parts.get("cbd")),
    ):
        if thc is not None and cbd is not None and (thc or cbd):
            kind = "thc_dominant" if thc >= DOMINANT * cbd else "cbd_dominant" if cbd >= DOMINANT * thc else "balanced"
            found.put("thc_cbd_class", kind, Derived(f"THC {thc:g} to CBD {cbd:g}"), "class_from_ratio")
            return
