"""Weedmaps' store objects, which it calls listings."""

from collections.abc import Iterator

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.places import state_code
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.envelopes import Shape, as_object
from leafly_crawler.sources.reply import Reply
from leafly_crawler.sources.source import Reading
from leafly_crawler.sources.values import (
    BadValue,
    Json,
    aside,
    child,
    count,
    number,
    reject_record,
    required_id,
    required_text,
    text,
    yes_no,
)

STORE = Shape((b'"wmid"',), lambda entry: {"wmid", "id", "slug", "name"} <= entry.keys() and "price" not in entry)

_LICENSES = {"hybrid": "both", "medical": "medical", "recreational": "recreational"}


def stores(reply: Reply, reading: Reading) -> Iterator[Dispensary]:
    for entry in (entry for found in STORE.find(reply) for entry in found.entries):
        try:
            yield _store(as_object(entry), reading.notes)
        except BadValue as error:
            reading.rejects.append(Reject("import", "dispensary", str(error), record=reject_record(entry)))


def _store(entry: Json, notes: set[str]) -> Dispensary:
    state, ordering = aside(text, entry, "state", notes), child(entry, "online_ordering")
    return Dispensary(
        dispensary_id=required_id(entry, "id"),
        slug=aside(text, entry, "slug", notes),
        name=required_text(entry, "name"),
        address=aside(text, entry, "address", notes),
        city=aside(text, entry, "city", notes),
        state=state and (state_code(state) or state),
        zip=aside(text, entry, "zip_code", notes),
        latitude=aside(number, entry, "latitude", notes),
        longitude=aside(number, entry, "longitude", notes),
        time_zone=aside(text, entry, "timezone", notes),
        phone=aside(text, entry, "phone_number", notes),
        rating=aside(number, entry, "rating", notes) or None,
        review_count=aside(count, entry, "reviews_count", notes),
        has_delivery=aside(yes_no, ordering, "enabled_for_delivery", notes),
        has_pickup=aside(yes_no, ordering, "enabled_for_pickup", notes),
        license_type=_LICENSES.get(aside(text, entry, "license_type", notes) or ""),
        tier=aside(text, entry, "package_level", notes),
        menu_status="no_menu" if aside(count, entry, "menu_items_count", notes) == 0 else None,
        url=aside(text, entry, "web_url", notes),
    )
