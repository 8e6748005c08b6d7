"""Milligrams in an edible, a drink, a tincture, a capsule or a topical."""

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.label_groups import MIXED
from mapreduce_jobs.grammar.scopes import PACKAGE, PIECE, SERVING
from mapreduce_jobs.sectors.cannabis.dose_amounts import FROM_FIELD, labelled_amounts
from mapreduce_jobs.sectors.cannabis.dose_arithmetic import LABORATORY_MARGIN, Dose, fit, whole
from mapreduce_jobs.sectors.cannabis.dose_columns import put_dose, put_from_ratio, put_serving, put_zeros
from mapreduce_jobs.sectors.cannabis.dose_labels import BARE, MEASURED, stated_thc_free
from mapreduce_jobs.sectors.cannabis.listing import Listing, Potencies
from mapreduce_jobs.sectors.cannabis.sizes import LARGEST_COUNT, put_count
from mapreduce_jobs.sectors.cannabis.usual_doses import WEAKEST_PIECE, Pack
from mapreduce_jobs.sectors.common.found import DERIVED, DESCRIPTION, FIELD, NAME, Found, near


def find_doses(
    listing: Listing, potencies: Potencies, form: str, count: Figure | None, ratio: Figure | None, found: Found
) -> None:
    """Also settles pack_count, which may follow from the milligrams."""
    amounts = labelled_amounts(listing, potencies, form, count, ratio, found)
    labels = {amount.label for amount in amounts}
    in_pieces = _is_in_pieces(listing, form, found)
    by_piece = _is_named_by_piece(listing, form, amounts)
    doses: dict[str, Dose] = {}
    for label in [label for label in MEASURED if label in labels]:
        own = [amount for amount in amounts if amount.label == label]
        if "thc" in doses:
            own = _scoped_like_thc(own, amounts, doses["thc"])
        beside = [a.value for a in amounts if a.label in MEASURED and a.origin == own[0].origin and not a.scope]
        beside += _larger_by_ratio(own[0], ratio)
        pack = Pack(form, count, in_pieces, by_piece, max(beside, default=0))
        doses[label], count = _dose(own, pack, listing.fields.size_is_price_option, found)
        count = count if count and count.value > 1 else _implied_count(doses[label]) or count
    put_count(count, found)
    for label, dose in doses.items():
        put_dose(label, dose, count, found)
    if ratio and ratio.label:
        put_from_ratio(ratio, found)
    put_zeros(listing, labels, found)
    if "thc" in doses:
        put_serving(amounts, count, found)
        if any(doses["thc"]) and all(amount.rule == BARE for amount in doses["thc"] if amount):
            found.flags.add("thc_assumed")
    elif "thc_mg_package" not in found.values and (free := stated_thc_free(listing)):
        found.put("thc_mg_package", 0.0, free, "stated_free")
    if "thc_mg_package" not in found.values and MIXED in labels:
        found.flags.add("ambiguous_dose")


def _larger_by_ratio(amount: Figure, ratio: Figure | None) -> list[float]:
    """Beside the "10mg THC" of a "20:1 CBD:THC" stand 200 mg, which no piece holds."""
    parts = dict(zip(ratio.label.split(":"), ratio.parts, strict=True)) if ratio and ratio.label else {}
    own = parts.get(amount.label)
    return [amount.value * max(parts.values()) / own] if own and max(parts.values()) >= 10 * own else []


def _is_named_by_piece(listing: Listing, form: str, amounts: list[Figure]) -> bool:
    if form in ("capsule", "topical") or any("troche" in word for word in listing.words_for(form)):
        return True
    is_hemp = all(amount.label == "cbd" for amount in amounts)
    return is_hemp or any(amount.value < WEAKEST_PIECE and amount.origin == DESCRIPTION for amount in amounts)


def _is_in_pieces(listing: Listing, form: str, found: Found) -> bool | None:
    """True for "Gummies" or "Brownies", False for a "Brownie" or a drink, None where the listing does not show it."""
    plural = listing.is_plural(form)
    if form == "capsule" or found.values.get("sub_form") in ("gummy", "mint"):
        return None if plural is False and form == "edible" and not listing.description.figures else True
    if form == "beverage":
        return bool(plural) and found.values.get("sub_form") in ("mix", "tea or coffee")
    if form == "edible":  # stores put one lollipop or cookie under its line's plural, but prose does not
        return None if plural and not listing.description.figures else plural
    return None if form == "tincture" else bool(plural)


def _scoped_like_thc(own: list[Figure], amounts: list[Figure], thc: Dose) -> list[Figure]:
    """In "10mg THC + 5mg CBD gummies, 100mg THC in all", the CBD is of a piece because the THC beside it is."""
    scope_of = {amount.value: scope for amount, scope in zip(thc, (PACKAGE, PIECE), strict=True) if amount}
    scopes: dict[str, set[str]] = {}
    for amount in amounts:
        if amount.label == "thc" and not amount.scope and amount.origin != FIELD:
            scopes.setdefault(amount.origin, set()).add(scope_of.get(amount.value, ""))
    loose = [amount.origin for amount in own if not amount.scope]
    shared = {origin: min(found) for origin, found in scopes.items() if len(found) == 1 == loose.count(origin)}
    return [amount._replace(scope=amount.scope or shared.get(amount.origin, "")) for amount in own]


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
        may_add = not dose.package or (pack.in_pieces and field.value > dose.package.value)
        if text and may_add and any(together := fit([*text, field], pack) or Dose()):
            dose = together
            continue
        if any(dose):
            found.flags.add("dose_conflict")
        # A field never says what it is of, so it also gives way to a description that does.
        rival = dose.package or dose.piece
        outranked = named or (rival and (rival.scope or rival.origin == FIELD))
        if not outranked or (size_leads and field.rule != FROM_FIELD):
            dose = fit([field], pack) or Dose()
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
