"""All the features of one listing."""

from functools import lru_cache

from mapreduce_jobs.sectors.cannabis.columns import DOSED, INHALED
from mapreduce_jobs.sectors.cannabis.doses import find_doses
from mapreduce_jobs.sectors.cannabis.forms import FORM_UNKNOWN, find_form
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.cannabis.potency import find_potency
from mapreduce_jobs.sectors.cannabis.ratios import find_class, find_ratio
from mapreduce_jobs.sectors.cannabis.reading import Reading
from mapreduce_jobs.sectors.cannabis.sizes import find_count, find_volume, put_count
from mapreduce_jobs.sectors.cannabis.weights import find_weight
from mapreduce_jobs.sectors.common.found import DESCRIPTION, FIELD, NAME, Found

_MAJOR = ("thc", "thca", "cbd", "total_cannabinoids")


def extract(listing: Listing) -> Found:
    fields, name, description, category = listing[:4]
    if fields.is_blurb:  # of a brand's blurb only the claims are kept
        description = Reading(claims=description.claims)
        listing = listing._replace(description=description)
    hemp = tuple([cue for cue in name.cues if cue.kind == "hemp"])
    strain = description.cues[:1] if fields.is_untitled else ()  # the last sign of a form, where there is no name
    name = Reading(name.figures, name.forms, cues=hemp)
    description = Reading(description.figures, description.forms, cues=strain)
    found = _measure(Listing(fields, name, description, category)).copy()
    form = found.values["form"]
    # A description with no name may never say what the product is, and still tell its uses and taste.
    is_formless_text = fields.is_untitled and found.evidence[0].rule == FORM_UNKNOWN
    if form not in ("accessory", "other") or is_formless_text:
        _find_marketing(listing, form, found)
    _find_strain_type(listing, form, found)
    if fields.is_untitled:
        found.evidence = [line._replace(origin=DESCRIPTION) if line.origin == NAME else line for line in found.evidence]
    return found


@lru_cache(maxsize=1 << 14)
def _measure(listing: Listing) -> Found:
    """The form and the numbers, which are the same for a whole line of cultivars or flavors."""
    found = Found()
    form = find_form(listing, found)
    if form in INHALED or form in DOSED:
        _find_quantities(listing, form, found)
    return found


def _find_quantities(listing: Listing, form: str, found: Found) -> None:
    if listing.fields.several_sizes:
        found.flags.add("several_sizes")
    figures = listing.name.figures + listing.description.figures
    count, ratio = find_count(listing, form, found), find_ratio(figures, found)
    find_volume(listing, form, count, found)
    if form in DOSED:
        find_doses(listing, form, count, ratio, found)
    else:
        put_count(count, found)
        if "ambiguous_count" not in found.flags:
            find_weight(listing, form, int(count.value) if count else None, found)
        find_potency(listing, form, found)
    find_class(ratio, found)
    found.values["minor_cannabinoids"] = []
    for figure in figures:
        if figure.unit == "mention" and figure.label not in _MAJOR:
            found.add("minor_cannabinoids", figure.label, figure, "cannabinoid_named")


def _find_marketing(listing: Listing, form: str, found: Found) -> None:
    name, description = listing.name, listing.description
    found.values |= {"claims": [], "claims_origin": [], "strain_claims": [], "youth_appeal": []}
    # A cultivar's name is no flavor, and its effects are told in the words of conditions: "drift off to sleep".
    is_cultivar = form in (*INHALED, "plant", "other")
    for claim in (() if listing.fields.is_untitled else name.claims) + description.claims:
        if claim.origin == NAME or not (claim.doubtful and is_cultivar):
            text = "brand_blurb" if listing.fields.is_blurb and claim.origin != NAME else claim.origin
            found.add("claims", claim.kind, claim, f"claim_in_{text}")
            found.add("claims_origin", text, claim, f"claim_in_{text}")
    for claim in listing.strain_description.claims:
        if not claim.doubtful:
            found.add("strain_claims", claim.kind, claim._replace(origin=FIELD), "claim_in_strain_description")
    for term in name.youth_appeal + description.youth_appeal:
        found.add("youth_appeal", term.kind, term, "youth_term")
    if form not in ("topical", "plant"):
        found.values["flavors"] = []
        for flavor in name.flavors:
            if not (flavor.doubtful or is_cultivar):
                found.add("flavors", flavor.kind, flavor, "flavor_in_name")
        for flavor in description.flavors:
            if not (flavor.doubtful and is_cultivar):
                found.add("flavors", flavor.kind, flavor, "flavor_described")


def _find_strain_type(listing: Listing, form: str, found: Found) -> None:
    texts = () if form in ("accessory", "other") else (listing.name, listing.category, listing.description)
    for reading in (listing.strain_type, *texts):
        if not reading.cues:
            continue
        types = {cue.kind.removeprefix("strain:"): cue for cue in reading.cues[::-1] if cue.kind.startswith("strain:")}
        if len(types) == 1 or ("hybrid" in types and (len(types) == 2 or reading is listing.description)):
            kind = min(types, key=lambda kind: kind != "hybrid")
            found.put("strain_type", kind, types[kind], "strain_term")
            return
