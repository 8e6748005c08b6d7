"""Choose a form. Each sign in the listing gives points to a form, and the form with most points wins.

A plain word in the name beats the category. A word that is also a cultivar's name ("Gummy Bears 3.5g") or an
ingredient ("Live Rosin" under Vapes) does not, unless the listing's figures agree with it. The usual points are:

    a plain word in the name     5 to 8        the category                    5
    a doubtful word in the name  2             a form that the category holds  2, or 4 under Edibles
    the description              1 or 3.5      grams or milligrams that fit    4
"""

from collections import Counter
from functools import lru_cache

from mapreduce_jobs.sectors.cannabis.columns import DOSED, FORMS, INHALED
from mapreduce_jobs.sectors.cannabis.form_figures import figure_signs, forms_that_fit, misfiled_signs
from mapreduce_jobs.sectors.cannabis.form_terms import NARROWER, Sign, among, firm_terms, form_of, sub_form_of
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.cannabis.potency import STRONGEST_PLAIN_FLOWER, WEAKEST_THC
from mapreduce_jobs.sectors.common.found import DERIVED, Mention

_NAME_POINTS = {"edible": 6, "beverage": 7, "flower": 6, "concentrate": 5, "other": 14}  # any other form has 8
_CULTIVAR_LIKE = ("edible", "beverage", "concentrate", "topical")  # "Wedding Cake" alone is no edible


def winner(listing: Listing, category: Mention | None) -> Mention | None:
    points, signs = weigh(listing, category)
    if not points:
        return category or (_likely_form(listing) if listing.fields.is_untitled else None)
    best = max(points, key=points.__getitem__)
    return max((sign for sign in signs if form_of(sign[0]) == best), key=lambda sign: sign[1])[0]


def weigh(listing: Listing, category: Mention | None) -> tuple[dict[str, float], list[Sign]]:
    """The points of each form that has a sign, and the signs."""
    listed, described = form_of(category) if category else "", listing.description.forms
    figures = listing.name.figures
    if not (listed or firm_terms(listing.name.forms)):
        figures = figures or listing.size_figures or listing.description.figures
    fits = forms_that_fit(figures)
    signs = _name_signs(listing.name.forms, listed, fits)
    narrower = dict.fromkeys(NARROWER.get(listed, ()), 2)
    if category and listed == "edible":
        narrower = {} if sub_form_of(category) else dict.fromkeys(narrower, 4)
    if category and listed != "other":
        # Gear is named after what it is for, so its category stands unless the name gives a form and an amount.
        named = fits["topical"] or among(firm_terms(listing.name.forms), *INHALED)
        gear = listed == "accessory" and not (named and _holds_cannabis(fits))
        signs.append((category, 11 if gear else 5))
    signs += _description_signs(described) if described else []
    signs += misfiled_signs(listing, figures, listed)
    signs += figure_signs(listing, figures, listed, {form_of(term) for term, _ in signs})
    points: dict[str, float] = {}
    for term, worth in signs:
        form = form_of(term)
        points[form] = points.get(form, fits[form] + narrower.get(form, 0)) + worth
    return points, signs


def _likely_form(listing: Listing) -> Mention | None:
    """For a description with no name: its THC percentage, or else a strain type, shows that it is inhaled."""
    for figure in listing.description.figures:
        if figure.unit == "%" and figure.label in ("thc", "thca", "total_thc") and figure.value >= WEAKEST_THC:
            return Mention("flower" if figure.value <= STRONGEST_PLAIN_FLOWER else "concentrate", figure.text, DERIVED)
    strains = [cue for cue in listing.description.cues if cue.kind.startswith("strain")]
    return Mention("flower", strains[0].text, DERIVED) if strains else None


def _holds_cannabis(fits: Counter[str]) -> bool:
    return max(fits["flower"], fits["topical"]) > 0


def _name_signs(terms: tuple[Mention, ...], listed: str, fits: Counter[str]) -> list[Sign]:
    """The best term for each form. The last comes first and wins a tie, as it names the thing: "Cola Gummies"."""
    firm = {form_of(term) for term in firm_terms(terms) if term.kind != "edible"}
    infused = any(term.text.lower() == "infused" for term in terms)
    signs: dict[str, Sign] = {}
    for term in reversed(among(terms, *FORMS)):
        form = form_of(term)
        if term.kind == "concentrate:syringe" and not term.doubtful:
            worth = 9
        elif form in ("flower", "concentrate") and _is_ingredient(term, firm, listed, infused, fits):
            worth = 0
        elif form == "other" and len(firm & {*INHALED, *DOSED}) > 1:
            worth = 20  # a bundle of several forms
        elif term.doubtful and form == listed:
            worth = 5
        elif term.doubtful or term.kind == "edible":
            worth = 0 if term.doubtful and form in _CULTIVAR_LIKE and listed in ("", "other") and not fits[form] else 2
        elif form in ("edible", "beverage") and listed in INHALED:
            worth = 4  # cultivars are named after sweets
        elif form == "accessory" and not _holds_cannabis(fits) and listed not in (*DOSED, "flower", "preroll"):
            worth = 14  # a "Vape Pen Battery" is no vape
        else:
            worth = _NAME_POINTS.get(form, 8)
        if worth > signs.get(form, (term, 0))[1]:
            signs[form] = term, worth
    return list(signs.values())


def _is_ingredient(term: Mention, firm: set[str], listed: str, infused: bool, fits: Counter[str]) -> bool:
    """Flower and concentrate are also what other products are made of."""
    if firm & {"preroll", "vape", "tincture", "capsule", "topical"}:
        return True
    if listed in DOSED:
        return not fits["flower"] and (term.kind != "concentrate:rso" or infused)
    return form_of(term) != listed and (listed in ("vape", "preroll") or (infused and form_of(term) != "flower"))


@lru_cache(maxsize=1 << 12)
def _description_signs(described: tuple[Mention, ...]) -> list[Sign]:
    """The form that a description names most, unless it names many, as a store's blurb does."""
    firm = [term for term in firm_terms(described) if term.kind != "edible"]
    for terms, worth in (
        (among(firm, "preroll", "vape", *DOSED), 3.5),
        (among(firm, "concentrate", "flower"), 1),
        (among(described, "flower", "preroll", "vape"), 1),
        (among(firm_terms(described), "edible", "plant", "accessory"), 1),
    ):
        # A word for the kind of product counts twice: "a sip of summer in a gummy".
        if counts := Counter(form_of(term) for term in terms + [term for term in terms if sub_form_of(term)]):
            return [(among(terms, counts.most_common(1)[0][0])[0], worth)] if len(counts) <= 2 else []
    return []
