import json

import pytest

from leafly_crawler.sources.leafly.product import Wanted, parse_ajax_strain, parse_product, parse_strain_page
from leafly_crawler.sources.reply import Drift
from tests.crawler.sources.leafly.pages import page

WANTED = Wanted("1", "Test Bud", ("11",))
STRAIN = {"name": "Fog", "category": "Indica", "flavors": {"pine": {"votes": 2}, "lime": {"votes": 9}}}
RELATED = {"menuItemId": 2, "id": 1, "name": "Test Bud", "description": "wrong", "strain": STRAIN | {"name": "wrong"}}


def ld(*blocks):
    return "".join(f'<script type="application/ld+json">{json.dumps(block)}</script>' for block in blocks)


@pytest.mark.parametrize(
    "ids", [{"menuItemId": 1}, {"menuItemId": "1", "id": 11}, {"id": 1, "name": "test bud "}, {"id": 11}]
)
def test_the_item_is_found_anywhere(ids):
    own = ids | {"description": "right", "strain": STRAIN}
    details = parse_product(page({"related": [RELATED], "a": {"b": [{"c": own}]}}), WANTED)
    assert (details["description"], details["description_origin"]) == ("right", "product_page")
    assert (details["strain_name"], details["strain_origin"]) == ("Fog", "product_page")


def test_other_things_with_the_same_id_are_not_the_item():
    other = {"id": 1, "description": "wrong"}
    props = {"related": [RELATED, other | {"name": "Other"}], "brand": other, "reviews": [other | {"menuItemId": 1}]}
    assert parse_product(page(props), WANTED) == {}


def test_a_review_is_no_description_however_deep_it_lies():
    review = {"menuItemId": 1, "name": "Test Bud", "description": "A customer's words"}
    assert parse_product(page({"productReviews": {"items": [review]}}), WANTED) == {}


@pytest.mark.parametrize("mark", [{"sku": 1}, {"url": "/dispensary-info/a/p/1/test-bud"}, {"name": "Test Bud"}])
def test_json_ld(mark):
    related = {"@type": "Product", "name": "Test Bud", "sku": "2", "description": "wrong"}
    markup = ld(related, {"@graph": [{"@type": "Product", "description": "right"} | mark]}, related)
    for body in (page({}, markup), f"<html>{markup}</html>".encode()):
        assert parse_product(body, WANTED) == {"description": "right", "description_origin": "json_ld"}
    assert parse_product(page({}, ld(related)), WANTED) == {}


def test_strain_page():
    assert parse_strain_page(page({"strain": STRAIN})) == {
        "strain_name": "Fog",
        "strain_type": "indica",
        "strain_flavors": ["lime", "pine"],
        "strain_origin": "strain_page",
    }
    with pytest.raises(Drift, match=r"pageProps\.strain"):
        parse_strain_page(page({}))


@pytest.mark.parametrize(
    ("answer", "name"),
    [
        (STRAIN, "Fog"),
        ({"data": {"strain": STRAIN}}, "Fog"),
        ({"data": [RELATED, {"menuItemId": 1, "strain": STRAIN}]}, "Fog"),
        ({"data": {"menuItem": {"strain": STRAIN}}}, "Fog"),
        ({"product": {"name": "Test Bud", "strain": STRAIN}}, "Fog"),
        ({"strainData": {"name": "Fog"}}, "Fog"),
        ({"menuItem": {"id": 2, "strain": STRAIN}}, None),
        ({"product": RELATED}, None),
        (RELATED, None),
        ({"data": {"id": 5, "name": "Other Bud", "strain": STRAIN}}, None),
        ({"data": [STRAIN]}, None),
        ({"strain": None}, None),
        ({"name": "A visitor"}, None),
    ],
)
def test_ajax_strain(answer, name):
    assert parse_ajax_strain(json.dumps(answer).encode(), WANTED).get("strain_name") == name
