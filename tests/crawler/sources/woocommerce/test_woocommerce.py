from pathlib import Path

import orjson
import pytest

from leafly_crawler.sources import woocommerce
from leafly_crawler.sources.reply import Drift, Reply
from tests.crawler.sources.shop_cases import capture, cases_beside, check_case, rows_of
from tests.support import needs_shared

API = "https://mist.example/wp-json/wc/store/v1/products"


def menu_of(case, query):
    body = (Path(__file__).parent / case / "reply.json").read_bytes()
    return woocommerce.read(Reply(body, API + query, headers={"x-wp-total": "40"})).menus[0]


@pytest.mark.parametrize("case", cases_beside(__file__), ids=lambda case: case.name)
def test_case(case):
    check_case(case, woocommerce)


def test_the_total_counts_products():
    whole = menu_of("products", "?per_page=100&page=2")
    assert (whole.total, whole.page) == (40, 2)


def test_variations_are_supplements_and_state_no_total():
    menu = menu_of("variations", "?type=variation")
    assert [(item.key, item.is_supplement) for item in menu.items] == [("11", True), ("13", True)]
    assert menu.total is None


def test_an_empty_list_is_known_by_its_address_and_an_error_is_no_empty_shop():
    assert woocommerce.recognises(Reply(b"[]", API + "?page=9"))
    assert not woocommerce.recognises(Reply(b"[]"))
    with pytest.raises(Drift):
        woocommerce.read(Reply(b'{"code": "rest_no_route"}', API))


def test_a_users_file_of_several_shops_keeps_them_apart():
    entry = {"id": 1, "name": "Arc", "prices": {"price": "100", "currency_minor_unit": 2}}
    saved = {"found": [entry | {"permalink": f"https://{host}/arc"} for host in ("a.example", "b.example")]}
    reading = woocommerce.read(Reply(orjson.dumps(saved)))
    assert [(menu.store_id, len(menu.items)) for menu in reading.menus] == [("a.example", 1), ("b.example", 1)]


@needs_shared
def test_capture():
    rows = rows_of(capture("woocommerce/store_api_products.json", woocommerce))
    assert len({row.variant_id for row in rows if row.variant and row.currency == "EGP"}) == 108
    assert (rows[0].price, rows[0].sale_price) == (2985.66, 2776.66)
    assert {row.menu_item_id for row in rows if row.price is None} == {"9803"}  # the one with a range of prices
    assert not any(row.variant.isascii() for row in rows[:6])  # the terms' names, not their slugs
