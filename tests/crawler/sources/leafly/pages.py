"""Small pages in the site's shapes."""

import json
from datetime import UTC, datetime

from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.leafly.menu import parse_menu

NOW = datetime(2026, 5, 1, tzinfo=UTC)
BASE = "http://127.0.0.1:1"
STORE = Dispensary("7", "corner", "Corner Shop", city="Elko", state="NV", tax_basis="excluded")


def page(props, markup=""):
    data = json.dumps({"props": {"pageProps": props}})
    return f'<html>{markup}<script id="__NEXT_DATA__" type="application/json">{data}</script></html>'.encode()


def item(variant=None, **changes):
    variants = [{"id": 11, "price": 40} | (variant or {})]
    return {"menuItemId": 1, "id": 11, "name": "Test Bud", "variants": variants} | changes


def menu(*items, fetched_at=NOW):
    return parse_menu(page({"menuData": {"menuItems": items, "totalItems": len(items)}}), STORE, "url", fetched_at)


def row(entry):
    (listing,) = menu(entry).items[0].listings
    return listing
