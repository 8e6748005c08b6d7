"""Choose a form. Each sign in the listing gives points to a form, and the form with most points wins.

A plain word in the name beats the category. A word that is also a cultivar's name ("Gummy Bears 3.5g") or an
ingredient ("Live Rosin" under Vapes) does not, unless the listing's figures agree with it. The usual points are:

    a plain word in the name     5 to 8        the category                    5
    a doubtful word in the name  2             a form that the category holds  2, or 4 under Edibles
    the description              1 or 3.5      grams or milligrams that fit    4
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PIECE
from mapreduce_jobs.sectors.cannabis.columns import DOSED, FORMS, INHALED
from mapreduce_jobs.sectors.cannabis.lexicon import TRADE_OUNCE_G
from mapreduce_jobs.sectors.cannabis.listing import Listing, of_unit
from mapreduce_jobs.sectors.cannabis.potency import STRONGEST_PLAIN_FLOWER, WEAKEST_THC
from mapreduce_jobs.sectors.cannabis.usual_doses import USUAL_PIECE
from mapreduce_jobs.sectors.common.found import DERIVED, NAME, Mention

SWALLOWED = ("edible", "beverage", "tincture", "capsule")
_NAME_POINTS = {"edible": 6, "beverage": 7, "flower": 6, "concentrate": 5, "other": 14}  # any other form has 8
# What broad categories also hold.
NARROWER = {"edible": SWALLOWED[1:], "flower": ("preroll",), "concentrate": ("vape",)}
_CULTIVAR_LIKE = ("edible", "beverage", "concentrate", "topical")  # "Wedding Cake" alone is no edible
_SHORT_FOR = {"preroll": ("cone", "cones", "pr", "jay", "jays"), "vape": ("pen", "510")}
_TRADE_SIZES_G = (3.5, 7, 14, 28)
_OIL_SIZES_MG = (300, 350, 500, 1000, 2000)
_LARGEST_TINCTURE_ML = 60

Sign = tuple[Mention, float]


def form_of(term: Mention) -> str:
    return term.kind.partition(":")[0]


def sub_form_of(term: Mention) -> str:
    return term.kind.partition(":")[2]


def among(terms: Iterable[Mention], *forms: str) -> list[Mention]:
    return [term for term in terms if term.kind.partition(":")[0] in forms]


def firm_terms(terms: Iterable[Mention]) -> list[Mention]:
    return [term for term in terms if not term.doubtful]


def category_of(terms: tuple[Mention, ...]) -> Mention | None:
    """Later terms narrow the first: "Edibles / Drinks" is a beverage, but "Vapes / Live Resin" is a vape."""
    terms = tuple(among(terms, *FORMS))
    chosen = terms[0] if terms else None
    for term in terms[1:]:
        was, now = form_of(chosen or term), form_of(term)
        narrows = was == now or (now in NARROWER.get(was, ()) and chosen and not sub_form_of(chosen))
        if narrows or (not term.doubtful and was != "accessory" and now not in ("concentrate", "flower", "edible")):
            chosen = term
    return chosen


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
    fits = _fits(figures)
    signs = _name_signs(listing.name.forms, listed, fits)
    narrower = dict.fromkeys(NARROWER.get(listed, ()), 2)
    if category and listed == "edible":
        narrower = {} if sub_form_of(category) else dict.fromkeys(narrower, 4)
    if category and listed != "other":
        # Gear is named after what it is for, so its category stands unless the name gives a form and an amount.
        named = fits["topical"] or among(firm_terms(listing.name.forms), *INHALED)
        gear = listed == "accessory" and not (named and _holds_cannabis(fits))
        signs.append((category, 11 if gear else 6 if sub_form_of(category) and listed in DOSED else 5))
    signs += _description_signs(described) if described else []
    signs += _misfiled_signs(listing, figures, listed)
    signs += _figure_signs(listing, figures, listed, {form_of(term) for term, _ in signs})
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


def _misfiled_signs(listing: Listing, figures: tuple[Figure, ...], listed: str) -> Iterator[Sign]:
    """A doubtful word of the name that the figures bear out, against the category."""
    named = listing.name.forms
    is_unrolled = listed == "preroll" and not (among(named, "preroll") or of_unit(figures, "count"))
    if is_unrolled and any(grams.value in _TRADE_SIZES_G for grams in _grams(figures)):
        yield from ((term._replace(kind="flower"), 7) for term in among(named, "loose flower")[:1])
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
        return not fits["flower"] and (term.kind != "concentrate:rso" or infused or bool(firm & {*DOSED}))
    return form_of(term) != listed and (listed in ("vape", "preroll") or (infused and form_of(term) != "flower"))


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


def _fits(figures: tuple[Figure, ...]) -> Counter[str]:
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


def _figure_signs(listing: Listing, figures: tuple[Figure, ...], listed: str, named: set[str]) -> Iterator[Sign]:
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
    elif grams and not milligrams and (grams[0].value in _TRADE_SIZES_G or listing.category.cues):
        yield Mention("flower", grams[0].text, DERIVED), 0.5
    if milligrams and not named & {*DOSED, "vape", "concentrate"}:
        yield Mention("edible", milligrams[0].text, DERIVED), 1.5
    if not listed and any(cue.kind.startswith("strain") for cue in listing.category.cues):
        yield Mention("flower", "a strain type as the category", DERIVED), 2.5
