"""Stores: a page of a place's directory, and a store's own page."""

import dataclasses
from dataclasses import dataclass, field
from datetime import datetime

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import state_code
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.leafly.urls import store_slug, store_url
from leafly_crawler.sources.reply import Drift, Unreadable, embedded_json, require, require_total
from leafly_crawler.sources.values import (
    BadValue,
    Json,
    as_id,
    as_object,
    child,
    children,
    count,
    number,
    or_null,
    reject_record,
    required_id,
    required_text,
    text,
    yes_no,
)

_RESULTS = "props.pageProps.storeLocatorResults"
_TAX_BASES = {"tax_inclusive_pricing": "included", "tax_exclusive_pricing": "excluded"}


@dataclass(slots=True)
class DirectoryPage:
    total: int  # of results, which are not confined to the place
    stores: list[Dispensary]  # organic ones first; a sponsored store may also be among them
    rejects: list[Reject]
    city_counts: dict[tuple[str, str], int]  # the site's number of stores by (state code, city)
    notes: set[str]  # quiet drift
    places_of_rejects: dict[str | None, tuple[str | None, str | None]] = field(default_factory=dict)  # by record


class OtherStore(Unreadable):
    """The page is not that of the store that was asked for."""


def parse_directory(body: bytes, base_url: str, url: str, fetched_at: datetime) -> DirectoryPage:
    data = embedded_json(body)
    entries = [(entry, False) for entry in require(data, f"{_RESULTS}.data.organicStores", list)]
    for paid in ("sponsoredStores", "spotlightStores"):
        entries += [(entry, True) for entry in children(require(data, f"{_RESULTS}.data", dict), paid)]
    page = DirectoryPage(require_total(data, f"{_RESULTS}.metadata.totalCount"), [], [], {}, set())
    for entry, is_sponsored in entries:
        try:
            if not isinstance(entry, dict):
                raise BadValue("the store", entry, "an object")
            store = read_store(entry, base_url, fetched_at, page.notes)
            page.stores.append(dataclasses.replace(store, is_sponsored=is_sponsored))
        except BadValue as error:
            known, record = as_object(entry), reject_record(entry)
            page.rejects.append(Reject("crawl", "dispensary", str(error), as_id(known.get("id")), None, url, record))
            address = known | child(known, "address")
            page.places_of_rejects[record] = _state(address), or_null(text, address, "city")
    for place in children(data["props"]["pageProps"], "cities"):
        state, city, stores = _state(place), or_null(text, place, "city"), or_null(count, place, "count")
        if state and city and stores is not None:
            page.city_counts[state, city] = stores
    return page


def parse_store(
    body: bytes, base_url: str, slug: str, fetched_at: datetime, listed: Dispensary | None = None
) -> tuple[Dispensary, set[str]]:
    """The store as the directory gave it, completed from its own page; and notes of quiet drift."""
    path = "props.pageProps.dispensary"
    entry = require(embedded_json(body), path, dict)
    if listed and (found := as_id(entry.get("id"))) not in (None, listed.dispensary_id):
        raise OtherStore(f"the page is that of store {found}, not {listed.dispensary_id},")
    known = {"slug": slug} | ({"id": listed.dispensary_id, "name": listed.name} if listed else {})
    notes: set[str] = set()
    try:
        store = read_store(entry | known, base_url, fetched_at, notes)
    except BadValue as error:
        raise Drift(path, f"cannot be read: {error}") from None
    if listed:
        kept = {name: value for name, value in dataclasses.asdict(listed).items() if value is not None}
        kept["fetched_at"] = fetched_at
        if or_null(yes_no, entry, "hasMenuItems") is not None:
            del kept["menu_status"]
        store = dataclasses.replace(store, **kept)
    return store, notes


def read_store(entry: Json, base_url: str, fetched_at: datetime | None, notes: set[str]) -> Dispensary:
    slug = text(entry, "slug") or store_slug(text(entry, "path") or "")
    if slug is None:
        raise BadValue("slug")
    # The directory nests the address and its coordinates; a store's page has the one flat and the other in a list.
    place = entry | next(iter(children(entry, "locations")), {}) | child(entry, "address")
    options = entry | child(entry, "configurations")
    tax = or_null(text, entry, "menuTaxPricing", notes)
    if tax and tax not in _TAX_BASES:
        notes.add(f"unknown menuTaxPricing {tax[:40]!r}")
    street = [or_null(text, place, key, notes) for key in ("address1", "address2")]
    zip_code = or_null(text, place, "zip", notes)
    return Dispensary(
        dispensary_id=required_id(entry, "id"),
        slug=slug,
        name=required_text(entry, "name"),
        address=", ".join(filter(None, street)) or None,
        city=or_null(text, place, "city", notes),
        state=_state(place),
        zip=zip_code and zip_code.zfill(5),
        latitude=or_null(number, place, "lat", notes),
        longitude=or_null(number, place, "lon", notes),
        time_zone=or_null(text, entry, "timeZone", notes),
        phone=or_null(text, entry, "phone", notes),
        website=or_null(text, entry, "website", notes),
        rating=or_null(number, entry, "reviewRating", notes) or None,
        review_count=or_null(count, entry, "reviewCount", notes),
        has_delivery=or_null(yes_no, options, "deliveryEnabled", notes),
        has_pickup=or_null(yes_no, options, "pickupEnabled", notes),
        license_type=_license_type(or_null(text, entry, "mainTag", notes)),
        tier=or_null(text, entry, "featureTier", notes),
        tax_basis=_TAX_BASES.get(tax or ""),
        menu_status="no_menu" if or_null(yes_no, entry, "hasMenuItems", notes) is False else "pending",
        url=store_url(base_url, slug),
        fetched_at=fetched_at,
    )


def _state(place: Json) -> str | None:
    state = or_null(text, place, "state")
    return None if state is None else state_code(state) or state


def _license_type(tag: str | None) -> str | None:
    medical, recreational = (word in (tag or "").upper() for word in ("MED", "REC"))
    if medical:
        return "both" if recreational else "medical"
    return "recreational" if recreational else None
