import dataclasses

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafly_crawler.schema.listings import LISTINGS
from tests.crawler.sources.leafly.pages import item, menu, row

SALE = {"kind": "sale", "active": True, "discountType": "percent", "discountAmount": 25, "discountedPrice": 3000}


def test_an_item_needs_only_ids_and_a_name():
    listing = row({"menuItemId": 1, "id": 11, "name": "Tab\tnew\nline 🌵"})
    assert (listing.listing_id, listing.name, listing.price) == ("7-1-11", "Tab\tnew\nline 🌵", None)
    assert (listing.dispensary_name, listing.city, listing.tax_basis) == ("Corner Shop", "Elko", "excluded")


def test_ids_as_numbers_or_text():
    assert row(item({"id": "11"}, menuItemId="1")) == row(item()) == row(item({"id": 11.0}, menuItemId=1.0))


@pytest.mark.parametrize(
    ("changes", "sale_price"),
    [
        ({}, 30),
        ({"discountType": "fixed_cent", "discountAmount": 1700, "discountedPrice": 1700}, 17),
        ({"active": False}, None),
        ({"active": "perhaps"}, None),
        ({"kind": "bogo"}, None),
        ({"kind": "bundle"}, None),
        ({"kind": "raffle"}, None),
        ({"kind": None}, None),
        ({"discountedPrice": None}, None),
        ({"discountedPrice": 4000}, None),
        ({"promoCode": "SPRING"}, None),
        ({"promoCode": "", "buyQuantity": 1, "dealTiers": [], "isMedical": True, "isRecreational": True}, 30),
        ({"windowStartTime": "16:00", "windowEndTime": "18:00"}, None),
        ({"buyQuantity": 2}, None),
        ({"buyQuantity": "several"}, None),
        ({"isRecreational": False}, None),
        ({"endsAt": "2026-04-30T23:00:00Z"}, None),
        ({"startsAt": "2026-05-02T00:00:00Z"}, None),
        ({"startsAt": "2026-04-30T00:00:00Z", "endsAt": "2026-05-02T00:00:00Z"}, 30),
    ],
)
def test_sale_price(changes, sale_price):
    listing = row(item({"deal": SALE | changes}))
    assert (listing.price, listing.sale_price) == (40, sale_price)


@pytest.mark.parametrize(("is_medical", "sale_price"), [(True, 30), (False, None)])
def test_a_patients_sale_holds_for_the_patients_price_alone(is_medical, sale_price):
    deal = SALE | {"isMedical": True, "isRecreational": False}
    assert row(item({"deal": deal, "medical": is_medical})).sale_price == sale_price


@pytest.mark.parametrize(("stock", "in_stock"), [(None, None), (0, False), (4, True)])
def test_stock_and_counts(stock, in_stock):
    listing = row(item(stockQuantity=stock, orderCount=0, viewCount=9))
    assert (listing.in_stock, listing.order_count, listing.view_count) == (in_stock, 0, 9)


def test_a_variant_borrows_no_price_and_no_other_variants_deal():
    first, second = menu(item(price=40, deal=SALE, variants=[{"id": 11, "price": 40}, {"id": 12}])).items[0].listings
    assert (first.sale_price, second.price, second.sale_price) == (30, None, None)


@pytest.mark.parametrize(
    ("entry", "reason"),
    [
        (item(name=" "), "name is missing"),
        (item(menuItemId=None), "menuItemId is missing"),
        (item({"id": True}), "id is True, not an id"),
        (item({"price": "call us"}), "price is 'call us', not a number"),
        (item({"price": -1}), "price is -1.0, not zero or more"),
        (item(thcContent={"low": 1}), "thcContent is a dict, not a number"),
        (None, "the item is not an object"),
    ],
)
def test_a_bad_item_is_rejected_and_still_counted(entry, reason):
    bad, good = menu(entry, item(menuItemId=2)).items
    assert ([reject.reason for reject in bad.rejects], bad.listings) == ([reason], [])
    assert bad.key != good.key and len(good.listings) == 1


def test_one_bad_variant_leaves_the_others():
    (parsed,) = menu(item(variants=[{"id": 11, "price": "?"}, {"id": 12, "price": "$9.50"}, {"id": "12"}])).items
    assert [listing.price for listing in parsed.listings] == [9.5]
    assert [reject.listing_id for reject in parsed.rejects] == ["7-1-11", "7-1-12"]


def test_a_reject_holds_no_customers_words():
    review = {"text": "private words", "name": "private name"}
    (reject,) = menu(item({"price": "?", "latest": review}, reviews=[review], product={"top": review})).items[0].rejects
    assert "Test Bud" in reject.record and "private" not in reject.record


def test_quiet_drift_is_noted_and_the_row_kept():
    parsed = menu(item({"unit": "oz", "deal": SALE | {"kind": "raffle", "endsAt": "soon"}}, productCategory="Drink"))
    assert parsed.items[0].listings[0].category == "Drink"
    assert parsed.notes == {
        "unknown category 'Drink'",
        "unknown quantity_unit 'oz'",
        "unknown deal_kind 'raffle'",
        "unreadable endsAt",
    }


KEYS = st.sampled_from(
    "id menuItemId name price variants deal kind active discountedPrice endsAt daysOfWeek strain effects votes terps "
    "product countApprovedPublicReviews description brand medical unit thcContent thcUnit productCategory".split()
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | st.text(max_size=4) | st.just("sale"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
)


@given(st.dictionaries(KEYS, JUNK, max_size=4), st.dictionaries(KEYS, JUNK, max_size=3))
def test_any_item_gives_storable_rows_or_rejects(changes, variant):
    (parsed,) = menu(item(variant) | changes).items
    stored = pa.Table.from_pylist([dataclasses.asdict(listing) for listing in parsed.listings], LISTINGS.arrow)
    assert len(stored) + len(parsed.rejects) >= 1
