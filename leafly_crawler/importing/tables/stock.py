"""Whether a column such as Count holds the pieces in a pack or the packs on the shelf."""

import re
from collections.abc import Iterable

# Labels that do not say what they count.
BARE_COUNT = re.compile(
    r"(?:.*[/.])?(?:(?:product|item|variant)[ _]?|_|(?:number|no\.?|#)[ _]?of[ _]?)?"
    r"(?:(?:unit|piece)[ _]?counts?|counts?|ct|pieces?|pcs?|units?|cans|tins|quantity|qty|amount)\W*",
    re.I,
)
# Cells that do not say it either, as "10 pack" and "20 ct" do.
STOCK_CELL = (
    r"(?i)^[\d\W]+(?:(?:units?|items?|pieces?|pcs?|each|ea|cans?|tins?|packs|boxes|bottles?|jars?)\W*)?$|"
    r"stock|availab|left|sold|remain|on hand"
)

_USUAL_PACKS = {1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 24, 25, 30, 40, 50, 60, 100}
_FEWEST_CELLS = 5  # fewer may all be usual packs by chance
_NEARLY_ALL = 0.9
_FIGURE = re.compile(r"(\d{1,6})(?:\.0+)?(?: ?[a-z]+\.?)?", re.I)
_COUNT_IN_A_NAME = re.compile(
    r"(?<![\d.])(\d{1,4})[ -]?(?:pack|pk|ct|count|pcs?|pieces?|pouches|gummies|capsules|pods|cans|x(?= ?\d))(?![a-z])|"
    r"(?:pack|box|tin) of (\d{1,4})",
    re.I,
)


def are_packs(rows: Iterable[tuple[str | None, str | None]]) -> bool:
    """Given each row's name and cell. Counts in the names decide, and otherwise the figures themselves."""
    figures, agreements = [], []
    for name, cell in rows:
        if not cell or not re.search(STOCK_CELL, cell):
            continue
        found = _FIGURE.fullmatch(cell)
        figures.append(int(found[1]) if found else 0)
        if stated := {int(before or after) for before, after in _COUNT_IN_A_NAME.findall(name or "")}:
            agreements.append(figures[-1] in stated)
    if 0 in figures or sum(agreements) < _NEARLY_ALL * len(agreements):
        return False
    if len(agreements) > 1:
        return True
    # A shop that does not track its stock gives all products the same, and a small stock runs 1, 2, 3, 4.
    if len(figures) < _FEWEST_CELLS or len(set(figures)) == 1 or {1, 2, 3, 4} <= set(figures):
        return False
    return sum(figure in _USUAL_PACKS for figure in figures) >= _NEARLY_ALL * len(figures)
