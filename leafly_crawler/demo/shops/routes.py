"""What a practice shop answers at each address, before any fault."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from typing import Literal
from urllib.parse import parse_qsl

import orjson

from leafly_crawler.demo.shops import feeds, pages
from leafly_crawler.demo.shops.catalogue import FIRST_ID, IDS_A_PRODUCT, Catalogue
from leafly_crawler.sources.reply import SYNTHETIC_MARK

PRODUCTS_A_SITEMAP = 500
_HTML, _JSON, _XML = "text/html; charset=utf-8", "application/json; charset=utf-8", "application/xml"


@dataclass
class Answer:
    kind: str  # robots, home, catalogue, total, variations, sitemap, product, page, cart or missing
    body: bytes
    headers: dict[str, str] = field(default_factory=lambda: {"Content-Type": _HTML})
    status: int = 200
    delivery: Literal["whole", "dropped", "cut"] = "whole"


class Routes:
    def __init__(self, platform: str, catalogue: Catalogue) -> None:
        self.platform, self.catalogue = platform, catalogue
        self._variations: tuple[object, bytes] = (None, b"")

    def answer(self, url: str, target: str) -> Answer:
        path, _, asked = target.partition("?")
        query = dict(parse_qsl(asked))
        if self.platform == "shopify" and path == "/products.json":
            return self._shopify(url, query)
        if self.platform == "shopify" and path == "/meta.json":
            total = {**feeds.SYNTHETIC, "published_products_count": len(self.catalogue.numbers)}
            return Answer("total", orjson.dumps(total), {"Content-Type": _JSON})
        if self.platform == "woocommerce" and path.rstrip("/") == "/wp-json/wc/store/v1/products":
            return self._woocommerce(url, query)
        if path.startswith("/sitemap") and (sitemap := self._sitemap(url, path, query)):
            return sitemap
        if product := self.catalogue.at(path):
            return Answer("product", pages.product_page(self.catalogue, product, self.platform, url))
        if path in ("/", "/pages/about"):
            text = "<h1>An invented shop</h1><p>Nothing here is real, and nothing is for sale.</p>"
            return Answer("home" if path == "/" else "page", pages.shop_page(self.catalogue, "Welcome", text))
        if path.startswith(("/cart", "/checkout", "/account")):
            return Answer("cart", pages.shop_page(self.catalogue, "Your cart", "<h1>No crawler comes here</h1>"))
        return Answer("missing", pages.shop_page(self.catalogue, "Not found", "<h1>Not found</h1>"), status=404)

    def _shopify(self, url: str, query: dict[str, str]) -> Answer:
        size = min(_count(query, "limit", 30), 250)
        numbers = self.catalogue.numbers[_page(query, size)]
        products = [feeds.shopify_product(self.catalogue.product(number), url) for number in numbers]
        return Answer("catalogue", orjson.dumps({**feeds.SYNTHETIC, "products": products}), {"Content-Type": _JSON})

    def _woocommerce(self, url: str, query: dict[str, str]) -> Answer:
        kind = "variations" if query.get("type") == "variation" else "catalogue"
        size, catalogue = _count(query, "per_page", 10), self.catalogue
        if size > 100:
            refusal = {"code": "rest_invalid_param", "message": "per_page is at most 100.", "data": {"status": 400}}
            return Answer(kind, orjson.dumps(refusal), {"Content-Type": _JSON}, 400)
        if kind == "catalogue":
            total = len(catalogue.numbers)
            products = map(catalogue.product, catalogue.numbers[_page(query, size)])
            entries = [feeds.woocommerce_product(product, url, catalogue.currency) for product in products]
        else:
            places = self._variation_places(query.get("parent"))
            total, page = len(places), places[_page(query, size)]
            parents = {number: catalogue.product(number) for number in {number for number, _ in page}}
            entries = [
                feeds.woocommerce_variation(parents[number], parents[number].options[place], url, catalogue.currency)
                for number, place in page
            ]
        totals = {"X-WP-Total": str(total), "X-WP-TotalPages": str(-(-total // size))}
        return Answer(kind, orjson.dumps(entries), {"Content-Type": _JSON, **totals})

    def _variation_places(self, parents: str | None) -> list[tuple[int, int]]:
        """Each variation's product, and its place among that product's options."""
        numbers = self.catalogue.numbers
        counted, counts = self._variations
        if counted is not numbers:  # a byte a product, kept until the catalogue changes
            counts = bytes(len(product.options) * bool(product.good.option_names) for product in self.catalogue)
            self._variations = (numbers, counts)
        wanted = parents and set(parents.split(","))
        return [
            (number, place)
            for number, count in zip(numbers, counts, strict=False)
            if not wanted or str(FIRST_ID + number * IDS_A_PRODUCT) in wanted
            for place in range(count)
        ]

    def _sitemap(self, url: str, path: str, query: dict[str, str]) -> Answer | None:
        """Shopify's product sitemaps need their query. A shop on no platform nests its own, and packs them."""
        numbers, is_nested = self.catalogue.numbers, self.platform == "web_page"
        ending = {"shopify": ".xml?from={}&to={}", "woocommerce": ".xml", "web_page": ".xml.gz"}[self.platform]
        parts = {
            f"/sitemap_products_{part}" + ending.format(start + 1, start + PRODUCTS_A_SITEMAP): start
            for part, start in enumerate(range(0, len(numbers) or 1, PRODUCTS_A_SITEMAP), 1)
        }
        if path == "/sitemap.xml":
            return _xml("sitemap", url, ["/sitemap_pages.xml", *(["/sitemap_shop.xml"] if is_nested else parts)])
        if path == "/sitemap_shop.xml" and is_nested:
            return _xml("sitemap", url, parts)
        if path == "/sitemap_pages.xml":
            return _xml("url", url, ["/", "/pages/about", "/cart", "/checkout"])
        start = parts.get(path, parts.get(f"{path}?from={query.get('from')}&to={query.get('to')}"))
        if start is None:
            return None
        answer = _xml("url", url, (self.catalogue.product(n).path for n in numbers[start : start + PRODUCTS_A_SITEMAP]))
        if is_nested:
            answer.body, answer.headers = gzip.compress(answer.body, 1, mtime=0), {"Content-Type": "application/gzip"}
        return answer


def _xml(entry: str, url: str, paths: Iterable[str]) -> Answer:
    root = "urlset" if entry == "url" else "sitemapindex"
    entries = "".join(f"<{entry}><loc>{escape(url + path)}</loc></{entry}>" for path in paths)
    opening = f'<?xml version="1.0" encoding="UTF-8"?><!-- {SYNTHETIC_MARK.decode()} -->'
    text = f'{opening}<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'
    return Answer("sitemap", text.encode(), {"Content-Type": _XML})


def _count(query: dict[str, str], key: str, default: int) -> int:
    value = query.get(key, "")
    return (int(value[:9]) if value.isdecimal() else 0) or default


def _page(query: dict[str, str], size: int) -> slice:
    page = _count(query, "page", 1)
    return slice((page - 1) * size, page * size)
