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
    child,
    count,
    number,
    or_null,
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
    state, ordering = or_null(text, entry, "state", notes), child(entry, "online_ordering")
    return Dispensary(
        dispensary_id=required_id(entry, "id"),
        slug=or_null(text, entry, "slug", notes),
        name=required_text(entry, "name"),
        address=or_null(text, entry, "address", notes),
        city=or_null(text, entry, "city", notes),
        state=state and (state_code(state) or state),
        zip=or_null(text, entry, "zip_code", notes),
        latitude=or_null(number, entry, "latitude", notes),
        longitude=or_null(number, entry, "longitude", notes),
        time_zone=or_null(text, entry, "timezone", notes),
        phone=or_null(text, entry, "phone_number", notes),
        rating=or_null(number, entry, "rating", notes) or None,
        review_count=or_null(count, entry, "reviews_count", notes),
        has_delivery=or_null(yes_no, ordering, "enabled_for_delivery", notes),
        has_pickup=or_null(yes_no, ordering, "enabled_for_pickup", notes),
        license_type=_LICENSES.get(or_null(text, entry, "license_type", notes) or ""),
        tier=or_null(text, entry, "package_level", notes),
        menu_status="no_menu" if or_null(count, entry, "menu_items_count", notes) == 0 else None,
        url=or_null(text, entry, "web_url", notes),
    )
