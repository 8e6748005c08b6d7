"""Which cannabis listings can be the same product."""

from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.sectors.cannabis.columns import INHALED
from mapreduce_jobs.sectors.common.matching import Block, Matching, several_pieces

_SAME_MEANING = {
    "preroll": "pre ?[-–]?roll(?:s|ed)?|joints?",
    "disposable": "all[ -]?in[ -]?one|aio|disposables",
    "prepack": "pre ?-?pack(?:ed|aged|s)?",
}
_TYPE_LETTERS = {"i": "indica", "s": "sativa", "h": "hybrid"}
_TYPES = frozenset(_TYPE_LETTERS.values())
_FILLER = "cannabis marijuana thc dominant dom"
_SAID_BY_WEIGHT = "oz ounce eighth 1/8 1/4 1/2 half quarter gram grams"
_SAID_BY_COUNT = "pack pk ct"
_SAID_BY_FORM = {
    "flower": "flower bud buds prepack jar bag",
    "preroll": "preroll flower single",
    "vape": "vape cartridge cartridges cart carts 510",
    "concentrate": "concentrate extract",
    "edible": "edible edibles gummy gummies gummi infused",
    "beverage": "beverage drink infused",
    "tincture": "tincture",
    "capsule": "capsule capsules caps",
    "topical": "topical",
}


def _amounts(rows: pa.Table) -> list[pa.ChunkedArray]:
    piece = pc.if_else(pc.is_null(rows["thc_mg_package"]), rows["thc_mg_piece"], None)
    doses = [rows["thc_mg_package"], piece, rows["cbd_mg_package"], rows["volume_ml"]]
    return [rows["net_g"], several_pieces(rows), *doses]


class CannabisBlock(Block):
    def __init__(self, form: str, amounts: tuple[float, ...]) -> None:
        super().__init__(form, amounts)
        grams, pieces, *doses = amounts or (0.0, 0.0)
        self.grams: float = grams
        self.pieces = pieces or 1
        self.doses = [dose for dose in doses if dose]  # milligrams or millilitres
        self.dropped_words = _dropped_words(form, self.grams > 0, self.pieces > 1)
        if form in INHALED:
            self.varieties = _TYPES

    def says(self, number: float, unit: str) -> bool:
        if unit == "%":
            return self.form in INHALED  # there it is one batch's potency
        if unit[0] in "pcx":
            return number == self.pieces
        in_grams = {"oz": number * 28, "mg": number / 1000, "th": 28 / max(number, 1)}.get(unit, number)
        if self.grams and unit != "ml" and self._whole_or_piece(in_grams, self.grams):
            return True
        return unit[0] == "m" and any(self._whole_or_piece(number, dose) for dose in self.doses)

    def variety(self, named: frozenset[str]) -> str:
        return " ".join(sorted(named - {"hybrid"})) or "hybrid"

    def is_vague(self, words: list[str], variety: str) -> bool:
        return self.form in INHALED and not (self.grams and (words or variety))  # any size, or any cultivar

    def _whole_or_piece(self, number: float, whole: float) -> bool:
        return abs(number - whole) <= whole / 50 or abs(number * self.pieces - whole) <= whole / 50


@cache
def _dropped_words(form: str, weighed: bool, counted: bool) -> frozenset[str]:
    return frozenset(
        f"{_FILLER} {_SAID_BY_FORM.get(form, '')} {_SAID_BY_WEIGHT * weighed} {_SAID_BY_COUNT * counted}".split()
    )


MATCHING = Matching(
    amounts=_amounts,
    sizes=("net_g", "thc_mg_package", "thc_mg_piece", "cbd_mg_package", "volume_ml"),
    block=CannabisBlock,
    same_meaning=_SAME_MEANING,
    letters=_TYPE_LETTERS,
    descriptive=_TYPES | frozenset("enhanced premium cbd cbn cbg device vegan rec med new".split()),
    brand_extras=frozenset("cannabis farm farms extracts edibles".split()),
)
