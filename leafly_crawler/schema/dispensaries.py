"""A store."""

from dataclasses import dataclass
from datetime import datetime

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import Table, column, columns_of


@dataclass(slots=True)
class Dispensary:
    dispensary_id: str = column(
        "The store's id: Leafly's own, or else PLATFORM:ID, or a table's.", required=True, shared=sharing.STORE
    )
    slug: str | None = column("The store's name in its URL.", shared=sharing.AS_IS)
    name: str = column("The store's name.", required=True, shared=sharing.STORE)
    address: str | None = column("Street address.", shared=sharing.AS_IS)
    city: str | None = column("City.", shared=sharing.AS_IS)
    state: str | None = column("Two-letter state code.", shared=sharing.AS_IS)
    zip: str | None = column("ZIP code, as text.", shared=sharing.AS_IS)
    latitude: float | None = column("Latitude.", "degrees")
    longitude: float | None = column("Longitude.", "degrees")
    time_zone: str | None = column("The store's time zone.", shared=sharing.AS_IS)
    phone: str | None = column("The store's phone number.", shared=sharing.AS_IS)
    website: str | None = column("The store's own site.", shared=sharing.SITE)
    rating: float | None = column("Mean customer rating; null without reviews.", "stars of 5")
    review_count: int | None = column("Number of customer reviews.")
    has_delivery: bool | None = column("The store takes delivery orders through the site.")
    has_pickup: bool | None = column("The store takes pickup orders through the site.")
    license_type: str | None = column(
        "medical, recreational or both, as the site tags the store.",
        shared=sharing.made_of("medical recreational both"),
    )
    license_number: str | None = column(
        "The store's state licence number, where its source gives one.", shared=sharing.AS_IS
    )
    tier: str | None = column(
        "The store's plan with the site, such as pro, basic or info.", shared=sharing.made_of("pro basic info")
    )
    is_sponsored: bool | None = column("The listing showed the store in a paid position.")
    tax_basis: str | None = column("included or excluded: whether menu prices hold tax.", shared=sharing.TAX_BASIS)
    menu_status: str | None = column(
        "complete, incomplete, no_menu, gone, failed or pending; imported for a file that states no total.",
        shared=sharing.MENU_STATUS,
    )
    menu_status_reason: str | None = column("Why the menu is not complete.", shared=sharing.REASON)
    items_expected: int | None = column("Products on the menu, by the site's own total.")
    items_found: int | None = column("Distinct products that were read.")
    url: str | None = column("The store's page.")
    fetched_at: datetime | None = column("When the store was read.")


DISPENSARIES = Table(
    "dispensaries", "One row a store, with or without a menu.", columns_of(Dispensary), ("dispensary_id",)
)
