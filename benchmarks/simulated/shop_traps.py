"""Shops at which a crawler may miss products and see no error. Each is whole and readable once it is healed."""

import re
from collections.abc import Callable
from dataclasses import dataclass

import orjson

from leafly_crawler.demo.server import Response
from leafly_crawler.demo.shops import Shop, faults
from leafly_crawler.demo.shops.catalogue import ShopCatalogue, ShopProduct
from leafly_crawler.demo.shops.pages import bare_page
from leafly_crawler.demo.shops.shop import ShopResponse
from leafly_crawler.demo.shops.storefronts import WebShop, sitemap

Trap = Callable[[int], Shop]  # given the shop's number
Fault = Callable[[ShopResponse], None]

PAGE = 4  # products on a page of a list, as small pages are quick
OF_PRODUCTS, PLAIN = "/sitemap_products_1.xml", "/sitemap-1.xml"
MAINTENANCE = faults.answer(200, bare_page("Back soon", "<p>We are doing some maintenance.</p>"))
NO_MORE = faults.answer(200, b'{"products": []}')
UNREAD = {
    "answers 404": faults.answer(404),
    "answers 403": faults.answer(403),
    "answers 503": faults.answer(503),
    "is an empty 200": faults.answer(200),
    "lists nothing": faults.answer(200, b"<urlset></urlset>"),
    "is a maintenance page": MAINTENANCE,
}


@dataclass(slots=True)
class _PlacedProduct(ShopProduct):
    place: str = ""

    @property
    def path(self) -> str:
        return self.place


class _PlacedCatalogue(ShopCatalogue):
    place: Callable[[int], str]

    def product(self, number: int) -> ShopProduct:
        usual = super().product(number)
        return _PlacedProduct(number, usual.good, usual.options, self.place(number))

    def at(self, path: str) -> ShopProduct | None:
        return next((self.product(number) for number in self.numbers if self.place(number) == path), None)


class _SharedOutShop(WebShop):
    sitemaps: tuple[str, ...]

    def sitemap(self, url: str, path: str, query: dict[str, str]) -> Response | None:
        if path not in self.sitemaps:
            return None
        own = self.catalogue.numbers[self.sitemaps.index(path) :: len(self.sitemaps)]
        return sitemap("url", url, (self.catalogue.product(number).path for number in own))


class LaidOutShop(Shop):
    """Its products are shared out among the sitemaps that robots.txt names, at the paths that `place` gives."""

    def __init__(
        self, number: int, *sitemaps: str, place: Callable[[int], str] = "/products/pod-{}".format, products: int = 6
    ) -> None:
        super().__init__("web_page", number=number)
        self.catalogue = _PlacedCatalogue(self.catalogue.name, products, "USD", seed=1, week=1)
        self.catalogue.place = place
        self.storefront = _SharedOutShop(self.catalogue)
        self.storefront.sitemaps = sitemaps
        self.sitemaps = list(sitemaps)


class _ShopWithSmallPages(Shop):
    def route(self, path: str) -> ShopResponse:
        reply = super().route(re.sub(r"\b(limit|per_page)=\d+", rf"\1={PAGE}", path))
        reply.path = path
        return reply


def with_small_pages(number: int, platform: str = "shopify", products: int = 3 * PAGE + 1) -> Shop:
    return _ShopWithSmallPages(platform, products, number=number)


def _with(trap: Trap, fault: Fault, kind: str | None = None, path: str = "", times: float = float("inf")) -> Trap:
    def make(number: int) -> Shop:
        shop = trap(number)
        shop.inject(fault, kind=kind, path=path, times=times)
        return shop

    return make


def _laid_out(*sitemaps: str, place: Callable[[int], str] = "/products/pod-{}".format, products: int = 6) -> Trap:
    return lambda number: LaidOutShop(number, *sitemaps, place=place, products=products)


def _short_page(reply: ShopResponse) -> None:
    page = orjson.loads(reply.body) if reply.status == 200 and reply.body.startswith(b"{") else {}
    if products := page.get("products"):
        reply.body = orjson.dumps(page | {"products": products[:-1]})


def _listed_as(path: str, instead: str) -> Fault:
    def fault(reply: ShopResponse) -> None:
        reply.body = reply.body.replace(path.encode(), instead.encode())

    return fault


def _lists_first_page(reply: ShopResponse) -> None:
    shop = reply.shop
    paths = [shop.catalogue.product(number).path for number in shop.catalogue.numbers[:PAGE]]
    reply.body = sitemap("url", shop.url, paths).body


_CUT_LISTS = {
    "the list stops on a full page": _with(with_small_pages, NO_MORE, path="page=[34]"),
    "the list stops on a short page": _with(
        _with(with_small_pages, NO_MORE, path="page=[34]"), _short_page, path="page=2"
    ),
    "the list has an empty page in the middle": _with(with_small_pages, NO_MORE, path="page=2"),
}
_NO_TOTAL = {name: _with(trap, faults.answer(404), "total") for name, trap in _CUT_LISTS.items()}
_CUT_WITHOUT_TOTAL = _NO_TOTAL["the list stops on a full page"]
_NO_MARKUP = faults.answer(200, bare_page("Pod", "<h1>Pod</h1><p>$9.99</p>"))
_TWENTY, _LAST_NINE = _laid_out(OF_PRODUCTS, products=20), "pod-1[1-9]"
_TO_MAINTENANCE = faults.answer(302, headers={"Location": "/maintenance"})

# Nothing fails at these, so every product must be found.
MISLEADING: dict[str, Trap] = {
    **{
        f"a sitemap is named {name}": _laid_out(OF_PRODUCTS, f"/sitemap-{name}.xml")
        for name in ("newstock", "variable-voltage", "brand-elfbar")
    },
    **{
        f"{name}, in {sitemap}": _laid_out(sitemap, place=place)
        for sitemap in (OF_PRODUCTS, PLAIN)
        for name, place in {
            "products are under /shop/cart/": lambda n: f"/shop/{'cart' if n % 2 else 'pod'}/mango-{n}",
            "/vg/x is beside /pg/x": lambda n: f"/{'vg' if n % 2 else 'pg'}/base-{n // 2}",
        }.items()
    },
    "a product sells out between two pages": _with(with_small_pages, faults.sell_out, "catalogue", times=1),
}

# These withhold products, so the shop must be incomplete.
WITHHOLDING: dict[str, Trap] = {
    **{
        f"the second sitemap {name}": _with(_laid_out(PLAIN, "/sitemap-2.xml"), fault, path="sitemap-2")
        for name, fault in UNREAD.items()
    },
    **_CUT_LISTS,
    **{f"{name}, with no total": trap for name, trap in _NO_TOTAL.items()},
    **{
        f"the list is cut, with no total, and the sitemap {name}": _with(_CUT_WITHOUT_TOTAL, fault, "sitemap")
        for name, fault in UNREAD.items()
    },
    "the list is cut, with no total, and the sitemap is older still": _with(
        _CUT_WITHOUT_TOTAL, _lists_first_page, path="sitemap_products"
    ),
    **{
        f"the list is cut, and the total {name}": _with(_CUT_LISTS["the list stops on a full page"], fault, "total")
        for name, fault in UNREAD.items()
        if name in ("answers 403", "answers 503", "is a maintenance page")
    },
    "the last pages redirect to a maintenance page": _with(
        _with(_TWENTY, _TO_MAINTENANCE, path=_LAST_NINE), MAINTENANCE, path="maintenance"
    ),
    "the last pages redirect home": _with(_TWENTY, faults.answer(302, headers={"Location": "/"}), path=_LAST_NINE),
    "most pages answer 404": _with(_laid_out(OF_PRODUCTS), faults.answer(404), path="pod-[2-5]"),
    "a product's page has no markup and no other sign": _with(
        _laid_out(PLAIN, place="/pod-{}".format), _NO_MARKUP, path="pod-3"
    ),
    **{
        f"a sitemap of products lists one at {path}": _with(
            _laid_out(OF_PRODUCTS), _listed_as("/products/pod-3", path), "sitemap"
        )
        for path in ("/cart/pod-3", "/de/products/pod-2")
    },
    "the variations are withheld": _with(
        lambda number: Shop("woocommerce", 6, number=number), faults.answer(200, b"[]"), "variations"
    ),
}

TRAPS = MISLEADING | WITHHOLDING
