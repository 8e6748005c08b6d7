"""What a capture may not leak, when its menu is not whole, and what it may not cost."""

import errno
import json
import logging
import shutil
from urllib.parse import quote

import pyarrow as pa
import pytest

from leafly_crawler.errors import InputError, LeaflyError
from tests.crawler.importing.replies import as_bytes, dutchie, menus, outcomes, sweed, weedmaps
from tests.crawler.importing.test_inputs import MENU, SECRET, all_written, entry, har, zipped

QUERY = f"email={SECRET}%40mail.test&PHPSESSID={SECRET}&token={SECRET}"
UUID, BASE64 = "3f2b8c1e-9a4d-4e7f-b6c5-0d1e2f3a4b5c", "q7Xk-2Vd_9LmZp4RtB-a8Q"
WHOLE, PART = ("complete", 6, 6), ("incomplete", 6, None)


def asked(body, url, sent=None, **content):
    saved = entry(body, **content)
    saved["request"] = {"url": url, "postData": {"text": sent if isinstance(sent, str | None) else json.dumps(sent)}}
    return saved


def product_page(address, name="Pear Salt", states_address=True):
    product = {"@type": "Product", "name": name, "image": f"https://shop.test/a.jpg?{QUERY}", "offers": {"price": 5}}
    product["description"] = f'See <a href="/more?{QUERY}">more</a> at https://shop.test/more?{QUERY}'
    link = f'<link rel="canonical" href="{address}">' * states_address
    markup = json.dumps(product | ({"url": address} if states_address else {}))
    page = f'<html><head>{link}<script type="application/ld+json">{markup}</script></head><h1>{name}</h1></html>'
    return asked(page, address, mimeType="text/html")


def record(kind, url, http, extra_length=0):
    fields = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(http) + extra_length}"
    return f"{fields}\r\n\r\n{http}\r\n\r\n".encode()


def request(url, body="", **options):
    return record("request", url, f"POST / HTTP/1.1\r\nCookie: id={SECRET}\r\n\r\n{body}", **options)


def response(url, body, **options):
    return record("response", url, f"HTTP/1.1 200 OK\r\nSet-Cookie: {SECRET}\r\n\r\n{json.dumps(body)}", **options)


@pytest.mark.parametrize(
    ("path", "item_id"),
    [
        (f"/products/pear?{QUERY}", "/products/pear"),
        (f"/pear-salt.html?variant=3&{QUERY}", "/pear-salt.html"),
        (f"/index.php?product_id=7&{QUERY}", "/index.php?product_id=7"),
        (f"/(S({SECRET}))/products/pear;jsessionid={SECRET}", "/products/pear"),
        (f"/{UUID}/products/pear", "/-/products/pear"),
        (f"/{BASE64}/products/pear", "/-/products/pear"),
        (f"/{'a1' * 16}/products/pear", "/-/products/pear"),
        (f"/session/{SECRET}/products/pear", "/session/-/products/pear"),
        *((path, path) for path in ("/products/blue-raspberry-nic-salt-10ml", "/GeekVape-L200-2x10ml-3000mAh-Kit")),
    ],
)
def test_an_address_keeps_only_what_names_the_product(load, path, item_id):
    imported = load(har(product_page(f"https://shop.test{path}")), suffix=".har")
    assert imported["menu_item_id"] == [item_id] and imported["image_url"] == ["https://shop.test/a.jpg"]
    assert not [secret for secret in (SECRET, UUID, BASE64) if secret in all_written(imported.run)]
    assert ("variant=3" in imported["url"][0]) == ("variant=3" in path)


@pytest.mark.parametrize("states_address", [True, False])
@pytest.mark.parametrize("path", ["/show?ware={n}&", "/?ware={n}&", "/products/{n}" + UUID[1:] + "?", "/a.php?id={n}&"])
def test_products_keep_distinct_ids_from_one_visit_to_the_next(load, path, states_address):
    def ids(session):
        addresses = {name: f"https://shop.test{path.format(n=n)}sid={session}" for n, name in enumerate(["Fig", "Yam"])}
        pages = (product_page(address, name, states_address) for name, address in addresses.items())
        return load(har(*pages), suffix=".har")["listing_id"]

    assert len(set(first := ids("a"))) == 2 and ids("b") == first


def test_replies_stores_rejects_and_file_names_are_cleaned_too(load_folder):
    picture = f"https://cdn.test/{UUID}.jpg"
    menu = weedmaps([1], 1)
    menu["data"][0]["attributes"]["picture_url"] = f"{picture}?{QUERY}"
    store = {"id": 7, "wmid": 1, "slug": "mesa", "name": "Mesa", "web_url": f"https://shop.test/mesa?{QUERY}"}
    item = {"menuItemId": 1, "id": 1, "name": "Fog", "productCategory": "Flower", "imageUrl": f"{picture}?{QUERY}"}
    files = {f"menu?{QUERY}": menu, "store.json": [store], "b.json": [item, item | {"menuItemId": 2, "name": None}]}
    imported = load_folder(files | {f"list?at={SECRET}{n}": sweed([n], 1) for n in (1, 2)})
    assert set(imported["image_url"]) == {picture, None} and len(imported.rejects) == 1 and len(imported.stores) == 4
    assert SECRET not in all_written(imported.run)


@pytest.mark.parametrize(
    "damaged",
    [
        request("https://shop.test/", extra_length=-20),
        response("https://shop.test/", {"token": SECRET}, extra_length=-16),
        response("https://shop.test/", {}, extra_length=9_000) + response("https://shop.test/", dutchie([1], 1)),
    ],
    ids=["a short request", "a short response", "a record that swallows the next"],
)
def test_a_damaged_warc_is_reported_and_not_quoted(load, capfd, damaged):
    imported = load(response("https://shop.test/menu", MENU) + damaged, suffix=".warc")
    assert list(outcomes(imported).values()) == ["partly_read"] and "damaged" in imported.warnings
    assert len(imported.table) == 2 and SECRET not in "".join(capfd.readouterr()) + all_written(imported.run)


def test_an_address_with_a_space_is_not_logged(load, capfd, caplog):
    logging.getLogger("warcio.recordloader").disabled = False
    assert len(load(response(f"https://shop.test/a menu?{QUERY}", MENU), suffix=".warc").table) == 2
    assert SECRET not in "".join(capfd.readouterr()) + caplog.text


def graphql(**filters):
    usual = {"dispensaryId": "7", "pricingType": "rec", "Status": "Active", "types": [], "sortBy": "weight"}
    variables = {"includeCannabinoids": True, "productsFilter": usual | filters, "page": 0, "perPage": 50}
    return f"?operationName=FilteredProducts&variables={quote(json.dumps(variables))}"


@pytest.mark.parametrize(
    ("address", "sent", "expected"),
    [
        (f"?page[size]=50&sort=name&_=1&{QUERY}", None, WHOLE),
        (graphql(), None, WHOLE),
        ("", {"filters": {}, "page": 1, "pageSize": 24, "searchTerm": "", "sortingMethodId": 7}, WHOLE),
        ("", {"query": "query Menu($id: ID!) { menu(retailerId: $id, limit: 9) { id } }"}, WHOLE),
        (graphql(types=["Flower"]), None, PART),
        ("?filter[category]=flower", None, PART),
        (f"?never_heard_of={SECRET}", None, PART),
        ("/categories/9/products", None, PART),
        ("", {"filters": {"brand": [4]}, "page": 1}, PART),
        ("", {"query": "{ menu(filter: {strainType: INDICA}) { id } }"}, PART),
        ("", f"page=1&search={SECRET}", PART),
    ],
)
def test_a_filter_in_the_request_leaves_the_menu_incomplete(load, address, sent, expected):
    url, menu = f"https://shop.test/api{address}", dutchie(range(6), 6)
    pair = [request(url, as_bytes(sent or "").decode()), response(url, menu)]
    for capture in har(asked(menu, url, sent)), b"".join(pair), b"".join(reversed(pair)):
        imported = load(capture, suffix=".dat")
        assert menus(imported) == {"dutchie:7": expected} and SECRET not in all_written(imported.run)


@pytest.mark.parametrize("path", ["/collections/salts/products.json", "/wp-json/wc/store/v1/products?search=pear"])
def test_a_part_of_a_shop_is_incomplete(load, path):
    shopify = {"products": [{"id": 1, "title": "Pear", "handle": "p", "body_html": "", "variants": [{"price": "5"}]}]}
    woocommerce = [{"id": 1, "name": "Pear", "prices": {"price": "500", "currency_minor_unit": 2}}]
    saved = asked(shopify if "collections" in path else woocommerce, f"https://shop.test{path}")
    assert list(menus(load(har(saved), suffix=".har")).values()) == [("incomplete", 1, None)]


def test_one_category_is_whole_only_by_its_request_or_the_users_word(load):
    def status(content, **options):
        return menus(load(as_bytes(content), suffix=".dat", **options))["dutchie:7"]

    flower, mixed, url = dutchie(range(6), 6, "Flower"), dutchie(range(6), 6), "https://shop.test/api"
    assert status(flower) == status({"url": f"{url}?brand=4", "response": mixed}) == PART
    assert status(flower, values={"menu_status": "complete"}) == status(har(asked(flower, url))) == WHOLE
    assert status(har(asked(mixed, url), asked(dutchie([1], 1), f"{url}?q=fog"))) == WHOLE


def test_an_empty_reply_is_a_store_without_a_menu_unless_more_was_promised(load_folder):
    files = {"a.json": MENU, "b.json": weedmaps([], 0), "c.json": dutchie([], 0), "d.json": sweed([], 0)}
    search = har(asked(sweed([], 0), "https://shop.test/api?storeId=1&q=fog"))
    promised = har(asked(sweed([], 9), "https://shop.test/api?storeId=2"))
    imported = load_folder(files | {"e.har": search, "f.har": promised})
    counts = imported.manifest["counts"]
    assert (counts["stores_whole"], counts["stores_without_menu"], counts["stores_incomplete"]) == (1, 3, 2)


@pytest.mark.parametrize("depth", [900, 5_000])
@pytest.mark.parametrize("form", ['{"log": {"entries": [%s]}}', '[{"name": %s}]'])
def test_deep_json_is_refused_with_the_limit(load, form, depth):
    with pytest.raises(InputError, match="more than 200 levels"):
        load(form % ("[" * depth + "]" * depth), suffix=".dat")


def test_a_deep_line_is_set_aside_with_the_limit(load):
    imported = load('{"name": "Haze"}\n{"name": ' + "[" * 900 + "]" * 900 + "}", suffix=".jsonl")
    assert imported["name"] == ["Haze"] and "more than 200 levels" in imported.rejects[0]["reason"]


def test_archives_that_multiply_are_refused_with_the_limit(load):
    content = "name,price\nHaze,10\n"
    for _ in range(3):
        content = zipped({f"{n}.zip": content for n in range(12)})
    with pytest.raises(InputError, match=r"\Amenu\d.zip: it holds over 1,000 files, which is the limit"):
        load(content, suffix=".zip")


@pytest.mark.parametrize("content", ["name,price\nHaze,10\n", json.dumps(MENU), zipped({"a.json": MENU})])
def test_a_full_disk_is_not_blamed_on_the_file(load, monkeypatch, content):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "Error writing bytes to file")

    monkeypatch.setattr(pa.ipc, "new_stream", fail)
    monkeypatch.setattr(shutil, "copyfileobj", fail)
    with pytest.raises(LeaflyError, match=r"Cannot write to .*run.*: No space left") as raised:
        load(content, suffix=".dat")
    assert raised.value.exit_code == 1
