"""The cannabis values that are worked out again when a researcher corrects another."""

from mapreduce_jobs.sectors.cannabis.columns import DOSED, MEASURED_MINORS
from mapreduce_jobs.sectors.cannabis.dose_arithmetic import whole
from mapreduce_jobs.sectors.cannabis.ratios import DOMINANT
from mapreduce_jobs.sectors.cannabis.total_thc import THC_IN_THCA
from mapreduce_jobs.sectors.common.coding import Edit

_WEIGHT, _DOSE, _POTENCY = ("net_g",), ("thc_mg_package", "thc_mg_piece"), ("thc_pct", "total_thc_pct")
DOUBTS = {
    "form_conflict": ("form",),
    "ambiguous_weight": _WEIGHT,
    "size_conflict": _WEIGHT,
    "ambiguous_count": ("pack_count",),
    "ambiguous_dose": _DOSE,
    "dose_conflict": _DOSE,
    "thc_assumed": _DOSE,
    "ambiguous_potency": _POTENCY,
    "potency_conflict": _POTENCY,
    "mg_per_g_assumed": _POTENCY,
    "low_thc_field": _POTENCY,
    "implausible_potency": ("form", "cbd_pct", *_POTENCY),
    "implausible_value": (*_WEIGHT, *_DOSE, "cbd_mg_package", "form"),
    "probably_infused": ("is_infused", "form", *_POTENCY),
}
_BALANCES = (
    ("total_thc_pct", "cbd_pct"),
    ("thc_pct", "cbd_pct"),
    *((f"thc_mg_{of}", f"cbd_mg_{of}") for of in ("package", "piece")),
)


def follow(edit: Edit) -> None:
    if edit.values["form"] in DOSED:
        _count(edit)
        for label in "thc", "cbd":
            _dose(edit, f"{label}_mg_package", f"{label}_mg_piece")
        _serving(edit)
    _totals(edit)
    _potency(edit)
    _balance(edit)
    if edit.changed("claims") and not edit.values["claims"]:
        edit.derive("claims_origin", [], "no claim")


def _count(edit: Edit) -> None:
    package, piece = (edit.values[name] for name in _DOSE)
    if edit.changed(*_DOSE) and edit.is_open("pack_count") and not any(map(edit.is_open, _DOSE)):
        pieces = whole(package / piece) if package and piece else None
        edit.derive("pack_count", pieces if pieces and pieces > 1 else None, "thc_mg_package / thc_mg_piece")


def _dose(edit: Edit, package: str, piece: str) -> None:
    if not edit.changed(package, piece, "pack_count"):
        return
    in_all, each, count = (edit.values[name] for name in (package, piece, "pack_count"))
    if edit.is_open(package) and not edit.is_open(piece):
        edit.derive(package, each * count if count and each is not None else None, f"{piece} x pack_count")
    elif edit.is_open(piece):
        edit.derive(piece, in_all / count if count and in_all is not None else None, f"{package} / pack_count")


def _serving(edit: Edit) -> None:
    """Only a listing that speaks of servings has one, so it is changed and never added."""
    if (serving := edit.before["thc_mg_serving"]) is None:
        return
    package, piece, count = (edit.values[name] for name in (*_DOSE, "pack_count"))
    if edit.changed("thc_mg_piece") and serving == edit.before["thc_mg_piece"]:
        edit.derive("thc_mg_serving", piece, "thc_mg_piece")
    elif edit.changed("thc_mg_package", "pack_count") and edit.is_open("thc_mg_serving"):
        edit.derive("thc_mg_serving", package / count if package and count else None, "thc_mg_package / pack_count")


def _totals(edit: Edit) -> None:
    """A total that the rules got by multiplying one piece by the count."""
    was, count = edit.before["pack_count"], edit.values["pack_count"]
    for column in ("net_g", "volume_ml", *(f"{label}_mg_package" for label in MEASURED_MINORS)):
        if was and count != was and edit.values[column] and edit.is_open(column):
            edit.derive(column, edit.values[column] / was * (count or 1), "one piece x pack_count")


def _potency(edit: Edit) -> None:
    """The summaries prefer total_thc_pct, so the rules' total must not outlive a corrected thc_pct."""
    thc, thca = edit.values["thc_pct"], edit.values["thca_pct"]
    if not edit.changed("thc_pct") and not (edit.changed("thca_pct") and edit.is_open("total_thc_pct")):
        return
    total = thc + THC_IN_THCA * thca if thc is not None and thca and thc < thca / 2 else None
    if total is not None and total <= 100:
        edit.derive("thc_basis", "delta9", "thc_pct is far below thca_pct")
        edit.derive("total_thc_pct", total, "thc_pct + 0.877 x thca_pct")
    else:
        edit.derive("thc_basis", None if thc is None else "unknown", "thc_pct was corrected")
        edit.derive("total_thc_pct", None, "thc_pct was corrected")


def _balance(edit: Edit) -> None:
    if not any(edit.changed(*pair) for pair in _BALANCES):
        return
    for pair in _BALANCES:
        thc, cbd = (edit.values[name] for name in pair)
        if thc is not None and cbd is not None and (thc or cbd):
            kind = "thc_dominant" if thc >= DOMINANT * cbd else "cbd_dominant" if cbd >= DOMINANT * thc else "balanced"
            edit.derive("thc_cbd_class", kind, " to ".join(pair))
            return
    if any(all(edit.before[name] is not None for name in pair) for pair in _BALANCES):
        edit.derive("thc_cbd_class", None, "THC or CBD is not stated")
