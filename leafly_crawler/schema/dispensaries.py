"""A store."""

from dataclasses import dataclass
from datetime import datetime

from leafly_crawler.schema.columns import Table, column, columns_of


@dataclass(slots=True)
class Dispensary:
    dispensary_id: str = column("The store's id: Leafly's own, or else PLATFORM:ID, or a table's.", required=True)
    slug: str | None = column("The store's name in its URL.")
    name: str = column("The store's name.", required=True)
    address: str | None = column("Street address.")
    city: str | None = column("City.")
    state: str | None = column("Two-letter state code.")
    zip: str | None = column("ZIP code, as text.")
    latitude: float | None = column("Latitude.", "degrees")
    longitude: float | None = column("Longitude.", "degrees")
    time_zone: str | None = column("The store's time zone.")
    phone: str | None = column("The store's phone number.")
    website: str | None = column("The store's own site.")
    rating: float | None = column("Mean customer rating; null without reviews.", "stars of 5")
    review_count: int | None = column("Number of customer reviews.")
    has_delivery: bool | None = column("The store takes delivery orders through the site.")
    has_pickup: bool | None = column("The store takes pickup orders through the site.")
    license_type: str | None = column("medical, recreational or both, as the site tags the store.")
    license_number: str | None = column("The store's state licence number, where its source gives one.")
    tier: str | None = column("The store's plan with the site, such as pro, basic or info.")
    is_sponsored: bool | None = column("The listing showed the store in a paid position.")
    tax_basis: str | None = column("included or excluded: whether menu prices hold tax.")
    menu_status: str | None = column(
        "complete, incomplete, no_menu, gone, failed or pending; imported for a file that states no total."
    )
    menu_status_reason: str | None = column("Why the menu is not complete.")
    items_expected: int | None = column("Products on the menu, by the site's own total.")
    items_found: int | None = column("Distinct products that were read.")
    url: str | None = column("The store's page.")
    fetched_at: datetime | None = column("When the store was read.")


DISPENSARIES = Table(
    "dispensaries", "One row a store, with or without a menu.", columns_of(Dispensary), ("dispensary_id",)
)
