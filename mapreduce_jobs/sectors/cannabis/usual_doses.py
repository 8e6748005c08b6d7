"""Whether a lone amount is of a piece or of the package, judged by what is sold. Where both are, it is neither."""

from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PACKAGE, PIECE, SERVING
from mapreduce_jobs.sectors.common.found import DESCRIPTION, NAME

# What is usual, in mg. It decides only where the listing does not.
WEAKEST_PIECE = 2
USUAL_PIECE = 10
STRONGEST_SWEET = 25
STRONGEST_PIECE = 50


class Pack(NamedTuple):
    form: str
    stated: Figure | None  # the count
    in_pieces: bool | None  # gummies or capsules, as against one bar or one bottle
    named_by_piece: bool  # as medicines and CBD are: "50mg capsules" hold 50 mg each
    largest: float  # of the amounts that stand together, as all are of a piece or all of the package

    @property
    def several(self) -> float | None:
        return self.stated.value if self.stated and self.stated.value > 1 else None

    @property
    def of_servings(self) -> bool:
        return self.stated is not None and self.stated.label == SERVING


def likely_scope(amount: Figure, pack: Pack) -> str | None:
    largest = max(pack.largest, amount.value)
    if pack.several:
        return _with_count(amount, largest, pack.several, pack)
    if not pack.in_pieces or pack.stated:
        return PACKAGE
    strongest = STRONGEST_PIECE if pack.named_by_piece else USUAL_PIECE if amount.origin == NAME else STRONGEST_SWEET
    return None if largest <= strongest else PACKAGE


def _with_count(amount: Figure, largest: float, count: float, pack: Pack) -> str | None:
    share = largest / count
    if largest <= STRONGEST_PIECE and share < WEAKEST_PIECE:
        # "10mg 6pk" of gummies is sold both ways, but "10mg 20pk" and a six-pack of drinks are not.
        return PIECE if share <= 1 or largest > USUAL_PIECE or pack.form == "beverage" or pack.named_by_piece else None
    if pack.of_servings:
        return PACKAGE
    if pack.form == "beverage" and (largest <= USUAL_PIECE or (largest <= STRONGEST_SWEET and (2 * share) % 1)):
        return PIECE if count >= 4 else None
    if (count, largest) == (2, USUAL_PIECE):  # two pieces of 10 mg are sold as "20mg"
        return PACKAGE
    if largest > STRONGEST_PIECE:
        return None if pack.named_by_piece and largest <= 100 and (2 * share) % 1 else PACKAGE
    is_sweet_or_less = largest <= STRONGEST_SWEET and (count >= 10 or amount.origin == DESCRIPTION)
    is_microdose = share < USUAL_PIECE / 2 and largest in (STRONGEST_SWEET, STRONGEST_PIECE)
    return None if pack.named_by_piece or largest <= USUAL_PIECE or is_sweet_or_less or is_microdose else PACKAGE
