"""What a listing's figures say of its form."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PIECE
from mapreduce_jobs.sectors.cannabis.columns import DOSED, INHALED
from mapreduce_jobs.sectors.cannabis.form_terms import NARROWER, SWALLOWED, Sign, among, firm_terms
from mapreduce_jobs.sectors.cannabis.lexicon import TRADE_OUNCE_G
from mapreduce_jobs.sectors.cannabis.listing import Listing, of_unit
from mapreduce_jobs.sectors.cannabis.usual_doses import USUAL_PIECE
from mapreduce_jobs.sectors.common.found import DERIVED, NAME, Mention

_SHORT_FOR = {"preroll": ("cone", "cones", "pr", "jay", "jays"), "vape": ("pen", "510")}
_TRADE_SIZES_G = (3.5, 7, 14, 28)
_OIL_SIZES_MG = (300, 350, 500, 1000, 2000)
_LARGEST_TINCTURE_ML = 60


@lru_cache(maxsize=1 << 14)
def forms_that_fit(figures: tuple[Figure, ...]) -> Counter[str]:
    """Points for each form that is sold by this kind of figure."""
    grams, milligrams = _grams(figures), of_unit(figures, "mg")
    fits: Counter[str] = Counter()
    if milligrams:
        fits.update(dict.fromkeys(DOSED, 4))
        if any(amount.value in _OIL_SIZES_MG and not amount.label for amount in milligrams):
            fits.update(vape=3, concentrate=1)
    elif grams or any(figure.label == "thc" for figure in of_unit(figures, "%")):
        fits.update(dict.fromkeys(INHALED, 4), flower=2 * any(gram.value in _TRADE_SIZES_G for gram in grams))
    if (count := max((count.value for count in of_unit(figures, "count")), default=0)) > 1:
        fits.update(dict.fromkeys(("edible", "capsule"), 1 + (count >= 10)), preroll=2)
    return fits


def _grams(figures: tuple[Figure, ...]) -> list[Figure]:
    ounces = [oz._replace(value=oz.value * TRADE_OUNCE_G) for oz in of_unit(figures, "oz") if oz.value < 1]
    return of_unit(figures, "g", "size word") + ounces


def figure_signs(listing: Listing, figures: tuple[Figure, ...], listed: str, named: set[str]) -> Iterator[Sign]:
    """Forms that no word names, but that the figures point to."""
    grams, milligrams = _grams(figures), of_unit(figures, "mg")
    counts = [count for count in of_unit(figures, "count") if count.value > 1]
    drinks = among(listing.name.forms, "beverage", "drink flavor")
    volumes = of_unit(figures + listing.description.figures, "ml", "fl oz")
    volumes += [ounces for ounces in of_unit(figures, "oz") if ounces.value in (8, 12, 16) or (drinks and not grams)]
    if volumes and (listed in ("", "other", *SWALLOWED) or milligrams):
        small = volumes[0].value * (1 if volumes[0].unit == "ml" else 30) <= _LARGEST_TINCTURE_ML
        worth = 4 if drinks or listed == "capsule" or (not small and volumes[0].origin == NAME) else 2
        yield Mention("tincture" if small and not drinks else "beverage", volumes[0].text, DERIVED), worth
    elif drinks and milligrams and milligrams[0].value <= USUAL_PIECE and not counts:
        yield Mention("beverage", drinks[0].text, drinks[0].origin), 2
    is_loose = any(gram.scope == PIECE and gram.value in _TRADE_SIZES_G for gram in grams)  # "2 x 3.5g"
    if grams and counts and not milligrams and not is_loose:
        yield Mention("preroll", counts[0].text, DERIVED), 4 if listed == "flower" else 1
    elif grams and not milligrams and grams[0].value in _TRADE_SIZES_G:
        yield Mention("flower", grams[0].text, DERIVED), 0.5
    if milligrams and not named & {*DOSED, "vape", "concentrate"}:
        yield Mention("edible", milligrams[0].text, DERIVED), 1.5
    if not listed and any(cue.kind.startswith("strain") for cue in listing.category.cues):
        yield Mention("flower", "a strain type as the category", DERIVED), 2.5


def misfiled_signs(listing: Listing, figures: tuple[Figure, ...], listed: str) -> Iterator[Sign]:
    """A doubtful word of the name that the figures bear out, against the category."""
    named = listing.name.forms
    is_jar = any(grams.value in _TRADE_SIZES_G for grams in _grams(figures)) and not of_unit(figures, "count")
    if listed == "preroll" and is_jar:
        yield from ((term._replace(kind="flower"), 7) for term in among(named, "loose flower")[:1])
    if listed == "flower" and is_jar and [term.text.lower() for term in firm_terms(named)] == ["blunt"]:
        yield Mention("flower", "a jar's weight", DERIVED), 4  # a cultivar, such as Blunt Force
    if listed in ("flower", "") and listing.like == "concentrate" and not among(named, "flower", "infused"):
        yield from ((term, 5) for term in among(named, "concentrate")[-1:])
    if listed in ("flower", "concentrate") and any(grams.value <= 2 for grams in of_unit(figures, "g")):
        (form,) = NARROWER[listed]
        yield from [(term._replace(kind=form), 4) for term in named if term.text.lower() in _SHORT_FOR[form]][:1]
    if listed in INHALED and any(ounces.value > 1 for ounces in of_unit(figures, "oz", "fl oz")):
        yield from ((term, 6) for term in among(named, "topical")[-1:])
    if listed in ("vape", "") and not (figures or listing.like or among(firm_terms(named), *INHALED)):
        # A vaporizer that holds no oil is told by its battery.
        parts = [term for term in named + listing.description.forms if term.kind == "accessory:battery"]
        if (
            parts
            and among(named, "vape", "accessory")
            and not _grams(listing.size_figures + listing.description.figures)
        ):
            yield parts[0], 13
