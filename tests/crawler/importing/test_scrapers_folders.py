"""Replies as scripts really save them: numbered, wrapped, pooled, appended, and still compressed."""

import base64
import gzip
import json
from datetime import UTC, datetime

import pyarrow as pa
import pytest

from leafly_crawler.errors import InputError
from tests.crawler.importing.replies import as_bytes, dutchie, menus, outcomes, sweed, weedmaps
from tests.crawler.importing.test_inputs import entry, har

HALF, WHOLE = ("incomplete", 2, 4), ("complete", 4, 4)


def flower(ids, total=4, page=1):
    reply = sweed(ids, total, page)
    return reply | {"list": [item | {"category": {"name": "Flower"}} for item in reply["list"]]}


FIRST, SECOND, OTHER = flower([1, 2]), flower([3, 4], page=2), flower([8, 9])
STORES = {
    "numbered stores": ({"store_1.json": FIRST, "store_2.json": OTHER}, {"store_1": HALF, "store_2": HALF}),
    "numbered pages": ({"elm_1.json": FIRST, "elm_2.json": SECOND}, {"elm": WHOLE}),
    "pages from 0": ({"elm/0.json": FIRST, "elm/1.json": SECOND, "oak/0.json": OTHER}, {"elm": WHOLE, "oak": HALF}),
    "offsets": ({"elm_0.json": FIRST, "elm_24.json": SECOND}, {"elm": WHOLE}),
    "checksums": ({"elm/9f2a.json": FIRST, "elm/c07b.json": SECOND}, {"elm": WHOLE}),
    "downloads": ({"elm.json": FIRST, "elm (1).json": OTHER}, {"elm": HALF, "elm~2": HALF}),
    "one after another": ({"elm.json": [OTHER, FIRST, SECOND]}, {"elm": HALF, "elm~2": WHOLE}),
    "keyed by store": ({"all.json": {"elm": [FIRST, SECOND], "oak": [OTHER]}}, {"elm": WHOLE, "oak": HALF}),
    "keyed by category": ({"elm.json": {"flower": FIRST, "page2": SECOND}}, {"elm": WHOLE}),
    "wrapped with a store": (
        {"all.json": [{"store": "Elm", "reply": FIRST}, {"store": {"name": "Oak"}, "body": json.dumps(OTHER)}]},
        {"Elm": HALF, "Oak": HALF},
    ),
    "items with a store": (
        {"all.json": [item | {"store_name": store} for store in ("Elm", "Oak") for item in FIRST["list"]]},
        {"Elm": ("imported", 2, None), "Oak": ("imported", 2, None)},
    ),
    "appended": ({"elm.json": json.dumps(FIRST, indent=1) + json.dumps(SECOND, indent=1)}, {"elm": WHOLE}),
    "across midnight": ({"elm_20240501_2359.json": FIRST, "elm_20240502_0001.json": SECOND}, {"elm": WHOLE}),
    "days apart, in seconds": ({"elm_1714521600.json": FIRST, "elm_1715521600.json": SECOND}, {"elm": HALF}),
    "days apart, year last": ({"elm_04-30-2024.json": FIRST, "elm_05-21-2024.json": SECOND}, {"elm": HALF}),
    "days apart, by key": ({"elm.json": {"2024-04-30": FIRST, "2024-05-21": SECOND}}, {"elm": HALF}),
}


@pytest.mark.parametrize("case", STORES)
def test_stores_are_neither_merged_nor_split(load_folder, case):
    files, expected = STORES[case]
    assert menus(load_folder(files)) == {f"sweed:{store}": status for store, status in expected.items()}


def test_a_wrapper_gives_its_store_a_name_a_place_a_currency_and_a_time(load_folder):
    wrapped = [
        {"store": "Elm", "state": "Ontario", "timestamp": 1714521600, "response": dutchie([1], 1, store="a")},
        {"store": "Oak", "state": "Ohio", "scrapedAt": "2024-05-02", "response": dutchie([1], 1, store="b")},
        {"state": "done", "response": dutchie([1], 1, store="c")},
    ]
    imported = load_folder({"all.json": wrapped})
    assert imported["dispensary_name"] == ["Elm", "Oak", None] and imported["state"] == ["ON", "OH", None]
    assert imported["currency"] == ["CAD", "USD", None]
    assert imported["fetched_at"] == [datetime(2024, 5, 1, tzinfo=UTC), datetime(2024, 5, 2, tzinfo=UTC), None]


@pytest.mark.parametrize(("total", "verdict"), [(30, ("incomplete", 1, 30)), (1, ("imported", 1, None))])
def test_a_total_that_only_counts_the_saved_items_proves_nothing(load_folder, total, verdict):
    item = {"id": "x", "venue": "v", "name": "Fig", "price": 9, "priceWithDiscounts": 9}
    assert menus(load_folder({"a.json": {"data": [item], "total": total}})) == {"dispense:v": verdict}


def test_the_whole_replies_before_a_cut_one_are_read(load_folder):
    imported = load_folder({"elm.json": json.dumps(FIRST, indent=1) + json.dumps(SECOND, indent=1)[:-40]})
    assert menus(imported) == {"sweed:elm": HALF} and outcomes(imported) == {"elm.json": "partly_read"}


def test_the_refusal_of_a_reply_in_another_encoding_names_an_option_that_works(load):
    saved = json.dumps(FIRST).replace("Product 1", "Crème").encode("cp1252")
    with pytest.raises(InputError, match="--encoding cp1252"):
        load(saved, suffix=".json")
    assert load(saved, suffix=".json", encoding="cp1252")["name"][0] == "Crème"


@pytest.mark.parametrize(("codec", "header"), [("gzip", "gzip"), ("brotli", "br"), ("zstd", "zstd"), (None, "br")])
def test_a_body_is_read_whether_or_not_it_was_saved_compressed(load, codec, header):
    body = as_bytes(weedmaps([1, 2], 2))
    body = pa.compress(body, codec, asbytes=True) if codec else body
    saved = entry(base64.b64encode(body).decode(), encoding="base64")
    saved["response"]["headers"] = [{"name": "Content-Encoding", "value": header}]
    http = b"HTTP/1.1 200 OK\r\nContent-Encoding: %s\r\n\r\n%s" % (header.encode(), body)
    fields = b"WARC-Type: response\r\nWARC-Target-URI: https://shop.test/\r\nContent-Length: %d" % len(http)
    for capture in har(saved), gzip.compress(b"WARC/1.0\r\n%s\r\n\r\n%s\r\n\r\n" % (fields, http)):
        assert menus(load(capture, suffix=".dat")) == {"weedmaps:7": ("complete", 2, 2)}


def test_a_list_of_stores_gives_names_places_and_currencies_by_an_id_that_is_not_in_doubt(load_folder):
    stores = "Store ID,Store,Province\ndutchie:a,Elm,Ontario\nb,Oak,Ohio\n7,Ash,Utah\n"
    replies = {f"{store}.json": dutchie([1], 1, store=store) for store in "ab7"} | {"w.json": weedmaps([1], 1)}
    imported = load_folder(replies | {"stores.csv": stores})
    found = dict(
        zip(imported["dispensary_id"], zip(imported["dispensary_name"], imported["currency"], strict=True), strict=True)
    )
    assert found == {
        "dutchie:a": ("Elm", "CAD"),
        "dutchie:b": ("Oak", "USD"),
        "dutchie:7": (None, None),
        "weedmaps:7": (None, None),
    }
    assert outcomes(imported)["stores.csv"] == "read"
