"""Users' lists of stores and shops."""

import pytest

from leafly_crawler.crawl.store_list import parse_shop_list, parse_store_list

LINK = "https://www.leafly.com/dispensary-info"


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        (f"{LINK}/one,{LINK}/two", []),
        (f"{LINK}/one {LINK}/two\n{LINK}/one", []),
        ("one, two\n", []),
        ("town,slug\nElko,one\n\ufeffSlug,Town\ntwo,Reno\n", []),
        ("town,slug\nElko,one\nReno,two\nTOTAL,2\n", ["a total"]),
        ("slug\none\nnull\n#N/A\ntwo\nnan\n", ["the cell is empty"] * 3),
    ],
)
def test_only_stores_are_stores(text, refused):
    parsed = parse_store_list(text.encode(), "https://www.leafly.com")
    assert (parsed.slugs, [why for *_, why in parsed.refused]) == (["one", "two"], refused)


@pytest.mark.parametrize(
    "text",
    [
        "a.example\nhttp://127.0.0.1:8001/\nhttps://A.example:443/collections/all\n",
        "Our shops\n\nShop;Email;Website\nA, Inc.;x@b.example;a.example\nB;;http://127.0.0.1:8001\n",
        "# sample\nhttps://a.example, http://127.0.0.1:8001",
    ],
)
def test_shop_lists(text):
    parsed = parse_shop_list(text.encode())
    assert (parsed.urls, parsed.refused) == (["https://a.example", "http://127.0.0.1:8001"], [])


def test_a_shop_list_refuses_by_row():
    parsed = parse_shop_list(b"url\na.example\nftp://b.example\nCloud Nine\nhttps://u:p@c.example\nd.example:x\nNone\n")
    assert (parsed.urls, [line for line, *_ in parsed.refused]) == (["https://a.example"], [3, 4, 5, 6, 7])
