"""Fit one cannabinoid's milligrams to piece x count = package."""

from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PACKAGE, PIECE, SERVING, UNIT
from mapreduce_jobs.sectors.cannabis.usual_doses import STRONGEST_PIECE, STRONGEST_SWEET, Pack, likely_scope
from mapreduce_jobs.sectors.common.found import DESCRIPTION, NAME, near

LABORATORY_MARGIN = 0.15  # a measured 106 mg is the label's 100 mg
_ROUNDING = 0.06


class Dose(NamedTuple):
    package: Figure | None = None
    piece: Figure | None = None


def whole(quotient: float) -> int | None:
    """The whole number that a quotient of rounded figures stands for."""
    return round(quotient) if abs(quotient - round(quotient)) <= min(0.012 * quotient, 0.35) else None


def fit(amounts: list[Figure], pack: Pack) -> Dose | None:
    """None where the amounts contradict each other; an empty Dose where they have two readings."""
    scoped = [[amount for amount in amounts if amount.scope == scope] for scope in (PACKAGE, PIECE, SERVING, UNIT)]
    if any(not near(amount.value, same[0].value) for same in scoped for amount in same):
        return None
    package, piece, serving, unit = (same[0] if same else None for same in scoped)
    loose = _first_of_each_value([amount for amount in amounts if not amount.scope])
    if package and not unit and pack.form == "beverage" and package.value <= (pack.several or 0):
        package, unit = None, package  # too little for them all: a tea's "5mg per bag"
    if unit and _is_one_of_several(unit, Dose(package, piece), loose, pack):
        piece = unit
    else:
        package = package or unit
    if package and package.origin == DESCRIPTION:  # a name's 100 mg is the label of a measured 98.7 mg
        labels = [a for a in loose if a.origin == NAME and near(a.value, package.value, LABORATORY_MARGIN)]
        package = labels[0]._replace(scope=PACKAGE) if labels and labels[0].value != package.value else package
    if not piece and serving and not _is_other_than_piece(serving, package, loose, pack):
        piece = serving
    placed = [amount.value for amount in (package, piece, serving) if amount]
    unplaced = [amount for amount in loose if not any(near(amount.value, value) for value in placed)]
    if not package and not piece:
        package, piece = _from_loose(unplaced, pack)
        if not package and not piece:
            return Dose()
    elif piece and not package:
        package = next((amount for amount in unplaced if _holds(amount, piece, pack)), None)
        if pack.in_pieces is False and not (pack.several or unplaced):
            package = _if_single(piece, loose, pack)
    elif package and not piece:
        piece = next((amount for amount in unplaced if _is_piece_of(amount, package, pack)), None)
    # Prose may mention any amount, but a name's must all be accounted for.
    if any(amount.origin != DESCRIPTION and amount not in (package, piece) for amount in unplaced):
        return None
    if package and piece and (piece.value > package.value or (pack.several and not _holds(package, piece, pack))):
        return None
    return Dose(package, piece)


def _if_single(piece: Figure, loose: list[Figure], pack: Pack) -> Figure | None:
    """The package, where it is one can, one brownie or one patch."""
    if pack.form == "topical" and piece.scope == PIECE:
        return piece
    named = [amount for amount in loose if amount.origin == NAME]
    return named[0] if named and (pack.form == "beverage" or piece.scope == PIECE) else None


def _first_of_each_value(amounts: list[Figure]) -> list[Figure]:
    first: dict[float, Figure] = {}
    for amount in amounts:
        first.setdefault(amount.value, amount)
    return list(first.values())


def _holds(package: Figure, piece: Figure, pack: Pack) -> bool:
    if pack.several:
        return near(piece.value * pack.several, package.value, _ROUNDING)
    return package.value >= 1.9 * piece.value


def _is_piece_of(piece: Figure, package: Figure, pack: Pack) -> bool:
    """For an amount that does not say so itself. With no count, "50mg" beside "100mg" could be anything."""
    if pack.several:
        return _holds(package, piece, pack)
    pieces = whole(package.value / piece.value) or 0
    if piece.origin == NAME != package.origin and not package.scope:
        return pieces in (10, 20) and piece.value <= STRONGEST_SWEET
    return pieces == 10 or (4 <= pieces <= 100 and piece.value <= STRONGEST_PIECE)


def _is_one_of_several(unit: Figure, stated: Dose, loose: list[Figure], pack: Pack) -> bool:
    """What is "per can" or "per bar" is the package, unless the package is several of them."""
    if stated.piece and not near(stated.piece.value, unit.value):
        return False
    if stated.package:
        return stated.package.value >= 1.9 * unit.value
    if not (pack.stated and pack.several) or pack.of_servings:
        return False
    return pack.stated.label == UNIT or pack.form == "beverage" or any(_holds(amount, unit, pack) for amount in loose)


def _is_other_than_piece(serving: Figure, package: Figure | None, loose: list[Figure], pack: Pack) -> bool:
    """A serving may be two mints, or half a can."""
    if pack.of_servings:
        return False
    totals = [package] if package else [amount for amount in loose if amount.value >= 1.9 * serving.value]
    return bool(totals) and not any(_holds(total, serving, pack) for total in totals)


def _from_loose(amounts: list[Figure], pack: Pack) -> Dose:
    """Amounts that do not say whether they are of a piece or of the package. The first must be accounted for."""
    if not amounts:
        return Dose()
    first, *others = amounts
    for other in others:
        for package, piece in ((first, other), (other, first)):
            if _is_piece_of(piece, package, pack):
                return Dose(package, piece)
    if others and others[0].origin == first.origin:
        return Dose()
    scope = likely_scope(first, pack)
    return Dose(first if scope == PACKAGE else None, first if scope == PIECE else None)
