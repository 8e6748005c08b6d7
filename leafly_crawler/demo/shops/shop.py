"""A practice shop: a function from request to answer, with its truth, its faults and its log."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from leafly_crawler.demo.injection import Injection
from leafly_crawler.demo.shops.catalogue import Catalogue
from leafly_crawler.demo.shops.pages import style_of
from leafly_crawler.demo.shops.routes import Answer, Routes
from leafly_crawler.demo.site import Visit
from leafly_crawler.sources.reply import SYNTHETIC_MARK

PLATFORMS = ("shopify", "woocommerce", "web_page")
DEFAULT_PRODUCTS = 60

Fault = Callable[["Shop", str, Answer], None]  # given the shop and the path asked for, it changes the answer


class Shop:
    def __init__(
        self,
        platform: str = "shopify",
        products: int = DEFAULT_PRODUCTS,
        *,
        number: int = 1,
        currency: str = "USD",
        seed: int = 1,
        week: int = 1,
        latency: float = 0,
    ) -> None:
        self.platform, self.latency = platform, latency
        self.url = f"http://shop-{number}.invalid"  # until it is served
        self.catalogue = Catalogue(f"Practice Vapes {number}", products, currency, seed, week)
        self.disallowed = ["/cart", "/checkout", "/account"]  # by robots.txt
        self.log: list[Visit] = []
        self.routes = Routes(platform, self.catalogue)
        self._injections: list[Injection[Fault]] = []
        self._lock = threading.Lock()

    @property
    def host(self) -> str:
        return self.url.partition("://")[2]

    def inject(
        self, fault: Fault, *, kind: str | None = None, path: str = "", after: int = 0, times: float = float("inf")
    ) -> None:
        """Apply a fault to requests of a kind whose path holds a pattern: past the first `after`, `times` at most."""
        self._injections.append(Injection(fault, kind, re.compile(path), after, times))

    def heal(self) -> None:
        self._injections = []

    def visits(self, kind: str) -> list[Visit]:
        return [visit for visit in self.log if visit.kind == kind]

    def respond(self, target: str, headers: Mapping[str, str] | None = None) -> Answer:
        """`target` is a path with its query, or a whole address at this shop."""
        arrival, target = time.monotonic(), target.removeprefix(self.url) or "/"
        answer = self._robots() if target == "/robots.txt" else self.routes.answer(self.url, target)
        visit = Visit(arrival, target, answer.kind, False, headers or {})
        self.log.append(visit)
        with self._lock:
            due = [injection.fault for injection in self._injections if injection.strikes(visit.kind, visit.path)]
        for fault in due:
            fault(self, target, answer)
        time.sleep(max(0, arrival + self.latency - time.monotonic()))
        visit.status = answer.status
        return answer

    def rows(self, way: str | None = None) -> Iterator[dict[str, Any]]:
        """The listings that a reader must find: by the shop's own platform, or by the `way` web_page."""
        way = way or self.platform
        for product in self.catalogue:
            good = product.good
            row = {"platform": way, "dispensary_id": f"{way}:{self.host}", "currency": self.catalogue.currency}
            row["menu_item_id"] = product.path if way == "web_page" else str(product.id)
            row |= {"name": good.name, "brand": good.brand, "category": good.category}
            if way == "web_page" and style_of(self.platform, product) == "aggregate":
                yield row | dict.fromkeys(["variant_id", "variant", "price", "sale_price", "in_stock"])
                continue
            for option in product.options:
                yield row | {
                    "variant_id": None if way == "woocommerce" and not option.values else str(option.id),
                    "variant": option.title or None,
                    "price": option.cents / 100,
                    "sale_price": option.sale_cents and option.sale_cents / 100,
                    "in_stock": option.in_stock,
                }

    def _robots(self) -> Answer:
        rules = [f"Disallow: {pattern}" for pattern in self.disallowed]
        lines = [f"# {SYNTHETIC_MARK.decode()}", "User-agent: *", *rules, f"Sitemap: {self.url}/sitemap.xml", ""]
        return Answer("robots", "\n".join(lines).encode(), {"Content-Type": "text/plain"})


def practice_shops(
    count: int, products: int = DEFAULT_PRODUCTS, *, seed: int = 1, week: int = 1, latency: float = 0
) -> list[Shop]:
    """Shops of the three kinds in turn."""
    return [
        Shop(PLATFORMS[place % 3], products, number=place + 1, seed=seed, week=week, latency=latency)
        for place in range(count)
    ]
