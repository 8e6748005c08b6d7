"""Grams of cannabis in a package of flower, prerolls, vapes or concentrate.

Each source gives every reading that it allows. The best source is then narrowed by the others.
"""

from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PACKAGE, PIECE
from mapreduce_jobs.sectors.cannabis.lexicon import TRADE_OUNCE_G
from mapreduce_jobs.sectors.cannabis.listing import Listing, of_unit
from mapreduce_jobs.sectors.common.found import DERIVED, DESCRIPTION, FIELD, Derived, Found, Source, near

LIGHTEST_JOINT_G = 0.3
HEAVIEST_PACKED_G = {"vape": 2, "concentrate": 1}  # of one piece among several
HEAVIEST_PACKED_JOINT_G = 1.25  # "3pk 1.5g" is three half grams: heavier joints are sold singly
PLAUSIBLE_G = {"flower": (0.3, 454), "preroll": (0.25, 100), "vape": (0.1, 10), "concentrate": (0.1, 56)}
_ROUNDING = 0.06
_UNCOUNTED = "weight_of_the_piece"  # "each holds 1g", with no count: the package only if it is one piece
_MOST_FIGURES = 12  # a text with more is a price list, and as ambiguous without the rest


class Weight(NamedTuple):
    grams: float
    source: Source
    rule: str
    pieces: int | None = None  # where the weights imply it


def find_weight(listing: Listing, form: str, count: int | None, found: Found) -> None:
    stated = [grams for figures in listing.figures_by_rank() if (grams := _in_grams(figures, form)[:_MOST_FIGURES])]
    text = [figure for figures in stated for figure in figures if figure.origin != FIELD]
    ranked = []
    for figures in stated:
        readings = _readings(figures, form, count)
        # A size field is the whole package, unless the store has copied one piece's weight into it.
        if len(readings) == 2 and len(figures) == 1 and figures[0].origin == FIELD:
            copied = any(near(figures[0].value, figure.value) for figure in text)
            readings = readings if copied else readings[:1]
        ranked += [readings] if readings else []
    if not ranked:
        return
    readings = ranked[0]
    for others in ranked[1:]:
        agreed = [weight for weight in readings if any(near(weight.grams, other.grams, _ROUNDING) for other in others)]
        if not agreed and count and len(others) == 1 and near(others[0].grams, readings[0].grams * count):
            agreed = others  # "5pk 1.5g" with a size of 7.5g
        if not agreed:
            found.flags.add("size_conflict")
        readings = agreed or readings
    weight, (lightest, heaviest) = readings[0], PLAUSIBLE_G[form]
    if len(readings) > 1 or (weight.rule == _UNCOUNTED and listing.is_plural(form)):
        found.flags.add("ambiguous_weight")
    elif not lightest <= weight.grams <= heaviest:
        found.flags.add("implausible_value")
    else:
        found.put("net_g", weight.grams, weight.source, weight.rule)
        if weight.pieces and not count:
            found.put("pack_count", weight.pieces, weight.source, "count_from_weights")


def _in_grams(figures: tuple[Figure, ...], form: str) -> list[Figure]:
    """One source's weights, of the best kind that it has: stated grams win over ounces and trade words."""
    milligrams = [mg._replace(value=mg.value / 1000, rule="oil_in_mg") for mg in of_unit(figures, "mg")]
    # Prose about a strain tells of harvests.
    if grams := [g for g in of_unit(figures, "g") if g.origin != DESCRIPTION or g.value <= TRADE_OUNCE_G + 1]:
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
    usual = (3.5,) if form == "flower" else (0.3, 0.35, 0.5, 0.75)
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


def _readings(figures: list[Figure], form: str, count: int | None) -> list[Weight]:
    """Every weight of the whole package that one source can mean."""
    each, totals = ([figure for figure in figures if figure.scope == scope] for scope in (PIECE, PACKAGE))
    loose = [figure for figure in figures if figure.scope not in (PIECE, PACKAGE)]
    if count and count > 1 and not each:
        each = [a for a in loose if any(near(a.value * count, b.value, _ROUNDING) for b in figures)]
    if each and not totals:
        piece = each[0].value
        totals = [f for f in loose if (near(piece * count, f.value, _ROUNDING) if count else f.value >= 1.9 * piece)]
    if totals:
        pieces = totals[0].value / each[0].value if each else 0
        implied = round(pieces) if pieces >= 1.9 and near(pieces, round(pieces)) else None
        weights = [_whole(figure)._replace(pieces=implied) for figure in totals]
    elif each:
        weights = [_times(figure, count) if count else Weight(figure.value, figure, _UNCOUNTED) for figure in each]
    else:
        weights = [weight for figure in loose for weight in _each_or_total(figure, form, count)]
    return [a for at, a in enumerate(weights) if not any(near(a.grams, b.grams) for b in weights[:at])]


def _whole(figure: Figure) -> Weight:
    return Weight(figure.value, figure, figure.rule or "weight_stated")


def _times(each: Figure, count: int) -> Weight:
    return Weight(each.value * count, Derived(f"{each.text} (x {count})"), "piece_times_count")


def _each_or_total(figure: Figure, form: str, count: int | None) -> list[Weight]:
    if not count or count == 1 or figure.value > HEAVIEST_PACKED_G.get(form, HEAVIEST_PACKED_JOINT_G):
        return [_whole(figure)]
    if round(figure.value / count, 4) < LIGHTEST_JOINT_G:
        return [_times(figure, count)]
    return [_whole(figure), _times(figure, count)]
