"""What a listing says to sell its product: claims, flavors, strain type and market."""

from typing import NamedTuple

from mapreduce_jobs.sectors.cannabis.columns import INHALED
from mapreduce_jobs.sectors.cannabis.forms import FORM_UNKNOWN
from mapreduce_jobs.sectors.cannabis.listing import Listing
from mapreduce_jobs.sectors.cannabis.reading import FLAVORED, Reading
from mapreduce_jobs.sectors.common.found import FIELD, NAME, Found, Mention


class Setting(NamedTuple):
    """The columns that bear on marketing alone."""

    strain_type: Reading
    strain_description: Reading
    brand: Reading  # where it stands in the name
    is_medical: bool | None


def find_marketing(listing: Listing, setting: Setting, found: Found) -> None:
    form = found.values["form"]
    # A listing may never say what the product is, and still tell its uses and taste.
    is_cannabis = form not in ("accessory", "other")
    if is_cannabis or found.evidence[0].rule == FORM_UNKNOWN:
        # A cultivar's name is no flavor, and its effects are told in the words of conditions: "drift off to sleep".
        is_cultivar = form in (*INHALED, "plant", "other")
        _find_claims(listing, setting.strain_description, is_cultivar, found)
        if form not in ("topical", "plant"):
            _find_flavors(listing, setting.brand, is_cultivar, found)
        found.values["youth_appeal"] = []
        for term in listing.name.youth_appeal + listing.variant.youth_appeal + listing.description.youth_appeal:
            found.add("youth_appeal", term.kind, term, "youth_term")
    texts = (listing.variant, listing.name, listing.category, listing.description) if is_cannabis else ()
    _find_strain_type((setting.strain_type, *texts), listing.description, found)
    found.values["is_medical"] = setting.is_medical
    if is_cannabis and (markets := listing.variant.markets or _without(listing.name.markets, setting.brand.markets)):
        _put_market(markets, setting.is_medical, found)


def _find_claims(listing: Listing, strain_description: Reading, is_cultivar: bool, found: Found) -> None:
    found.values |= {"claims": [], "claims_origin": [], "strain_claims": []}
    for claim in (() if listing.fields.is_untitled else listing.name.claims) + listing.description.claims:
        if claim.origin == NAME or not (claim.doubtful and is_cultivar):
            text = "brand_blurb" if listing.fields.is_blurb and claim.origin != NAME else claim.origin
            found.add("claims", claim.kind, claim, f"claim_in_{text}")
            found.add("claims_origin", text, claim, f"claim_in_{text}")
    for claim in strain_description.claims:
        if not claim.doubtful:
            found.add("strain_claims", claim.kind, claim._replace(origin=FIELD), "claim_in_strain_description")


def _find_flavors(listing: Listing, brand: Reading, is_cultivar: bool, found: Found) -> None:
    found.values["flavors"] = []
    if not is_cultivar or any(cue.kind == FLAVORED for cue in listing.name.cues):
        for flavor in listing.variant.flavors or _without(listing.name.flavors, brand.flavors):
            if not flavor.doubtful:
                found.add_term("flavors", flavor, "flavor_in_name")
    for flavor in listing.description.flavors:
        if not (flavor.doubtful and is_cultivar):
            found.add_term("flavors", flavor, "flavor_described")


def _without(terms: tuple[Mention, ...], of_brand: tuple[Mention, ...]) -> tuple[Mention, ...]:
    """Each of the brand's terms is taken out once: "Honey Farm Honey Sticks" are still honey."""
    left = list(terms)
    for term in of_brand:
        if same := [own for own in left if own.kind == term.kind and own.text.lower() == term.text.lower()]:
            left.remove(same[0])
    return tuple(left)


def _find_strain_type(readings: tuple[Reading, ...], description: Reading, found: Found) -> None:
    for reading in readings:
        if not reading.cues:
            continue
        types = {cue.kind.removeprefix("strain:"): cue for cue in reading.cues[::-1] if cue.kind.startswith("strain:")}
        if len(types) == 1 or ("hybrid" in types and (len(types) == 2 or reading is description)):
            kind = min(types, key=lambda kind: kind != "hybrid")
            found.put("strain_type", kind, types[kind], "strain_term")
            return


def _put_market(markets: tuple[Mention, ...], stated: bool | None, found: Found) -> None:
    """A product for patients only may stand on an adult-use menu, but any product may stand on a medical one."""
    kinds = {market.kind for market in markets}
    if kinds == {"medical"} or (kinds == {"adult_use"} and stated is None):
        found.put("is_medical", kinds == {"medical"}, markets[0], "market_in_name")
