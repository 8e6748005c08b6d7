import json
from datetime import UTC, datetime

from leafly_crawler.sources.leafly.store_pages import parse_directory, parse_store
from leafly_crawler.sources.reply import is_challenge, is_synthetic
from tests.crawler.sources.leafly.pages import BASE, NOW, item, menu, page, row
from tests.support import SHARED, needs_shared

pytestmark = needs_shared


def capture(name):
    return json.loads((SHARED / "leafly" / name).read_bytes())


def test_listing():
    body = (SHARED / "leafly/listing_las_vegas.html").read_bytes()
    listing = parse_directory(body, BASE, "url", NOW)
    first = listing.stores[0]
    assert not is_challenge(body) and not is_synthetic(body)
    assert (listing.total, len(listing.stores), listing.rejects, listing.notes) == (2170, 30, [], set())
    assert listing.city_counts["NV", "Las Vegas"] == 67
    assert (first.dispensary_id, first.zip, first.latitude, first.longitude) == (
        "139915",
        "89104",
        36.1441521,
        -115.1554387,
    )
    assert (first.rating, first.review_count, first.has_pickup, first.has_delivery) == (4.7, 317, True, False)
    assert (first.license_type, first.tier, listing.stores[4].rating) == ("recreational", "pro", None)
    assert [store.is_sponsored for store in listing.stores] == [False] * 29 + [True]
    assert sum(store.menu_status == "no_menu" for store in listing.stores) == 15


def test_store():
    store, _ = parse_store(page({"dispensary": capture("dispensary.json")}), BASE, "slug", NOW)
    assert (store.dispensary_id, store.city, store.state, store.zip) == ("174378", "Milan", "IL", "61264")
    assert (store.latitude, store.tax_basis, store.menu_status) == (41.4422671, "included", "pending")


def test_menu_items():
    parsed = menu(*capture("menu_items.json").values(), fetched_at=datetime(2026, 10, 21, 18, tzinfo=UTC))
    rows = [listing for entry in parsed.items for listing in entry.listings]
    assert [(r.price, r.sale_price) for r in rows] == [
        (70, None),
        (55, None),
        (65, 48.75),
        (45, 33.75),
        (19, None),
        (14, None),
    ]
    assert [r.is_medical for r in rows] == [False, True] * 3
    assert [(r.thc, r.thc_unit) for r in rows[::2]] == [(32.76, "percent"), (70.41, "percent"), (50, "mg")]
    flower = rows[1]
    assert (flower.menu_item_id, flower.variant_id, flower.size) == ("643518266", "2887861755", "3.5g")
    assert (flower.description, flower.strain_type, flower.strain_effects[:2]) == (None, "hybrid", ["happy", "relaxed"])
    assert flower.strain_terpenes[0] == "limonene" and "ocimene" not in flower.strain_terpenes
    assert rows[2].deal_ends_at == datetime(2026, 10, 22, 5, tzinfo=UTC)
    assert (flower.order_count, flower.view_count, flower.in_stock) == (52, 29, None)
    assert (parsed.notes, parsed.store_ids) == (set(), {"174378"})


def test_fixed_cent_is_the_new_price():
    entry = capture("menu_page_data.json")["props"]["pageProps"]["menuData"]["menuItems"][1]
    entry["variants"][0]["deal"]["kind"] = "sale"  # the capture lacks this key, and menuItemId
    listing = row(entry | {"menuItemId": 1})
    assert (listing.price, listing.sale_price, listing.thc, listing.thc_unit) == (50, 30, 35.17, "percent")


def test_catalogue_product():
    product = capture("brand_and_product_objects.json")["product_type"]
    listing = row(item(product=product))
    assert (listing.description, listing.description_origin) == (product["description"], "catalogue")
    assert (listing.source_product_id, listing.rating, listing.review_count) == ("110200", 5, 14)
