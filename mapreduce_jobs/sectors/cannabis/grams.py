"""The weights that one text or field states, in grams."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.cannabis.lexicon import TRADE_OUNCE_G
from mapreduce_jobs.sectors.cannabis.listing import of_unit
from mapreduce_jobs.sectors.common.found import DERIVED, DESCRIPTION, FIELD

_PARTS_OF_A_GRAM = (0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.75)


def in_grams(figures: tuple[Figure, ...], form: str) -> list[Figure]:
    """One source's weights, of the best kind that it has: stated grams win over ounces and trade words."""
    milligrams = [mg._replace(value=mg.value / 1000, rule="oil_in_mg") for mg in of_unit(figures, "mg")]
    # Prose about a strain tells of harvests.
    grams = [g for g in of_unit(figures, "g") if g.origin != DESCRIPTION or g.value <= TRADE_OUNCE_G + 1]
    if form == "preroll" and all(g.label == "concentrate" and g.value < 0.5 and g.origin == DESCRIPTION for g in grams):
        grams = []  # only what was added to the flower
    if grams:
        return _with_parts_added(grams, [mg for mg in milligrams if mg.label == "concentrate"], form)
    if form in ("vape", "concentrate"):
        oil = [mg for mg in milligrams if mg.label in ("", "concentrate") and round(mg.value * 1000, 3) % 50 == 0]
        if oil := [mg for mg in oil if mg.value >= 0.2]:
            return oil
    ounces = [oz for oz in of_unit(figures, "oz") if oz.origin != DESCRIPTION or oz.value <= 1]
    if ounces and form != "vape":
        return [oz._replace(value=oz.value * TRADE_OUNCE_G, rule="trade_ounce") for oz in ounces]
    plain = (1, 3.5) if form == "preroll" else (1,)  # outside flower, a "half" is as often half a gram
    words = [word for word in of_unit(figures, "size word") if form == "flower" or word.value in plain]
    words = [word for word in words if word.origin != DESCRIPTION] or [word for word in words if word.value == 3.5]
    if words := [word for word in words if word.value != TRADE_OUNCE_G] or words:
        return [word._replace(rule="trade_size") for word in words]
    usual = {"flower": (3.5,), "preroll": (*_PARTS_OF_A_GRAM, 1.25, 1.5)}.get(form, _PARTS_OF_A_GRAM)
    return [
        number._replace(rule="grams_assumed")
        for number in of_unit(figures, "number")
        if (number.value <= TRADE_OUNCE_G if number.origin == FIELD else number.value in usual)
    ]


def _with_parts_added(grams: list[Figure], milligrams: list[Figure], form: str) -> list[Figure]:
    """An infused preroll weighs its flower and its concentrate together."""
    flower, extract = (
        [figure for figure in grams + milligrams if figure.label == part] for part in ("flower", "concentrate")
    )
    if form not in ("flower", "preroll") or not flower or not extract or extract[0].value >= flower[0].value:
        return grams
    working = f"{flower[0].text} + {extract[0].text}"
    both = Figure("g", flower[0].value + extract[0].value, working, DERIVED, "", flower[0].scope, rule="parts_added")
    return [both, *(figure for figure in grams if figure not in (flower[0], extract[0]))]
