"""How many pieces a package holds, and their volume."""

from mapreduce_jobs.grammar.counts import GUESS
from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PIECE, SERVING, UNIT
from mapreduce_jobs.sectors.cannabis.columns import DOSED
from mapreduce_jobs.sectors.cannabis.listing import Listing, of_unit
from mapreduce_jobs.sectors.common.found import DESCRIPTION, FIELD, Derived, Found, near

FLUID_OUNCE_ML = 29.5735
LARGEST_COUNT = 1000
_LARGEST_DOSE_ML = 5


def find_count(listing: Listing, form: str, found: Found) -> Figure | None:
    """The stated count. Pieces come before servings, and a "1pk" of food gives way to either."""
    single = None
    for figures in listing.figures_by_rank():
        counts = [count for count in of_unit(figures, "count") if _is_count_of(count, form)]
        single = single or next((count for count in counts if count.value == 1 and count.label != GUESS), None)
        if single and form == "beverage":
            counts = [count for count in counts if count.label == SERVING]
        if single and form not in DOSED:
            break
        if form == "preroll" and figures is listing.description.figures and _is_one_joint(listing):
            break
        for labels in (("", UNIT), (SERVING,), (GUESS,)):
            stated = [count for count in counts if count.value > 1 and count.label in labels]
            if len({count.value for count in stated}) > 1:
                found.flags.add("ambiguous_count")
                return None
            if stated:
                return stated[0]
    return single


def _is_count_of(count: Figure, form: str) -> bool:
    if count.value % 1 or count.value > LARGEST_COUNT:
        return False
    if count.value == 1 and count.origin == DESCRIPTION and count.label != SERVING:
        return False
    if form in DOSED:
        return True
    return count.label != SERVING and (form == "preroll" or (count.label != GUESS and count.origin != DESCRIPTION))


def _is_one_joint(listing: Listing) -> bool:
    """The name weighs one joint and counts none, so a count in the description is of the brand's packs."""
    named = of_unit(listing.name.figures, "g")
    described = of_unit(listing.description.figures, "g")
    if not named or named[0].value > 1:
        return False
    return not any(grams.scope == PIECE or grams.value <= named[0].value / 2 for grams in described)


def put_count(count: Figure | None, found: Found) -> None:
    if count:
        found.put("pack_count", int(count.value), count, count.rule or "count_stated")


def find_volume(listing: Listing, form: str, count: Figure | None, found: Found) -> None:
    for figures in listing.figures_by_rank():
        if volumes := [volume for volume in of_unit(figures, "ml", "fl oz", "oz") if _is_volume_of(volume, form)]:
            volume = min(volumes, key=lambda volume: volume.unit != "ml")
            if not all(near(_ml(volume), _ml(other), 0.06) for other in volumes):
                return
            cans = form == "beverage" and count and count.label != SERVING and _ml(volume) > 40
            if count and count.value > 1 and (volume.scope == PIECE or cans):
                working = Derived(f"{volume.text} (x {count.value:g})")
                found.put("volume_ml", round(_ml(volume) * count.value, 2), working, "volume_each")
            else:
                found.put("volume_ml", round(_ml(volume), 2), volume, "volume_stated")
            return


def _is_volume_of(volume: Figure, form: str) -> bool:
    if volume.scope == SERVING:
        return False
    if volume.unit == "oz":  # a size field's "1/8 oz" or "1 oz" is a platform's default
        return form in ("beverage", "tincture") and (volume.origin != FIELD or volume.value > 1)
    return form not in DOSED or _ml(volume) > _LARGEST_DOSE_ML


def _ml(volume: Figure) -> float:
    return volume.value if volume.unit == "ml" else volume.value * FLUID_OUNCE_ML
