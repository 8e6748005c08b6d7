"""Milligrams in an edible, a drink, a tincture, a capsule or a topical."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.label_groups import MIXED
from mapreduce_jobs.grammar.scopes import PACKAGE, PER_G, PER_ML, PIECE, PIECES, SERVING
from mapreduce_jobs.sectors.cannabis.dose_arithmetic import LABORATORY_MARGIN, STRONGEST_SWEET, Dose, Pack, fit, whole
from mapreduce_jobs.sectors.cannabis.dose_labels import BARE, MEASURED, stated_thc_free, with_labels
from mapreduce_jobs.sectors.cannabis.listing import Listing, of_unit
from mapreduce_jobs.sectors.cannabis.sizes import LARGEST_COUNT, put_count
from mapreduce_jobs.sectors.common.found import DERIVED, DESCRIPTION, FIELD, NAME, Derived, Found, near

LARGEST_MG = 50_000
_MOST_AMOUNTS = 60  # a text with more is a price list
_FROM_FIELD = "mg_field"


def find_doses(listing: Listing, form: str, count: Figure | None, ratio: Figure | None, found: Found) -> None:
    """Also settles pack_count, which may follow from the milligrams."""
    amounts = with_labels([_scoped(amount, count) for amount in _amounts(listing, found)], listing, ratio)
    in_pieces = _is_in_pieces(listing, form, found)
    thc_field = _field(listing, "thc", found)
    amounts = [_settled(amount, thc_field) for amount in amounts] + thc_field + _field(listing, "cbd", found)
    doses: dict[str, Dose] = {}
    for label in MEASURED:
        own = [amount for amount in amounts if amount.label == label]
        if "thc" in doses:
            own = _scoped_like_thc(own, doses["thc"])
        if own:
            beside = [a.value for a in amounts if a.label in MEASURED and a.origin == own[0].origin and not a.scope]
            pack = Pack(form, count, in_pieces, max(beside, default=0))
            doses[label], count = _dose(own, pack, listing.fields.size_is_price_option, found)
            count = count if count and count.value > 1 else _implied_count(doses[label]) or count
    put_count(count, found)
    for label, dose in doses.items():
        _put(label, dose, count, found)
    if ratio and ratio.label:
        _put_from_ratio(ratio, found)
    _put_zeros(listing, {amount.label for amount in amounts}, found)
    if "thc" in doses:
        if any(doses["thc"]) and all(amount.rule == BARE for amount in doses["thc"] if amount):
            found.flags.add("thc_assumed")
    elif "thc_mg_package" not in found.values and (free := stated_thc_free(listing)):
        found.put("thc_mg_package", 0.0, free, "stated_free")
    if "thc_mg_package" not in found.values and any(amount.label == MIXED for amount in amounts):
        found.flags.add("ambiguous_dose")


def _is_in_pieces(listing: Listing, form: str, found: Found) -> bool | None:
    """True for gummies or "Brownies", False for a "Brownie" or a drink, None where the listing does not show it."""
    if form == "capsule" or found.values.get("sub_form") in ("gummy", "mint"):
        return True
    plural = listing.is_plural(form)
    return None if form == "tincture" else plural if form == "edible" else bool(plural)


def _amounts(listing: Listing, found: Found) -> list[Figure]:
    """The milligrams in the name, the size field and the description."""
    size = listing.fields.size_figures()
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


def _field(listing: Listing, label: str, found: Found) -> list[Figure]:
    """A potency field as milligrams, if it can be trusted to be so."""
    field = listing.fields.potency(label, found)
    if field is None:
        return []
    # With no unit, 85.7 may be the oil's percentage and 186 mg/g; 0.1 is grams or a share of the food's weight.
    is_mg = field.unit == "mg" or (not field.unit and (field.value % 5 == 0 or 95 < field.value < 115))
    if is_mg and 1 <= field.value <= LARGEST_MG:
        return [field._replace(unit="mg", rule=_FROM_FIELD)]
    found.flags.add("wrong_unit")
    return []


def _settled(amount: Figure, thc_field: list[Figure]) -> Figure:
    """The "100mg" of a "1:1" is its THC if the THC field says 104."""
    if amount.label == MIXED and thc_field and near(amount.value, thc_field[0].value, LABORATORY_MARGIN):
        return amount._replace(label="thc", rule="mg_confirmed_by_field")
    return amount


def _scoped_like_thc(own: list[Figure], thc: Dose) -> list[Figure]:
    """In "10mg THC + 5mg CBD gummies, 100mg THC in all", the CBD is of a piece because the THC beside it is."""
    loose = [amount for amount in thc if amount and not amount.scope]
    if loose != [thc.piece]:
        return own
    return [a._replace(scope=PIECE) if not a.scope and a.origin == loose[0].origin else a for a in own]


def _dose(own: list[Figure], pack: Pack, size_leads: bool, found: Found) -> tuple[Dose, Figure | None]:
    """The dose, and the count, which is dropped together with a description that contradicts the name."""
    text = [amount for amount in own if amount.origin != FIELD]
    named = [amount for amount in text if amount.origin == NAME]
    dose = fit(text, pack)
    if dose is None:
        found.flags.add("dose_conflict")
        if named and named != text and pack.stated and pack.stated.origin == DESCRIPTION:
            pack = pack._replace(stated=None)
        dose = fit(named, pack) or Dose()
    for field in (amount for amount in own if amount.origin == FIELD):
        if _agrees(field, dose, pack):
            continue
        may_add = pack.stated or not dose.package or (pack.in_pieces and field.value > dose.package.value)
        if text and may_add and any(together := fit([*text, field], pack) or Dose()):
            dose = together
            continue
        if any(dose):
            found.flags.add("dose_conflict")
        # A field never says what it is of, so it also gives way to a description that does.
        outranked = named or any(amount and (amount.scope or amount.origin == FIELD) for amount in dose)
        if not outranked or (size_leads and field.rule != _FROM_FIELD):
            dose = fit([field], pack._replace(largest=0) if text else pack) or Dose()
    if not any(dose):
        found.flags.add("ambiguous_dose")
    return dose, pack.stated


def _agrees(field: Figure, dose: Dose, pack: Pack) -> bool:
    """Sources do not say whether a field is of a piece or of the package."""
    count = pack.stated.value if pack.stated else 10 if dose.package and not dose.piece else 1
    values = [amount.value for amount in dose if amount]
    values += [dose.package.value / count] if dose.package else [value * count for value in values]
    return any(near(field.value, value, LABORATORY_MARGIN) for value in values)


def _implied_count(dose: Dose) -> Figure | None:
    package, piece = dose
    if package and piece and (pieces := whole(package.value / piece.value)) and 1 < pieces <= LARGEST_COUNT:
        return Figure("count", pieces, f"{package.text} / {piece.text}", DERIVED, SERVING, rule="count_from_doses")
    return None


def _put(label: str, dose: Dose, count: Figure | None, found: Found) -> None:
    package, piece = dose
    if package:
        found.put(f"{label}_mg_package", package.value, package, package.rule or "mg_labelled")
    elif piece and count:
        working = Derived(f"{piece.text} (x {count.value:g})")
        found.put(f"{label}_mg_package", piece.value * count.value, working, "piece_times_count")
    if label not in ("thc", "cbd"):
        return
    if piece:
        found.put(f"{label}_mg_piece", piece.value, piece, piece.rule or "mg_labelled")
    elif package and count:
        working = Derived(f"{package.text} (/ {count.value:g})")
        found.put(f"{label}_mg_piece", package.value / count.value, working, "package_over_count")


def _put_zeros(listing: Listing, measured: set[str], found: Found) -> None:
    """In a text, unlike a field, "0mg CBD" is a statement."""
    for figure in listing.name.figures + listing.description.figures:
        is_zero = figure.unit == "mg" and not (figure.value or figure.high) and figure.label in ("thc", "cbd")
        if is_zero and figure.label not in measured and f"{figure.label}_mg_package" not in found.values:
            found.put(f"{figure.label}_mg_package", 0.0, figure, "stated_free")


def _put_from_ratio(ratio: Figure, found: Found) -> None:
    parts = dict(zip(ratio.label.split(":"), ratio.parts, strict=True))
    for scope, labels in (("package", MEASURED), ("piece", ("thc", "cbd"))):
        columns = {label: f"{label}_mg_{scope}" for label in labels if parts.get(label)}
        if known := next((label for label, column in columns.items() if column in found.values), None):
            amount = found.values[columns[known]]
            working = Derived(f"{ratio.text}, with {amount:g} mg {known.upper()}")
            for label, column in columns.items():
                if column not in found.values:
                    found.put(column, amount * parts[label] / parts[known], working, "mg_from_ratio")
