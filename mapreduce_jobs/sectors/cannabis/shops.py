"""A listing in its shop: what tells a dispensary from a hemp or smoke shop, and which listings are alike."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from leafly_crawler.schema.arrays import Codes, distinct
from mapreduce_jobs.sectors.common.sector import Marks
from mapreduce_jobs.sectors.common.siblings import ShopKind, Siblings

_MENU_PLATFORMS = ("leafly", "weedmaps", "dutchie", "jane", "sweed", "dispense", "joint")
_TEXTS = ("name", "brand", "category", "subcategory")

# What is sold where marijuana may not be, and how such shops name their THC. The patterns are RE2's.
_OF_OTHER_SHOPS = r"\b(?:hemp\b|delta\PL{0,2}(?:8|9|10)|d[89]\b|hhc|thc.?[opa]\b|kratom|amanita|kava\b)|[Δ∆]"
_WITHOUT_THC = r"\b(?:cb[dgn]\b|(?:mu)?shroom)"
_STRONG = r"\b[1-9]\d(?:\.\d+)? ?% ?thc\b|\bthc:? ?[1-9]\d(?:\.\d+)? ?%"  # as no hemp may be
_TRACE = r"(?:0?[.,][0-3]0?|0) ?%"
_DENIES_THC = (  # or gives hemp's legal limit
    r"\bthc\W{0,3}(?:free|removed)\b|\b(?:no|non|zero|without|free of|free from|\w*detectable)\W{1,3}thc\b"
    rf"|(?:^|[^\d.,])(?:{_TRACE}|0 ?mg) ?(?:total )?thc\b|\bthc[ :(<≤]{{0,4}}(?:less than |under )?{_TRACE}"
)
_WITH_THC = r"\bthc\b|\d:\d"
_GEAR = r"\b(?:gear|accessor|paraphernalia|papers?\b|wraps?\b|cones?\b|wick|coil)"  # every kind of shop has it
_ANY_SIGN = "|".join([_OF_OTHER_SHOPS, _WITHOUT_THC, _STRONG, _DENIES_THC, _WITH_THC, _GEAR])
# Most names would suit either kind of shop, so one that suits only one kind outweighs several.
_AGAINST, _FOR = -3, 3
_STRONGEST_FLOWER = 40


def _points(rows: pa.Table, is_cannabis: Marks, is_of_other_sector: Marks) -> NDArray[np.int64]:
    is_on_menu = np.asarray(pc.is_in(rows["platform"], pa.array(_MENU_PLATFORMS)))
    thc = rows["thc"].to_numpy()
    in_percent = (thc < 100) & ~_in_mg(rows)
    texts = [_telling(rows[name]) for name in _TEXTS]

    def has(pattern: str) -> Marks:
        marks = np.zeros(len(rows), bool)
        for values, positions in texts:
            marks |= np.asarray(pc.match_substring_regex(values, pattern, ignore_case=True).fill_null(False))[positions]
        return marks

    against = np.where(is_on_menu, -1, _AGAINST)
    tests: list[tuple[Marks, ArrayLike]] = [  # the first that holds decides
        (has(_GEAR), 0),
        (is_of_other_sector | has(_OF_OTHER_SHOPS), against),
        ((in_percent & (thc >= 10)) | has(_STRONG), _FOR),
        (has(_DENIES_THC), against),
        ((thc > 1) | has(_WITH_THC), 1),
        (has(_WITHOUT_THC), -1),
        (is_cannabis | is_on_menu, 1),
    ]
    return np.select([holds for holds, _ in tests], [points for _, points in tests], 0)


def _telling(column: pa.ChunkedArray) -> tuple[pa.Array, Codes]:
    """As `distinct`, with null for a text that no pattern matches. One pass spares most texts all the others."""
    values, positions = distinct(column)
    return pc.if_else(pc.match_substring_regex(values, _ANY_SIGN, ignore_case=True), values, None), positions


def _in_mg(rows: pa.Table) -> Marks:
    return np.asarray(pc.match_substring_regex(rows["thc_unit"], "(?i)^m").fill_null(False))


def _potency(listings: pa.Table) -> pa.Array:
    """No THC field, one in milligrams, a percentage that flower may have, or a higher one."""
    thc = listings["thc"].to_numpy()
    classes = np.select([~(thc > 0), _in_mg(listings) | (thc >= 100), thc <= _STRONGEST_FLOWER], [0, 1, 2], 3)
    return pa.array(["", "mg", "low", "high"]).take(classes)


DISPENSARY = ShopKind("dispensary", _points)
SIBLINGS = Siblings(
    unsure=("form_unknown", "form_hinted", "form_from_figures"),
    potency=_potency,
    alike=("sub_form", "is_infused", "thc_pct", "cbd_pct", "thc_mg_piece", "cbd_mg_piece", "ratio"),
)
