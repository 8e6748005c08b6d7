"""Ways for a practice shop to misbehave. A fault changes a reply before it is sent; a preset sets up a whole shop."""

import re
from collections.abc import Callable

from leafly_crawler.demo.faults import answer, retry_after
from leafly_crawler.demo.shops.pages import bare_page
from leafly_crawler.demo.shops.shop import Shop, ShopResponse

CHALLENGE_PAGE = bare_page("Just a moment...", "<p>A practice bot check.</p>")
PASSWORD_PAGE = bare_page(
    "Opening soon", '<form method="post" action="/password"><input type="password" name="password"></form>'
)
AGE_PAGE = bare_page(
    "Welcome", '<p>You must be 21 or older to enter.</p><form method="post"><button>I am 21 or older</button></form>'
)
_NOT_ROBOTS = r"^(?!/robots\.txt)"


def gate(path: str, page: bytes) -> Callable[[ShopResponse], None]:
    """Redirect to a page that stands before the shop."""

    def fault(reply: ShopResponse) -> None:
        send = answer(200, page) if reply.path == path else answer(302, headers={"Location": path})
        send(reply)

    return fault


def ignore_page(reply: ShopResponse) -> None:
    """Every page is the first."""
    reply.body = reply.shop.route(re.sub(r"(?<=[?&])page=\d+", "page=1", reply.path)).body


def home_page(reply: ShopResponse) -> None:
    """Answer 200 with the home page, as some sites do for any address."""
    answer(200, reply.shop.route("/").body or b"")(reply)


def sell_out(reply: ShopResponse) -> None:
    """After this answer the first product is gone for good, so a reader of the next page skips another."""
    catalogue = reply.shop.catalogue
    catalogue.numbers = catalogue.numbers[1:]


def new_arrival(reply: ShopResponse) -> None:
    """After this answer a new product comes first, so a reader of the next page gets one twice."""
    catalogue = reply.shop.catalogue
    catalogue.numbers = [max(catalogue.numbers, default=-1) + 1, *catalogue.numbers]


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
