"""Ways for a practice shop to misbehave. A fault changes an answer before it is sent; a preset sets up a whole shop."""

import gzip
import re
from collections.abc import Callable
from html import escape

from leafly_crawler.demo.shops.pages import bare_page
from leafly_crawler.demo.shops.routes import Answer
from leafly_crawler.demo.shops.shop import Fault, Shop

CHALLENGE_PAGE = bare_page("Just a moment...", "<p>A practice bot check.</p>")
PASSWORD_PAGE = bare_page(
    "Opening soon", '<form method="post" action="/password"><input type="password" name="password"></form>'
)
AGE_PAGE = bare_page(
    "Welcome", '<p>You must be 21 or older to enter.</p><form method="post"><button>I am 21 or older</button></form>'
)
_NOT_ROBOTS = r"^(?!/robots\.txt)"


def answer(status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> Fault:
    def fault(shop: Shop, target: str, sent: Answer) -> None:
        sent.status, sent.body, sent.headers = status, body, {"Content-Type": "text/html", **(headers or {})}

    return fault


def retry_after(wait: int | str) -> Fault:
    return answer(429, headers={"Retry-After": str(wait)})


def moved_to(url: str) -> Fault:
    """Redirect to the same path at another address."""
    return lambda shop, target, sent: answer(301, headers={"Location": url + target})(shop, target, sent)


def gate(path: str, page: bytes) -> Fault:
    """Redirect to a page that stands before the shop."""

    def fault(shop: Shop, target: str, sent: Answer) -> None:
        (answer(200, page) if target == path else answer(302, headers={"Location": path}))(shop, target, sent)

    return fault


def drop(shop: Shop, target: str, sent: Answer) -> None:
    """Close the connection without an answer."""
    sent.delivery = "dropped"


def cut(shop: Shop, target: str, sent: Answer) -> None:
    """Send less than Content-Length promises."""
    sent.delivery = "cut"


def ignore_page(shop: Shop, target: str, sent: Answer) -> None:
    """Every page is the first."""
    sent.body = shop.routes.answer(shop.url, re.sub(r"(?<=[?&])page=\d+", "page=1", target)).body


def home_page(shop: Shop, target: str, sent: Answer) -> None:
    """Answer 200 with the home page, as some sites do for any address."""
    answer(200, shop.routes.answer(shop.url, "/").body)(shop, target, sent)


def sell_out(shop: Shop, target: str, sent: Answer) -> None:
    """After this answer the first product is gone for good, so a reader of the next page skips another."""
    shop.catalogue.numbers = shop.catalogue.numbers[1:]


def new_arrival(shop: Shop, target: str, sent: Answer) -> None:
    """After this answer a new product comes first, so a reader of the next page gets one twice."""
    shop.catalogue.numbers = [max(shop.catalogue.numbers, default=-1) + 1, *shop.catalogue.numbers]


def also_lists(url: str) -> Fault:
    """A sitemap gains an entry: a page in a list of pages, a sitemap in an index."""

    def fault(shop: Shop, target: str, sent: Answer) -> None:
        is_packed = sent.body.startswith(b"\x1f\x8b")
        text = (gzip.decompress(sent.body) if is_packed else sent.body).decode()
        for root, entry in (("urlset", "url"), ("sitemapindex", "sitemap")):
            text = text.replace(f"</{root}>", f"<{entry}><loc>{escape(url)}</loc></{entry}></{root}>")
        sent.body = gzip.compress(text.encode(), mtime=0) if is_packed else text.encode()

    return fault


def _empty(shop: Shop) -> None:
    shop.catalogue.numbers = []


# For `leafly demo-site --shops N --fault NAME`.
PRESETS: dict[str, Callable[[Shop], None]] = {
    "robots-no-feed": lambda shop: shop.disallowed.extend(["/products.json", "/wp-json/"]),
    "robots-no-paging": lambda shop: shop.disallowed.append("/*?*page="),
    "robots-closed": lambda shop: shop.disallowed.append("/"),
    "robots-down": lambda shop: shop.inject(answer(503), kind="robots"),
    "retry-after": lambda shop: shop.inject(retry_after(2), path=_NOT_ROBOTS, after=1, times=1),
    "forbidden": lambda shop: shop.inject(answer(403), path=_NOT_ROBOTS),
    "challenge": lambda shop: shop.inject(answer(403, CHALLENGE_PAGE), path=_NOT_ROBOTS, after=2),
    "password": lambda shop: shop.inject(gate("/password", PASSWORD_PAGE), path=_NOT_ROBOTS),
    "age-gate": lambda shop: shop.inject(answer(200, AGE_PAGE), path=_NOT_ROBOTS),
    "no-feed": lambda shop: shop.inject(home_page, kind="catalogue"),
    "changes-once": lambda shop: shop.inject(sell_out, kind="catalogue", times=1),
    "never-settles": lambda shop: shop.inject(new_arrival, kind="catalogue"),
    "ignores-page": lambda shop: shop.inject(ignore_page, path="[?&]page="),
    "dead-pages": lambda shop: shop.inject(answer(404), kind="product", path="3$"),
    "empty": _empty,
}
