from pathlib import Path

import orjson
import pytest

from leafly_crawler.sources import shopify
from leafly_crawler.sources.reply import Drift, Reply
from tests.crawler.sources.shop_cases import capture, cases_beside, check_case, rows_of
from tests.support import needs_shared

BODY = (Path(__file__).parent / "options_and_sales" / "reply.json").read_bytes()


@pytest.mark.parametrize("case", cases_beside(__file__), ids=lambda case: case.name)
def test_case(case):
    check_case(case, shopify)


def test_the_address_names_the_shop_the_page_and_the_collection():
    reading = shopify.read(Reply(BODY, "http://Mist.example:81/collections/salts/products.json?page=2"))
    (menu,) = reading.menus
    assert (menu.store_id, menu.page, menu.selection, menu.total) == ("mist.example:81", 2, "collections/salts", None)
    assert rows_of(reading)[0].url == "http://Mist.example:81/products/fogwell-pear"
    assert reading.notes == {"unreadable price"}


def test_products_are_read_bare_or_in_a_users_wrapper():
    products = orjson.loads(BODY)["products"]
    for data, rows in [(products, 6), (products[0], 5), ({"saved": [{"reply": {"products": products}}]}, 6)]:
        reply = Reply(orjson.dumps(data))
        assert shopify.recognises(reply)
        assert len(rows_of(shopify.read(reply))) == rows


def test_only_an_empty_list_is_an_empty_page():
    assert shopify.read(Reply(b'{"products": []}')).menus[0].items == []
    for body in [b'{"errors": "Not Found"}', b'{"products": null}', b"<html></html>"]:
        with pytest.raises(Drift):
            shopify.read(Reply(body))


def test_a_themes_product_with_prices_in_cents_is_not_taken():
    assert not shopify.recognises(Reply(b'{"id": 1, "handle": "a", "type": "", "variants": [{"price": 1999}]}'))


@needs_shared
@pytest.mark.parametrize(("name", "rows", "on_sale"), [("page1", 9, 6), ("last_page", 18, 18), ("other_shop", 6, 6)])
def test_capture(name, rows, on_sale):
    found = rows_of(capture(f"shopify/products_{name}.json", shopify))
    assert len({row.variant_id for row in found if row.price and row.brand and row.currency is None}) == rows
    assert sum(row.sale_price is not None and 0 < row.sale_price < row.price for row in found) == on_sale
