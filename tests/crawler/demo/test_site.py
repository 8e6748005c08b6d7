import subprocess
from itertools import count

import pytest
import requests

from leafly_crawler.demo import GeneratedMarket, faults, generate_listings, serve
from leafly_crawler.demo.table_market import TableMarket
from leafly_crawler.sources.leafly import urls
from leafly_crawler.sources.leafly.menu import parse_menu
from leafly_crawler.sources.leafly.product import Wanted, parse_product
from leafly_crawler.sources.leafly.store_pages import parse_directory, parse_store
from leafly_crawler.sources.reply import Unreadable, is_challenge, is_synthetic
from tests.crawler.demo import more_faults
from tests.crawler.sources.leafly.pages import NOW
from tests.support import LEAFLY, SHARED, leafly, needs_shared


@pytest.fixture
def site():
    with serve(GeneratedMarket(stores=3, products=120), small_pages=True) as site:
        yield site


def get(url):
    return requests.get(url).content


def read_menu(site, slug):
    store, _ = parse_store(get(urls.store_url(site.url, slug)), site.url, slug, NOW)
    for number in count(1):
        page = parse_menu(get(urls.menu_url(site.url, slug, number)), store, "url", NOW)
        if not page.items:
            return
        yield from page.items


def test_menus_and_product_pages_give_the_truth(site):
    found = {}
    for store in site.market.stores:
        for item in read_menu(site, store.slug):
            name = item.listings[0].name
            details = parse_product(get(urls.product_url(site.url, store.slug, item.key, name)), Wanted(item.key, name))
            found |= {listing.listing_id: (listing, details) for listing in item.listings}
    truth = list(site.market.rows())
    assert found.keys() == {row["listing_id"] for row in truth}
    assert {row["description_origin"] for row in truth} == {"menu", "catalogue", "product_page", "json_ld", None}
    for row in truth:
        listing, details = found[row["listing_id"]]
        for name in row.keys() - {"strain_name", "strain_type", "description_origin"}:
            assert details.get(name, getattr(listing, name)) == row[name], name


def test_the_largest_state_has_real_page_sizes_and_stores_of_every_kind():
    with serve(GeneratedMarket(stores=1420, products=260_000)) as site:
        body = get(urls.directory_url(site.url, "NV"))
        listing = parse_directory(body, site.url, "url", NOW)
        assert (len(site.market.stores), sum(store.products for store in site.market.stores)) == (1420, 260_000)
        assert len({store.slug for store in site.market.listed}) == listing.total
        assert is_synthetic(body) and 440_000 < len(body) < 460_000
        assert len(listing.stores) == 30 and sum(listing.city_counts.values()) == 1420
        assert {store.menu_status for store in listing.stores} == {"pending", "no_menu"}
        assert {store.state for store in listing.stores} > {"NV"}


def test_a_seed_fixes_the_state():
    assert generate_listings(500, seed=3) == generate_listings(500, seed=3) != generate_listings(500, seed=4)
    assert [len(generate_listings(rows)) for rows in (1, 100, 1000)] == [1, 100, 1000]


def test_the_next_week_differs_a_little():
    old, new = ({row["listing_id"]: row["price"] for row in GeneratedMarket(6, 900, week=n).rows()} for n in (1, 2))
    repriced = [key for key in old.keys() & new.keys() if old[key] != new[key]]
    for changed in (old.keys() - new.keys(), new.keys() - old.keys(), repriced):
        assert 0 < len(changed) < len(old) / 5


def test_a_fault_strikes_when_told(site):
    site.inject(faults.challenge(429), kind="directory", after=1, times=2)
    assert [is_challenge(get(urls.directory_url(site.url, "NV"))) for _ in range(4)] == [False, True, True, False]
    assert [visit.status for visit in site.log] == [200, 429, 429, 200]


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        (faults.drop, requests.ConnectionError),
        (faults.cut, requests.exceptions.ChunkedEncodingError),
        (more_faults.cut_silently, Unreadable),
        (more_faults.deep_json, Unreadable),
        (more_faults.redirect_loop, requests.TooManyRedirects),
    ],
)
def test_broken_deliveries(site, fault, error):
    site.inject(fault)
    with pytest.raises(error):
        parse_directory(get(urls.directory_url(site.url, "NV")), site.url, "url", NOW)


def test_shifting_stock_repeats_one_item_and_hides_another(site):
    store = next(store for store in site.market.stores if store.products)
    site.inject(more_faults.reorder_stock, kind="menu", times=1)
    keys = [item.key for item in read_menu(site, store.slug)]
    assert len(keys) == store.products == len(set(keys)) + 1


def test_a_table_is_served_without_its_image_links(tmp_path):
    table = tmp_path / "menu.csv"
    table.write_text("store,name,price,image\nA,Bud </script>,10,http://example.org/a.png\n,Stray,,\n")
    with serve(TableMarket(table), small_pages=True) as site:
        rows = [item.listings[0] for store in site.market.stores for item in read_menu(site, store.slug)]
    assert [(row.dispensary_name, row.name, row.price, row.image_url) for row in rows] == [
        ("A", "Bud </script>", 10, None),
        ("Rows without a store 1", "Stray", None, None),
    ]


@needs_shared
def test_every_real_listing_is_on_a_menu():
    assert len({row["menu_item_id"] for row in TableMarket(SHARED / "data/menus.parquet").rows()}) == 24_095


def test_the_command_serves_what_it_announces():
    arguments = [*LEAFLY, "demo-site", "--port", "0", "--fault", "robots-down"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            announcement = server.stdout.readline()
            url = next(word for word in announcement.split() if word.startswith("http://127.0.0.1"))
            assert "synthetic" in announcement and requests.get(f"{url}/robots.txt").status_code == 503
            assert "Choose another" in leafly("demo-site", "--port", url.rpartition(":")[2], expect=2).stderr
        finally:
            server.kill()
