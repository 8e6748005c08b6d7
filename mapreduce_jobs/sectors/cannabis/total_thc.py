"""What a listing means by "THC", and its total THC, with the THCA counted once."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.common.found import Derived, Found, near

THC_IN_THCA = 0.877
_MOST_DELTA9_IN_FLOWER = 5  # percentage points
_LEAST_THCA_THAT_MATTERS = 2  # with less, the three bases give nearly the same total


def put_basis(chosen: dict[str, Figure], delta9: list[Figure], form: str, found: Found) -> None:
    """`delta9` holds the listing's other figures for THC, one of which may be what the chosen one is made of."""
    thc, thca, total = chosen["thc"], chosen.get("thca"), chosen.get("total_thc")
    if total and near(total.value, thc.value, 0.005):
        found.put("thc_basis", "total", total, "basis_stated")
        return
    if not thca:
        found.put("thc_basis", "unknown", Derived("no THCA is given"), "basis_unknown")
        return
    both = Derived(f"THC {thc.value:g}%, THCA {thca.value:g}%")
    is_plant = form in ("flower", "preroll")
    is_plain = is_plant and not found.values.get("is_infused")
    shown = next(filter(None, (basis_shown(thc, part, thca) for part in delta9)), None)
    basis = shown or _likely_basis(thc.value, thca.value, is_plant, is_plain)
    found.put("thc_basis", basis, both, "basis_from_thca" if basis != "unknown" else "basis_unknown")
    totals = {
        "delta9": (thc.value + THC_IN_THCA * thca.value, "thc_plus_0.877_thca"),
        "sum": (thc.value - thca.value + THC_IN_THCA * thca.value, "thc_plus_0.877_thca"),
        "total": (thc.value, "thc_is_total"),
    }
    if not total and basis in totals and totals[basis][0] <= 100:
        found.put("total_thc_pct", totals[basis][0], both, totals[basis][1])


def basis_shown(thc: Figure, part: Figure, thca: Figure) -> str | None:
    """Where a field of 28.5% stands beside "THC 0.5%, THCA 28%", the arithmetic shows what the field is."""
    if part.value < thc.value and thca.value >= _LEAST_THCA_THAT_MATTERS:
        for basis, share in (("sum", 1), ("total", THC_IN_THCA)):
            if near(part.value + share * thca.value, thc.value, 0.005):
                return basis
    return None


def _likely_basis(thc: float, thca: float, is_plant: bool, is_plain: bool) -> str:
    # A total is never less than 0.877 of the THCA. Plain flower never has half as much delta-9 THC as THCA.
    if thca < _LEAST_THCA_THAT_MATTERS or thc < (0.5 if is_plain and thca >= 10 else 0.85) * thca:
        return "delta9"
    counted = thc + thca > 100 or (is_plant and thca >= 10)
    if counted and 0.85 * thca <= thc <= thca + _MOST_DELTA9_IN_FLOWER:
        return "total" if thc < thca else "sum"
    return "unknown"  # 45% beside 30%: the THCA may or may not be counted in it
