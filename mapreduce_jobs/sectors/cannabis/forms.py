"""A product's form, its finer form, and whether it is infused.

Each sign in the listing gives points to a form, and the form with most points wins. A plain word in the name beats the
category. A word that is also a cultivar's name ("Gummy Bears 3.5g") or an ingredient ("Live Rosin" under Vapes) does
not, unless the listing's figures agree with it. The usual points are:

    a plain word in the name     5 to 8        the category                    5
    a doubtful word in the name  2             a form that the category holds  2, or 4 under Edibles
    the description              1 or 3.5      grams or milligrams that fit    4
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.grammar.scopes import PIECE
from mapreduce_jobs.sectors.cannabis.columns import DOSED, FORMS, INHALED
from mapreduce_jobs.sectors.cannabis.lexicon import TRADE_OUNCE_G
from mapreduce_jobs.sectors.cannabis.listing import CannabisListing, of_unit
from mapreduce_jobs.sectors.cannabis.milligrams import USUAL_PIECE
from mapreduce_jobs.sectors.cannabis.potency import STRONGEST_PLAIN_FLOWER, WEAKEST_THC
from mapreduce_jobs.sectors.common.findings import DERIVED, DESCRIPTION, NAME, Derived, Findings, Mention

# The rules of a form's evidence, the surest first.
FORM_STATED = "form_term"
FORM_HINTED = "form_hinted"
FORM_FROM_FIGURES = "form_from_figures"
FORM_UNKNOWN = "form_unknown"
_TEXTURES = ("badder", "shatter", "wax")
_MADE_OF = ("live resin", "cured resin", "distillate", "cartridge", "syringe", "chocolate")  # the vaguest sub-forms

_SWALLOWED = ("edible", "beverage", "tincture", "capsule")
# What broad categories also hold.
_NARROWER = {"edible": _SWALLOWED[1:], "flower": ("preroll",), "concentrate": ("vape",)}

Sign = tuple[Mention, float]  # a term, and the points that it gives its form


def find_form(listing: CannabisListing, found: Findings) -> str:
    category = category_of(listing.category.forms)
    listed = form_of(category) if category else ""
    term = _winner(listing, category)
    if term is None:
        found.put("form", "other", Derived("no word for a form"), FORM_UNKNOWN)
        return "other"
    form = form_of(term)
    put_form(listing, term, _rule(term, listed), found)
    if listed not in ("", "other") and form not in (listed, *_NARROWER.get(listed, ())):
        found.flags.add("form_conflict")
    return form


def put_form(listing: CannabisListing, term: Mention, rule: str, found: Findings) -> None:
    """Record the term's form, with the finer form and the infusion that the listing gives it."""
    form = form_of(term)
    found.put("form", form, term, rule)
    if finer := _sub_form(listing, form):
        found.put("sub_form", _sub_form_of(finer), finer, "form_term")
    if form in ("flower", "preroll"):
        infusion = _infusion(listing, form)
        found.put("is_infused", bool(infusion), infusion or Derived("no word for infusion"), "infusion_term")


def _rule(term: Mention, listed: str) -> str:
    if form_of(term) == listed:
        return FORM_STATED
    if term.origin == DERIVED:
        return FORM_FROM_FIGURES
    return FORM_HINTED if term.doubtful else FORM_STATED


def _sub_form(listing: CannabisListing, form: str) -> Mention | None:
    named = listing.name.forms
    last_first = named[::-1] if form in DOSED else ()
    for terms in _firm_terms(named), listing.category.forms, last_first, _firm_terms(listing.description.forms):
        if finer := [term for term in _among(terms, form) if _sub_form_of(term)]:
            return min(finer, key=lambda term: _sub_form_of(term) in _MADE_OF)
    return None


def _infusion(listing: CannabisListing, form: str) -> Mention | None:
    named, listed, described = listing.name.forms, listing.category.forms, listing.description.forms
    if _among((*named, *listed), "not infused"):
        return None
    signs = _among(_firm_terms(named), "infused")
    # Cultivars are named after textures: "Onion Budder", "Lemon Diamonds". A joint of one may be either.
    is_plain = form == "flower" or any(term.kind == "flower" for term in _firm_terms(named))
    if not is_plain:
        signs += _among(named, "infused")
    concentrates = _among(_firm_terms(named), "concentrate")
    signs += [term for term in concentrates if not (is_plain and _sub_form_of(term) in _TEXTURES)]
    signs += _among(listed, "infused") + [term for term in named if term.kind == "flower:moon rocks"]
    if not _among(described, "not infused"):
        signs += _among(described if form == "preroll" else _firm_terms(described), "infused")
    parts = {figure.label: figure for figure in of_unit(listing.description.figures, "g", "mg")}
    if "flower" in parts and "concentrate" in parts:  # "1g of flower and 200mg of distillate"
        signs.append(Mention("infused", parts["concentrate"].text, DESCRIPTION))
    return signs[0] if signs else None


# The points, and the signs that words give.

_NAME_POINTS = {"edible": 6, "beverage": 7, "flower": 6, "concentrate": 5, "other": 14}  # any other form has 8
_CULTIVAR_LIKE = ("edible", "beverage", "concentrate", "topical")  # "Wedding Cake" alone is no edible


def _winner(listing: CannabisListing, category: Mention | None) -> Mention | None:
    points, signs = weigh_forms(listing, category)
    if not points:
        return _likely_form(listing) if listing.fields.is_untitled and not category else category
    best = max(points, key=points.__getitem__)
    return max((sign for sign in signs if form_of(sign[0]) == best), key=lambda sign: sign[1])[0]


def weigh_forms(listing: CannabisListing, category: Mention | None) -> tuple[dict[str, float], list[Sign]]:
    """The points of each form that has a sign, and the signs."""
    listed = form_of(category) if category else ""
    figures = listing.name.figures
    if not (listed or _firm_terms(listing.name.forms)):
        figures = figures or listing.size_figures or listing.description.figures
    fits = _forms_that_fit(figures)
    signs = _name_signs(listing.name.forms, listed, fits)
    narrower = dict.fromkeys(_NARROWER.get(listed, ()), 2)
    if category and listed == "edible":
        narrower = {} if _sub_form_of(category) else dict.fromkeys(narrower, 4)
    if category and listed != "other":
        # Gear is named after what it is for, so its category stands unless the name gives a form and an amount.
        named = fits["topical"] or _among(_firm_terms(listing.name.forms), *INHALED)
        gear = listed == "accessory" and not (named and _holds_cannabis(fits))
        signs.append((category, 11 if gear else 5))
    signs += _description_signs(listing.description.forms)
    signs += _misfiled_signs(listing, figures, listed)
    signs += _figure_signs(listing, figures, listed, {form_of(term) for term, _ in signs})
    points: dict[str, float] = {}
    for term, worth in signs:
        form = form_of(term)
        points[form] = points.get(form, fits[form] + narrower.get(form, 0)) + worth
    return points, signs


def _likely_form(listing: CannabisListing) -> Mention | None:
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
    firm = {form_of(term) for term in _firm_terms(terms) if term.kind != "edible"}
    infused = any(term.text.lower() == "infused" for term in terms)
    signs: dict[str, Sign] = {}
    for term in reversed(_among(terms, *FORMS)):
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
            is_cultivar = term.doubtful and form in _CULTIVAR_LIKE and listed in ("", "other") and not fits[form]
            worth = 0 if is_cultivar else 2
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
    firm = [term for term in _firm_terms(described) if term.kind != "edible"]
    for terms, worth in (
        (_among(firm, "preroll", "vape", *DOSED), 3.5),
        (_among(firm, "concentrate", "flower"), 1),
        (_among(described, "flower", "preroll", "vape"), 1),
        (_among(_firm_terms(described), "edible", "plant", "accessory"), 1),
    ):
        # A word for the kind of product counts twice: "a sip of summer in a gummy".
        counts = Counter(form_of(term) for term in terms + [term for term in terms if _sub_form_of(term)])
        if len(counts) > 2:
            return []
        if counts:
            commonest = max(counts, key=counts.__getitem__)
            return [(_among(terms, commonest)[0], worth)]
    return []


# The signs that figures give.

_SHORT_FOR = {"preroll": ("cone", "cones", "pr", "jay", "jays"), "vape": ("pen", "510")}
_TRADE_SIZES_G = (3.5, 7, 14, 28)
_OIL_SIZES_MG = (300, 350, 500, 1000, 2000)
_LARGEST_TINCTURE_ML = 60


@lru_cache(maxsize=1 << 14)
def _forms_that_fit(figures: tuple[Figure, ...]) -> Counter[str]:
    """Points for each form that is sold by this kind of figure."""
    grams, milligrams = _grams(figures), of_unit(figures, "mg")
    fits: Counter[str] = Counter()
    if milligrams:
        fits.update(dict.fromkeys(DOSED, 4))
        if any(amount.value in _OIL_SIZES_MG and not amount.label for amount in milligrams):
            fits.update(vape=3, concentrate=1)
    elif grams or any(figure.label == "thc" for figure in of_unit(figures, "%")):
        fits.update(dict.fromkeys(INHALED, 4))
        if any(gram.value in _TRADE_SIZES_G for gram in grams):
            fits.update(flower=2)
    pieces = max((count.value for count in of_unit(figures, "count")), default=0)
    if pieces > 1:
        fits.update(dict.fromkeys(("edible", "capsule"), 2 if pieces >= 10 else 1), preroll=2)
    return fits


def _grams(figures: tuple[Figure, ...]) -> list[Figure]:
    ounces = [oz._replace(value=oz.value * TRADE_OUNCE_G) for oz in of_unit(figures, "oz") if oz.value < 1]
    return of_unit(figures, "g", "size word") + ounces


def _figure_signs(
    listing: CannabisListing, figures: tuple[Figure, ...], listed: str, named: set[str]
) -> Iterator[Sign]:
    """Forms that no word names, but that the figures point to."""
    grams, milligrams = _grams(figures), of_unit(figures, "mg")
    counts = [count for count in of_unit(figures, "count") if count.value > 1]
    drinks = _among(listing.name.forms, "beverage", "drink flavor")
    volumes = of_unit(figures + listing.description.figures, "ml", "fl oz")
    volumes += [ounces for ounces in of_unit(figures, "oz") if ounces.value in (8, 12, 16) or (drinks and not grams)]
    if volumes and (listed in ("", "other", *_SWALLOWED) or milligrams):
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


def _misfiled_signs(listing: CannabisListing, figures: tuple[Figure, ...], listed: str) -> Iterator[Sign]:
    """A doubtful word of the name that the figures bear out, against the category."""
    named = listing.name.forms
    is_jar = any(grams.value in _TRADE_SIZES_G for grams in _grams(figures)) and not of_unit(figures, "count")
    if listed == "preroll" and is_jar and (loose := _among(named, "loose flower")):
        yield loose[0]._replace(kind="flower"), 7
    if listed == "flower" and is_jar and [term.text.lower() for term in _firm_terms(named)] == ["blunt"]:
        yield Mention("flower", "a jar's weight", DERIVED), 4  # a cultivar, such as Blunt Force
    is_too_strong = (
        listed in ("flower", "") and listing.like == "concentrate" and not _among(named, "flower", "infused")
    )
    if is_too_strong and (extracts := _among(named, "concentrate")):
        yield extracts[-1], 5
    if listed in ("flower", "concentrate") and any(grams.value <= 2 for grams in of_unit(figures, "g")):
        (form,) = _NARROWER[listed]
        if short := [term for term in named if term.text.lower() in _SHORT_FOR[form]]:
            yield short[0]._replace(kind=form), 4
    is_too_large = listed in INHALED and any(ounces.value > 1 for ounces in of_unit(figures, "oz", "fl oz"))
    if is_too_large and (topicals := _among(named, "topical")):
        yield topicals[-1], 6
    if listed in ("vape", "") and not (figures or listing.like or _among(_firm_terms(named), *INHALED)):
        # A vaporizer that holds no oil is told by its battery.
        batteries = [term for term in named + listing.description.forms if term.kind == "accessory:battery"]
        is_weighed = _grams(listing.size_figures + listing.description.figures)
        if batteries and _among(named, "vape", "accessory") and not is_weighed:
            yield batteries[0], 13


# The terms of forms.txt, whose kind is `form` or `form:sub-form`.


def form_of(term: Mention) -> str:
    return term.kind.partition(":")[0]


def _sub_form_of(term: Mention) -> str:
    return term.kind.partition(":")[2]


def _among(terms: Iterable[Mention], *forms: str) -> list[Mention]:
    return [term for term in terms if term.kind.partition(":")[0] in forms]


def _firm_terms(terms: Iterable[Mention]) -> list[Mention]:
    return [term for term in terms if not term.doubtful]


@lru_cache(maxsize=1 << 12)
def category_of(terms: tuple[Mention, ...]) -> Mention | None:
    """Later terms narrow the first: "Edibles / Drinks" is a beverage, but "Vapes / Live Resin" is a vape."""
    terms = tuple(_among(terms, *FORMS))
    if not terms:
        return None
    chosen = terms[0]
    for term in terms[1:]:
        was, now = form_of(chosen), form_of(term)
        narrows = was == now or (now in _NARROWER.get(was, ()) and not _sub_form_of(chosen))
        if narrows or (not term.doubtful and was != "accessory" and now not in ("concentrate", "flower", "edible")):
            chosen = term
    return chosen
