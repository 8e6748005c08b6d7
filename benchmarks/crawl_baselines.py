"""The usual way to scrape such a site: requests and BeautifulSoup, in a loop or a pool. It prints its rows as JSON."""

import argparse
import json
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from math import ceil
from typing import Any

import requests
from bs4 import BeautifulSoup

_local = threading.local()


def page_data(url: str) -> Any:
    if not hasattr(_local, "session"):
        _local.session = requests.Session()
    response = _local.session.get(url, timeout=60)
    response.raise_for_status()
    script = BeautifulSoup(response.text, "lxml").find("script", id="__NEXT_DATA__")
    assert script is not None
    return json.loads(script.text)["props"]["pageProps"]


def scrape(base_url: str, each: Callable[..., Any], visits_products: bool) -> list[tuple[str, float]]:
    """The same pages as `leafly crawl --details none`, then optionally one for each product."""
    directory_url = f"{base_url}/dispensaries/nevada?page="
    first = next(iter(each(page_data, [f"{directory_url}1"])))
    pages = range(2, ceil(first["storeLocatorResults"]["metadata"]["totalCount"] / 30) + 1)
    directory = [first, *each(page_data, [f"{directory_url}{page}" for page in pages])]
    listed = [store for page in directory for kind in page["storeLocatorResults"]["data"].values() for store in kind]
    store_urls = [base_url + store["path"] for store in listed if store["address"]["state"] == "NV"]
    stores = zip(store_urls, each(page_data, store_urls), strict=True)
    menu_urls = [f"{url}/menu?page=" for url, page in stores if page["dispensary"]["hasMenuItems"]]
    menus = list(each(page_data, [f"{url}1" for url in menu_urls]))
    totals = zip(menu_urls, [menu["menuData"]["totalItems"] for menu in menus], strict=True)
    menus += each(page_data, [f"{url}{page}" for url, total in totals for page in range(2, ceil(total / 18) + 1)])
    items = [item for menu in menus for item in menu["menuData"]["menuItems"]]
    if visits_products:
        urls = [f"{base_url}/dispensary-info/{item['dispensary']['slug']}/p/{item['menuItemId']}/x" for item in items]
        items = [page["menuItem"] for page in each(page_data, urls)]
    return [
        (f"{item['dispensaryId']}-{item['menuItemId']}-{variant['id']}", variant["price"])
        for item in items
        for variant in item["variants"]
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("base_url")
    parser.add_argument("pool", choices=["sequential", "threads", "processes"])
    parser.add_argument("at_once", type=int)
    parser.add_argument("--product-pages", action="store_true")
    arguments = parser.parse_args()
    with (ProcessPoolExecutor if arguments.pool == "processes" else ThreadPoolExecutor)(arguments.at_once) as pool:
        each = map if arguments.pool == "sequential" else pool.map
        print(json.dumps(scrape(arguments.base_url, each, arguments.product_pages)))


if __name__ == "__main__":
    main()
