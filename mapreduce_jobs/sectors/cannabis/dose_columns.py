"""Write the doses that were found, and those that follow from them."""

import re

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import SERVING
from mapreduce_jobs.sectors.cannabis.dose_arithmetic import Dose
from mapreduce_jobs.sectors.cannabis.dose_labels import MEASURED
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.common.found import DERIVED, Derived, Found

_SERVING = re.compile("serv|srv|dose|porci|portion", re.IGNORECASE)  # a dropper or a spray is no stated serving


def put_dose(label: str, dose: Dose, count: Figure | None, found: Found) -> None:
    package, piece = dose
    if package:
        found.put(f"{label}_mg_package", package.value, package, package.rule or "mg_labelled")
    elif piece and count:
        working = Derived(f"{piece.text} (x {count.value:g})")
        found.put(f"{label}_mg_package", piece.value * count.value, working, "piece_times_count")
    if label not in ("thc", "cbd"):
        return
    if piece:
        found.put(f"{label}_mg_piece", piece.value, piece, piece.rule or "mg_labelled")
    elif package and count:
        working = Derived(f"{package.text} (/ {count.value:g})")
        found.put(f"{label}_mg_piece", package.value / count.value, working, "package_over_count")


def put_zeros(listing: Listing, measured: set[str], found: Found) -> None:
    """In a text, unlike a field, "0mg CBD" is a statement."""
    for figure in listing.name.figures + listing.description.figures:
        is_zero = figure.unit == "mg" and not (figure.value or figure.high) and figure.label in ("thc", "cbd")
        if is_zero and figure.label not in measured and f"{figure.label}_mg_package" not in found.values:
            found.put(f"{figure.label}_mg_package", 0.0, figure, "stated_free")


def put_from_ratio(ratio: Figure, found: Found) -> None:
    parts = dict(zip(ratio.label.split(":"), ratio.parts, strict=True))
    for scope, labels in (("package", MEASURED), ("piece", ("thc", "cbd"))):
        columns = {label: f"{label}_mg_{scope}" for label in labels if parts.get(label)}
        if known := next((label for label, column in columns.items() if column in found.values), None):
            amount = found.values[columns[known]]
            working = Derived(f"{ratio.text}, with {amount:g} mg {known.upper()}")
            for label, column in columns.items():
                if column not in found.values:
                    found.put(column, amount * parts[label] / parts[known], working, "mg_from_ratio")


def put_serving(amounts: list[Figure], count: Figure | None, found: Found) -> None:
    """Laws limit a serving, which is not a piece: only a listing that speaks of servings gives one."""
    package = found.values.get("thc_mg_package")
    stated = [a for a in amounts if a.label == "thc" and a.scope == SERVING and _SERVING.search(a.text)]
    if "dose_conflict" in found.flags:
        return
    if len({amount.value for amount in stated}) == 1:
        found.put("thc_mg_serving", stated[0].value, stated[0], "serving_stated")
    elif package and count and count.label == SERVING and count.origin != DERIVED and _SERVING.search(count.text):
        found.put("thc_mg_serving", package / count.value, Derived(f"{package:g} mg / {count.text}"), "serving_counted")
