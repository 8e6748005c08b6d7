"""Grams of cannabis in a package of flower, prerolls, vapes or concentrate.

Each source gives every reading that it allows. The best source is then narrowed by the others.
"""

from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PACKAGE, PIECE
from mapreduce_jobs.sectors.cannabis.dose_arithmetic import whole
from mapreduce_jobs.sectors.cannabis.grams import in_grams
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.common.found import DESCRIPTION, FIELD, NAME, Derived, Found, Source, near

LIGHTEST_JOINT_G = 0.3
HEAVIEST_PACKED_G = {"vape": 2, "concentrate": 1}  # of one piece among several
HEAVIEST_PACKED_JOINT_G = 1.25  # "3pk 1.5g" is three half grams: heavier joints are sold singly
PLAUSIBLE_G = {"flower": (0.3, 454), "preroll": (0.25, 100), "vape": (0.1, 10), "concentrate": (0.1, 56)}
_HEAVIEST_UNCOUNTED_G = 1  # a multipack that weighs no more has been given the weight of one piece
_ROUNDING = 0.06
_UNCOUNTED = "weight_of_the_piece"  # "each holds 1g", with no count: the package only if it is one piece
_MOST_FIGURES = 12  # a text with more is a price list, and as ambiguous without the rest


class Weight(NamedTuple):
    grams: float
    source: Source
    rule: str
    pieces: int | None = None  # where the weights imply it


def find_weight(listing: Listing, form: str, count: int | None, found: Found) -> None:
    stated = [grams for figures in listing.figures_by_rank() if (grams := in_grams(figures, form)[:_MOST_FIGURES])]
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
    if len(readings) == 1 and not count and not readings[0].pieces:
        readings = _uncounted(readings[0], [others[0] for others in ranked[1:]], listing, form, found)
    weight, (lightest, heaviest) = readings[0], PLAUSIBLE_G[form]
    if len(readings) > 1:
        found.flags.add("ambiguous_weight")
    elif not lightest <= weight.grams <= heaviest:
        found.flags.add("implausible_value")
    else:
        found.put("net_g", weight.grams, weight.source, weight.rule)
        if weight.pieces and not count:
            found.put("pack_count", weight.pieces, weight.source, "count_from_weights")


def _uncounted(weight: Weight, others: list[Weight], listing: Listing, form: str, found: Found) -> list[Weight]:
    """With no count, a weight may still be one piece's, or have another source's as its piece. Two readings or one."""
    if form not in ("preroll", "vape"):
        return [weight]
    hints = [term for term in listing.name.forms + listing.category.forms if term.kind == "multipack"]
    is_pack = any(not hint.doubtful or (form == "preroll" and hint.origin == NAME) for hint in hints)
    is_light = weight.grams <= _HEAVIEST_UNCOUNTED_G
    for other in others:
        pieces = whole(max(weight.grams, other.grams) / min(weight.grams, other.grams)) or 1
        is_total = is_light and other.source.origin == FIELD and other.grams > weight.grams
        if pieces > 1 and other.grams < weight.grams and other.rule == _UNCOUNTED:
            found.flags.discard("size_conflict")
            return [weight._replace(pieces=pieces if form == "preroll" else None)]  # a vape may have two tanks
        if pieces > 1 and is_total and (is_pack or (form == "preroll" and listing.is_plural(form))):
            found.flags.discard("size_conflict")
            return [other._replace(pieces=pieces)]
        if pieces > 2 and is_total and form == "preroll" and weight.grams < 1:
            return [weight, other]
    # Joints of a gram are sold singly, whatever the plural in "Harbor Haze Pre-Rolls".
    is_single = weight.source.origin == DESCRIPTION and weight.grams >= 1
    of_one = weight.rule == _UNCOUNTED and (is_pack or (listing.is_plural(form) and not is_single))
    return [weight, weight] if of_one or (is_pack and is_light) else [weight]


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
