"""Percentages of an inhaled product: from its name first, then the source's fields, then its description."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PER_G
from mapreduce_jobs.sectors.cannabis.columns import MEASURED_MINORS
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.common.found import Derived, Found, near

THC_IN_THCA = 0.877
STRONGEST_PLAIN_FLOWER = 40
WEAKEST_THC = 3  # less than this, with no CBD or THCA beside it, is a fraction, or THC without its THCA
_LABELS = ("cbd", "thca", "total_thc", "thc", "total_cannabinoids", *MEASURED_MINORS)
_RANGE_COLUMNS = {"thc": "thc_pct", "total_thc": "thc_pct", "cbd": "cbd_pct"}


def find_potency(listing: Listing, form: str, found: Found) -> None:
    name = _percentages(listing.name.figures, in_name=True)
    description = _percentages(listing.description.figures, in_name=False)
    chosen: dict[str, Figure] = {}
    for label in _LABELS:
        sources = [_of(label, name), _field(listing, label, form, chosen, found), _of(label, description)]
        if any(sources):
            _put_range(label, sources, found)
            if figure := _choose(sources, found):
                chosen[label] = figure
    total, thc = chosen.get("total_thc"), chosen.get("thc")
    if total and (not thc or thc.origin == total.origin or thc.value < WEAKEST_THC):
        chosen["thc"] = total
    for label, figure in chosen.items():
        found.put(f"{label}_pct", figure.value, figure, figure.rule)
    if "thc" in chosen:
        _put_basis(chosen, form, found)
    strongest = found.values.get("total_thc_pct") or found.values.get("thc_pct") or 0
    if found.values.get("is_infused") is False and strongest > STRONGEST_PLAIN_FLOWER:
        found.flags.add("probably_infused")


def _percentages(figures: tuple[Figure, ...], *, in_name: bool) -> list[Figure]:
    stated = []
    for figure in figures:
        if figure.unit == "%" and figure.label:
            stated.append(figure._replace(rule="percent_labelled"))
        elif figure.unit == "mg" and figure.scope == PER_G:
            stated.append(_as_percent(figure, "mg_per_g"))
        elif figure.unit == "none" and figure.label == "thc":
            stated.append(figure._replace(rule="stated_free"))
    bare = [figure for figure in figures if figure.unit == "%" and not figure.label]
    labels = {figure.label for figure in stated}
    others = {figure.label for figure in figures if figure.unit == "mention"} - labels - {"thc"}
    # Lineage and marketing come in pairs and in round numbers; a laboratory's figure does not.
    if len(bare) == 1 and bare[0].value >= 10 and not labels & {"thc", "total_thc"}:
        measured = bare[0].value % 1 != 0 and bare[0].value < 99 and bare[0].high is None
        if not others & {"cbd", "cbg"} and (in_name or measured):
            stated.append(bare[0]._replace(label="thc", rule="percent_bare"))
    return [figure for figure in stated if figure.value < 100 and (figure.high or 0) <= 100]


def _as_percent(figure: Figure, rule: str) -> Figure:
    return figure._replace(value=figure.value / 10, high=figure.high and figure.high / 10, rule=rule)


def _of(label: str, figures: list[Figure]) -> list[Figure]:
    return [figure for figure in figures if figure.label == label]


def _put_range(label: str, sources: list[list[Figure]], found: Found) -> None:
    column = _RANGE_COLUMNS.get(label)
    for figure in (figure for figures in sources for figure in figures):
        if column and figure.high is not None and f"{column}_high" not in found.values:
            if figure.value:
                found.put(f"{column}_low", figure.value, figure, "percent_range")
            found.put(f"{column}_high", figure.high, figure, "percent_range" if figure.value else "percent_bound")


def _choose(sources: list[list[Figure]], found: Found) -> Figure | None:
    exact = [points for figures in sources if (points := [figure for figure in figures if figure.high is None])]
    if not exact:
        return None
    best = exact[0][0]
    if not all(near(best.value, figure.value) for figure in exact[0]):
        found.flags.add("ambiguous_potency")
        return None
    if any(abs(best.value - points[0].value) > 1 for points in exact[1:]):
        found.flags.add("potency_conflict")
    return best


def _field(listing: Listing, label: str, form: str, chosen: dict[str, Figure], found: Found) -> list[Figure]:
    """A potency field as a percentage, if it can be trusted to be one."""
    field = listing.fields.potency(label, found)
    if field is None:
        return []
    # Beside a THC of 850, a CBD of 12 may be mg/g too, or percent.
    unclear = not field.unit and field.value <= 100 < (listing.fields.thc or 0)
    if field.unit == "mg/g":
        field = _as_percent(field, "mg_per_g")
    elif (
        unclear
        or field.unit not in ("percent", "")
        or (field.value > 100 and not _may_be_mg_per_g(field.value, form, found))
    ):
        found.flags.add("wrong_unit")
        return []
    elif field.value > 100:
        field = _as_percent(field, "mg_per_g_assumed")
        found.flags.add("mg_per_g_assumed")
    explained = "thca" in chosen or ("cbd" in chosen and chosen["cbd"].value >= WEAKEST_THC)
    explained = explained or any(figure.label == "cbd" for figure in listing.name.figures)
    if not 0 < field.value < 100 or (label == "thc" and field.value < WEAKEST_THC and not explained):
        found.flags.add("implausible_value")
        return []
    return [field._replace(rule=field.rule or "percent_field")]


def _may_be_mg_per_g(value: float, form: str, found: Found) -> bool:
    """It is not the weight of the oil, nor as likely to be the milligrams in the package."""
    grams = found.values.get("net_g")
    if form in ("flower", "preroll"):
        return value < 700
    if grams is None:
        return value < 1000 and value not in (250, 300, 500)
    return value < 1000 and (grams == 1 or not 60 <= value / grams / 10 <= 102)


def _put_basis(chosen: dict[str, Figure], form: str, found: Found) -> None:
    thc, thca, total = chosen["thc"], chosen.get("thca"), chosen.get("total_thc")
    if total and near(total.value, thc.value, 0.005):
        found.put("thc_basis", "total", total, "basis_stated")
        return
    if not thca:
        found.put("thc_basis", "unknown", Derived("no THCA is given"), "basis_unknown")
        return
    both = Derived(f"THC {thc.value:g}%, THCA {thca.value:g}%")
    # Too much THC to stand beside this THCA: the source has already counted the one in the other.
    like_flower = form in ("flower", "preroll") and thca.value >= 10 and thc.value <= thca.value + 5
    counted = thc.value >= 0.85 * thca.value and (like_flower or thc.value + thca.value > 100)
    basis = "delta9" if not counted else "total" if thc.value < thca.value else "sum"
    found.put("thc_basis", basis, both, "basis_from_thca")
    if not total and basis == "total":
        found.put("total_thc_pct", thc.value, both, "thc_is_total")
    elif not total:
        delta9 = thc.value - thca.value if basis == "sum" else thc.value
        value = delta9 + THC_IN_THCA * thca.value
        if value <= 100:
            found.put("total_thc_pct", value, both, "thc_plus_0.877_thca")
