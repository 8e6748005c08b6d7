"""A product's form, its finer form, and whether it is infused."""

from mapreduce_jobs.sectors.cannabis.columns import DOSED
from mapreduce_jobs.sectors.cannabis.form_points import winner
from mapreduce_jobs.sectors.cannabis.form_terms import (
    NARROWER,
    among,
    category_of,
    firm_terms,
    form_of,
    sub_form_of,
)
from mapreduce_jobs.sectors.cannabis.listing import Listing, of_unit
from mapreduce_jobs.sectors.common.found import DERIVED, DESCRIPTION, Derived, Found, Mention

FORM_UNKNOWN = "form_unknown"
_TEXTURES = ("badder", "shatter", "wax")
_MADE_OF = ("live resin", "cured resin", "distillate", "cartridge", "syringe", "chocolate")  # the vaguest sub-forms


def find_form(listing: Listing, found: Found) -> str:
    category = category_of(listing.category.forms)
    listed = form_of(category) if category else ""
    described = listing.description.forms
    term = winner(listing, category)
    if term is None:
        found.put("form", "other", Derived("no word for a form"), FORM_UNKNOWN)
        return "other"
    form = form_of(term)
    found.put("form", form, term, "form_from_figures" if term.origin == DERIVED else "form_term")
    if listed not in ("", "other") and form not in (listed, *NARROWER.get(listed, ())):
        found.flags.add("form_conflict")
    named = listing.name.forms
    for terms in (
        firm_terms(named),
        listing.category.forms,
        named[::-1] if form in DOSED else (),
        firm_terms(described),
    ):
        if finer := [term for term in among(terms, form) if sub_form_of(term)]:
            finest = min(finer, key=lambda term: sub_form_of(term) in _MADE_OF)
            found.put("sub_form", sub_form_of(finest), finest, "form_term")
            break
    if form in ("flower", "preroll"):
        infusion = _infusion(listing, described, form)
        found.put("is_infused", bool(infusion), infusion or Derived("no word for infusion"), "infusion_term")
    return form


def _infusion(listing: Listing, described: tuple[Mention, ...], form: str) -> Mention | None:
    named, listed = listing.name.forms, listing.category.forms
    if among((*named, *listed), "not infused"):
        return None
    signs = among(firm_terms(named), "infused")
    # Cultivars are named after textures: "Onion Budder", "Lemon Diamonds". A joint of one may be either.
    is_plain = form == "flower" or any(term.kind == "flower" for term in firm_terms(named))
    signs += [] if is_plain else among(named, "infused")
    concentrates = among(firm_terms(named), "concentrate")
    signs += [term for term in concentrates if not (is_plain and sub_form_of(term) in _TEXTURES)]
    signs += among(listed, "infused") + [term for term in named if term.kind == "flower:moon rocks"]
    if not among(described, "not infused"):
        signs += among(described if form == "preroll" else firm_terms(described), "infused")
    parts = {figure.label: figure for figure in of_unit(listing.description.figures, "g", "mg")}
    if "flower" in parts and "concentrate" in parts:  # "1g of flower and 200mg of distillate"
        signs.append(Mention("infused", parts["concentrate"].text, DESCRIPTION))
    return signs[0] if signs else None
