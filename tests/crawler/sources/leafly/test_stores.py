import pytest

from leafly_crawler.crawl.store_list import parse_store_list
from leafly_crawler.errors import InputError
from leafly_crawler.schema.places import STATE_NAMES, require_state
from leafly_crawler.sources.leafly import urls
from leafly_crawler.sources.leafly.store_pages import parse_directory, parse_store
from leafly_crawler.sources.reply import Drift
from tests.crawler.sources.leafly.pages import BASE, NOW, page

LISTED = {"id": 5, "slug": "a--b-", "name": "A", "address": {"state": "Maine", "zip": 4101}, "mainTag": "MED & REC"}
LINK = "https://www.leafly.com/dispensary-info"


def directory(data, metadata):
    return parse_directory(page({"storeLocatorResults": {"data": data, "metadata": metadata}}), BASE, "url", NOW)


def test_a_listed_store_is_completed_from_its_page():
    (listed,) = directory({"organicStores": [LISTED]}, {"totalCount": 1}).stores
    body = page({"dispensary": {"menuTaxPricing": "tax_exclusive_pricing", "phone": "555"}})
    store, _ = parse_store(body, BASE, listed.slug, NOW, listed)
    assert (store.dispensary_id, store.state, store.zip, store.license_type) == ("5", "ME", "04101", "both")
    assert (store.tax_basis, store.phone, store.url) == ("excluded", "555", f"{BASE}/dispensary-info/a--b-")


def test_a_bad_store_is_rejected_without_its_review():
    bad = LISTED | {"slug": None, "reviewSnippet": {"text": "private", "authorUsername": "private"}}
    (reject,) = directory({"organicStores": [bad]}, {"totalCount": 1}).rejects
    assert (reject.reason, reject.dispensary_id) == ("slug is missing", "5") and "private" not in reject.record


def test_directory_drift():
    with pytest.raises(Drift, match="organicStores"):
        directory({"stores": []}, {"totalCount": 0})
    with pytest.raises(Drift, match="totalCount"):
        directory({"organicStores": []}, {})


def test_states():
    assert {require_state(text) for text in ("nm", "NM", "New Mexico", " new-mexico ", "NEW_MEXICO")} == {"NM"}
    assert all(require_state(name) == code for code, name in STATE_NAMES.items())
    with pytest.raises(InputError, match="not a US state"):
        require_state("nevda")


def test_urls():
    assert urls.directory_url(BASE + "/", "NM", "Española", 2) == f"{BASE}/dispensaries/new-mexico/espanola?page=2"
    assert urls.menu_url(BASE, "../x?y") == f"{BASE}/dispensary-info/..%2Fx%3Fy/menu?page=1"
    assert urls.product_url(BASE, "s", "1", "🔥") == f"{BASE}/dispensary-info/s/p/1/item"
    assert urls.is_directory_url(f"{BASE}/dispensaries/nevada") and not urls.is_directory_url(f"{LINK}/dispensaries")


@pytest.mark.parametrize(
    "text",
    [
        "one\ntwo--x-\none\n",
        f"\ufeff# mine\r\n\r\n {LINK}/One/menu?page=2 \r\nleafly.com/dispensary-info/two--x-/\r\n",
        f"URL\n/dispensary-info/one\n{BASE}/dispensary-info/two--x-",
        "My stores\n\nName;Slug\nFirst, Inc.;one\nSecond;two--x-\n",
        f"Our sample,\nName,Leafly page\nFirst,{LINK}/one\nSecond,{LINK}/two--x-\n",
        f'web-scraper-order,web-scraper-start-url,link,link-href\n"1-1","{LINK}/start",A,"{LINK}/one"\n'
        f'"1-2","{LINK}/start",B,"{LINK}/two--x-"\n',
    ],
)
def test_directories(text):
    parsed = parse_store_list(text.encode(), BASE)
    assert (parsed.slugs, parsed.refused) == (["one", "two--x-"], [])


def test_store_list_refuses_by_row():
    lines = ["https://example.org/dispensary-info/x", "one", "https://www.leafly.com/strains/x", "Two Words"]
    parsed = parse_store_list("\n".join(lines).encode(), BASE)
    assert parsed.slugs == ["one"]
    assert [(line, why[:10]) for line, _, why in parsed.refused] == [
        (1, "a link to "),
        (3, "not a stor"),
        (4, "neither a "),
    ]


@pytest.mark.parametrize("content", [b"", b"slug\n", b"name,city\nA,B\n", "one".encode("utf-16")])
def test_unusable_directories(content):
    with pytest.raises(InputError):
        parse_store_list(content, BASE)
