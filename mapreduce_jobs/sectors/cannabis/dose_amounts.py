"""Gather the milligrams of a listing's texts and fields, each with its label."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.label_groups import MIXED
from mapreduce_jobs.grammar.scopes import PACKAGE, PER_G, PER_ML, PIECE, PIECES, SERVING
from mapreduce_jobs.sectors.cannabis.dose_arithmetic import LABORATORY_MARGIN
from mapreduce_jobs.sectors.cannabis.dose_labels import MEASURED, with_labels
from mapreduce_jobs.sectors.cannabis.listing import Listing, Potencies, of_unit
from mapreduce_jobs.sectors.cannabis.usual_doses import STRONGEST_SWEET
from mapreduce_jobs.sectors.common.found import DERIVED, DESCRIPTION, Found, near

LARGEST_MG = 50_000
FROM_FIELD = "mg_field"
_MOST_AMOUNTS = 60  # a text with more is a price list
_USUAL_COUNTS = (10, 20)


def labelled_amounts(
    listing: Listing, potencies: Potencies, form: str, count: Figure | None, ratio: Figure | None, found: Found
) -> list[Figure]:
    stated = [_scoped(amount, count) for amount in _amounts(listing, found)]
    amounts = with_labels(stated, listing, potencies, ratio, form) if stated else []
    thc, cbd = (_field(potencies, label, amounts, found) for label in ("thc", "cbd"))
    if any(amount.label == MIXED for amount in amounts):
        amounts = [_settled(amount, amounts, thc, count) if amount.label == MIXED else amount for amount in amounts]
        # Whatever the name's milligrams are of, the THC is no more than they are, or than they are for each piece.
        most = max(a.value * ((count.value if count else 20) if a.value <= 50 else 1) for a in amounts)
        if thc and thc[0].value > most * (1 + LABORATORY_MARGIN) and not near(thc[0].value, most, LABORATORY_MARGIN):
            found.flags.add("dose_conflict")
            thc = []
    return amounts + thc + cbd


def _amounts(listing: Listing, found: Found) -> list[Figure]:
    """The milligrams in the name, the size field and the description."""
    size = listing.size_figures
    as_grams = [
        grams._replace(unit="mg", value=grams.value * 1000) for grams in of_unit(size, "g") if grams.value < 0.5
    ]
    if as_grams:
        found.flags.add("dose_as_weight")
    stated = of_unit((*listing.name.figures, *size, *as_grams, *listing.description.figures), "mg")[:_MOST_AMOUNTS]
    if any(amount.value > LARGEST_MG for amount in stated):
        found.flags.add("implausible_value")
    amounts = [amount for amount in stated if amount.value <= LARGEST_MG and amount.scope not in (PER_ML, PER_G)]
    servings = [ml.value for ml in of_unit(listing.description.figures, "ml") if ml.scope == SERVING]
    for strength in stated if "volume_ml" in found.values else ():
        if ml := 1 if strength.scope == PER_ML else servings[0] if strength.scope == SERVING and servings else None:
            total = _in_bottle(strength, ml, found.values["volume_ml"])
            # A stated total wins over strength x volume, which is rounded twice.
            if not any(
                near(total.value, a.value, LABORATORY_MARGIN) for a in amounts if a.label in ("", strength.label)
            ):
                amounts.append(total)
    return amounts


def _scoped(amount: Figure, count: Figure | None) -> Figure:
    """Prose's "10mg gummies" is one gummy's. With a count, the arithmetic decides."""
    if amount.scope != PIECES:
        return amount
    of_one = not count and amount.origin == DESCRIPTION and amount.value <= STRONGEST_SWEET
    return amount._replace(scope=PIECE if of_one else "")


def _in_bottle(strength: Figure, ml: float, bottle_ml: float) -> Figure:
    if near(bottle_ml, nominal := round(bottle_ml / 15) * 15, 0.02):
        bottle_ml = nominal  # 1 fl oz is sold as 30 ml
    working = f"{strength.text} (in {bottle_ml:g} ml)"
    total = strength.value / ml * bottle_ml
    return Figure("mg", total, working, DERIVED, strength.label, PACKAGE, rule="strength_times_volume")


def _field(potencies: Potencies, label: str, amounts: list[Figure], found: Found) -> list[Figure]:
    """A potency field as milligrams, if it can be trusted to be so."""
    field = potencies.figure(label, found)
    if field is None or field.high:
        return []
    # With no unit, 85.7 may be the oil's percentage and 186 mg/g; 0.1 is grams or a share of the food's weight.
    is_usual = field.value % 5 == 0 or 95 < field.value < 115
    is_measure = label == "thc" and any(near(field.value, amount.value, LABORATORY_MARGIN) for amount in amounts)
    if (field.unit == "mg" or (not field.unit and (is_usual or is_measure))) and 1 <= field.value <= LARGEST_MG:
        return [field._replace(unit="mg", rule=FROM_FIELD)]
    found.flags.add("wrong_unit")
    return []


def _settled(amount: Figure, amounts: list[Figure], thc_field: list[Figure], count: Figure | None) -> Figure:
    """The "100mg" of a "1:1" is its THC if the THC field says 104, or if only the THC of its pieces adds up to it."""
    if thc_field and near(amount.value, thc_field[0].value, LABORATORY_MARGIN):
        return amount._replace(label="thc", rule="mg_confirmed_by_field")
    pieces = {a.label: a.value for a in amounts if a.label in MEASURED and a.scope in (PIECE, SERVING)}
    if "thc" not in pieces or len(pieces) < 2:
        return amount
    counts = (count.value,) if count else _USUAL_COUNTS
    readings = {*pieces.values(), sum(pieces.values())}
    fitting = {piece for piece in readings if any(near(piece * number, amount.value) for number in counts)}
    return amount._replace(label="thc", rule="mg_confirmed_by_pieces") if fitting == {pieces["thc"]} else amount
