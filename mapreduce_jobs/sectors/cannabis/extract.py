"""All the features of one listing."""

from functools import lru_cache
from typing import NamedTuple

from mapreduce_jobs.grammar.figures import Figure
from mapreduce_jobs.sectors.cannabis.columns import DOSED, INHALED
from mapreduce_jobs.sectors.cannabis.doses import find_doses
from mapreduce_jobs.sectors.cannabis.forms import FORM_UNKNOWN, find_form
from mapreduce_jobs.sectors.cannabis.listing import Listing, Potencies, of_unit
from mapreduce_jobs.sectors.cannabis.marketing import Setting, find_marketing
from mapreduce_jobs.sectors.cannabis.other_products import is_catalogue, own_figures
from mapreduce_jobs.sectors.cannabis.potency import find_potency, form_it_suits
from mapreduce_jobs.sectors.cannabis.ratios import find_class, find_ratio
from mapreduce_jobs.sectors.cannabis.reading import Reading
from mapreduce_jobs.sectors.cannabis.sizes import find_count, find_volume, put_count
from mapreduce_jobs.sectors.cannabis.weights import find_weight
from mapreduce_jobs.sectors.common.found import DESCRIPTION, NAME, Found

_MAJOR = ("thc", "thca", "cbd", "total_cannabinoids")
_MOST_KEPT = 8
_NOT_THC = ("hemp", "not cannabis")


class Sized(NamedTuple):
    found: Found
    listing: Listing  # without the figures of other products
    measured: dict[Potencies, Found]  # the results so far, for the few potency fields that it has been seen with
    measure: str = ""  # the form whose measures apply, if any
    pieces: Figure | None = None
    ratio: Figure | None = None


def extract(listing: Listing, potencies: Potencies, setting: Setting) -> Found:
    listing = without_blurb(listing)
    size = sized(measurable(listing, potencies))
    if potencies not in size.measured:
        if len(size.measured) > _MOST_KEPT:
            size.measured.clear()
        size.measured[potencies] = _measured(size, potencies)
    found = size.measured[potencies].copy()
    find_marketing(listing, setting, found)
    if listing.fields.is_untitled:
        found.evidence = [line._replace(origin=DESCRIPTION) if line.origin == NAME else line for line in found.evidence]
    return found


def _measured(size: Sized, potencies: Potencies) -> Found:
    found = size.found.copy()
    if size.measure in DOSED:
        find_doses(size.listing, potencies, size.measure, size.pieces, size.ratio, found)
    elif size.measure:
        find_potency(size.listing, potencies, size.measure, found)
    if size.measure:
        find_class(size.ratio, found)
    return found


def without_blurb(listing: Listing) -> Listing:
    """Of a brand's blurb only the claims are kept."""
    if not (listing.fields.is_blurb or is_catalogue(listing.description)):
        return listing
    blurb = Reading(claims=listing.description.claims)
    return listing._replace(fields=listing.fields._replace(is_blurb=True), description=blurb)


def measurable(listing: Listing, potencies: Potencies) -> Listing:
    """Only what bears on the form and the size, which is the same for a whole line of cultivars or flavors."""
    fields, name, description, category, variant, _ = listing
    cues = [cue for cue in name.cues if cue.kind in _NOT_THC]
    name = Reading(name.figures, name.forms + variant.forms, cues=tuple(cues))
    # A strain type is the last sign of a form, where there is no name.
    cues = [cue for cue in description.cues if cue.kind in _NOT_THC or fields.is_untitled]
    description = Reading(description.figures, description.forms, cues=tuple(cues), topics=description.topics)
    return Listing(fields, name, description, category, Reading(variant.figures), form_it_suits(potencies.percent))


@lru_cache(maxsize=1 << 14)
def sized(listing: Listing) -> Sized:
    found = Found()
    form = find_form(listing, found)
    if found.evidence[0].rule == FORM_UNKNOWN and _is_surely_inhaled(listing):
        form = "concentrate" if listing.like == "concentrate" else "flower"
    if form not in INHALED and form not in DOSED:
        return Sized(found, listing, {})
    if listing.description.topics:
        own = own_figures(listing.description, form, found.values.get("sub_form"))
        listing = listing._replace(description=listing.description._replace(figures=own))
    if listing.fields.several_sizes:
        found.flags.add("several_sizes")
    figures = listing.name.figures + listing.variant.figures + listing.description.figures
    count, ratio = find_count(listing, form, found), find_ratio(figures, found)
    find_volume(listing, form, count, found)
    if form in INHALED:
        put_count(count, found)
        if "ambiguous_count" not in found.flags:
            find_weight(listing, form, int(count.value) if count else None, found)
    found.values["minor_cannabinoids"] = []
    for figure in figures:
        if figure.unit == "mention" and figure.label not in _MAJOR:
            found.add("minor_cannabinoids", figure.label, figure, "cannabinoid_named")
    return Sized(found, listing, {}, form, count, ratio)


def _is_surely_inhaled(listing: Listing) -> bool:
    """A weight and a THC percentage are true of "Harbor Haze 1g", whether it is flower, a preroll or a cartridge."""
    figures = listing.name.figures + listing.size_figures + listing.description.figures
    has_potency = listing.like or any(figure.label in ("thc", "total_thc", "") for figure in of_unit(figures, "%"))
    return bool(has_potency and of_unit(figures, "g", "size word") and not of_unit(figures, "mg"))
