"""Each case is a folder with a reply in a platform's shape, and every value that it must give."""

import copy
import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import pytest

from leafly_crawler.sources.known import source_of
from leafly_crawler.sources.menus import NotAMenu
from leafly_crawler.sources.reply import Reply
from tests.support import SHARED, needs_shared

PLATFORMS = ("leafly", "weedmaps", "dutchie", "jane", "sweed", "dispense", "joint")
CASES = [case for platform in PLATFORMS for case in sorted((Path(__file__).parent / platform).glob("*/reply.*"))]
JSON_CASES = [case for case in CASES if case.suffix == ".json"]


def named(case):
    return "/".join(case.parts[-3:-1])


def read(body):
    reply = Reply(body if isinstance(body, bytes) else json.dumps(body).encode())
    source = source_of(reply)
    return (source.PLATFORM, source.read(reply)) if source else (None, None)


def filled(record):
    return {name: value for name, value in asdict(record).items() if value not in (None, "") and name != "listing_id"}


def listings(reading):
    return [listing for menu in reading.menus for item in menu.items for listing in item.listings]


def described(menu):
    stated = {name: value for name in ("page", "selection") if (value := getattr(menu, name))}
    return stated | {
        "store_id": menu.store_id,
        "total": menu.total,
        "listings": [filled(listing) for item in menu.items for listing in item.listings],
        "rejects": [reject.reason for item in menu.items for reject in item.rejects],
    }


@pytest.mark.parametrize("case", CASES, ids=named)
def test_a_reply_gives_what_its_case_expects(case):
    platform, reading = read(case.read_bytes())
    expected = json.loads((case.parent / "expected.json").read_text())
    assert platform == case.parts[-3]
    assert list(map(described, reading.menus)) == expected["menus"]
    assert list(map(filled, reading.stores)) == expected["stores"]


@pytest.mark.parametrize("case", JSON_CASES, ids=named)
def test_a_users_own_wrapper_changes_nothing(case):
    data = json.loads(case.read_bytes())
    assert read({"saved_by": "me", "pages": [{"response": data}]}) == read(data)


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("case", JSON_CASES, ids=named)
def test_no_value_of_another_type_stops_a_reply(case):
    data = json.loads(case.read_bytes())
    for holder, key in places(data):
        kept = holder[key]
        for odd in (None, "x", -1.5, True, [[]], [{}], {"x": []}):
            holder[key] = copy.deepcopy(odd)
            with suppress(NotAMenu):
                _, reading = read(data)
                assert all(isinstance(row.price, float | None) for row in (listings(reading) if reading else []))
        holder[key] = kept


@pytest.mark.parametrize(
    "other", [[], {}, {"data": []}, [{"name": "Gelato", "price": 30, "venue": "North", "variants": [{"price": 3}]}]]
)
def test_other_json_is_no_platforms(other):
    assert read(other) == (None, None)


@needs_shared
@pytest.mark.parametrize(
    ("file", "store", "items", "total", "rows", "on_sale"),
    [
        ("weedmaps/jsonapi_first_page_with_sales", "325562", 100, 126, 100, 0),
        ("weedmaps/jsonapi_whole_menu", "54128", 23, 23, 87, 0),
        ("weedmaps/discovery_menu_items_EDITED", None, 3, None, 3, 1),
        ("dutchie/filtered_products_canada", "5fefa138b2782100c5acd671", 38, 138, 43, 0),
        ("dutchie/filtered_products_pa", "621900cebbc5580e15476deb", 25, 814, 25, 7),
        ("dutchie/plus_items_in_wordpress_reply", None, 20, 101, 26, 6),
        ("jane/dmerch_products_store2266", "2266", 49, None, 57, 51),
        ("sweed/product_list_md", None, 24, 142, 24, 24),
        ("dispense/items_nj", "041444e70b831110", 24, None, 24, 5),
        ("dispense/products_ny", "13455748f2d363fd", 10, None, 10, 0),
        ("joint/items_nj", "5731", 24, None, 24, 24),
    ],
)
def test_every_option_of_a_capture_has_its_price(file, store, items, total, rows, on_sale):
    platform, reading = read((SHARED / "platforms" / f"{file}.json").read_bytes())
    (menu,) = reading.menus
    assert (platform, menu.store_id, len(menu.items), menu.total) == (file.partition("/")[0], store, items, total)
    assert len(listings(reading)) == sum(row.price > 0 for row in listings(reading)) == rows
    assert sum(row.sale_price is not None for row in listings(reading)) == on_sale


@needs_shared
def test_a_search_across_stores_is_not_a_menu():
    with pytest.raises(NotAMenu):
        read((SHARED / "platforms/weedmaps/discovery_products.json").read_bytes())


@needs_shared
@pytest.mark.parametrize(
    ("file", "stores"), [("platforms/weedmaps/listing_objects.json", 42), ("leafly/listing_las_vegas.html", 30)]
)
def test_captured_stores_have_their_places(file, stores):
    _, reading = read((SHARED / file).read_bytes())
    assert sum(len(store.state) == 2 and store.latitude is not None for store in reading.stores) == stores
