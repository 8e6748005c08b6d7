"""Ways to misbehave: first those of any practice host, then the practice site's. Each changes a reply."""

from collections.abc import Callable
from typing import Any

import orjson

from leafly_crawler.demo.server import HTML, Response
from leafly_crawler.demo.site import SiteResponse

Fault = Callable[[Response], None]
SiteFault = Callable[[SiteResponse], None]

_CHALLENGE_PAGE = b"<html><head><title>Just a moment...</title></head><body>A practice bot check.</body></html>"


def answer(status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> Fault:
    def fault(reply: Response) -> None:
        reply.status, reply.body = status, body
        reply.headers = {"Content-Type": HTML, **(headers or {})}

    return fault


def challenge(status: int = 403) -> Fault:
    return answer(status, _CHALLENGE_PAGE)


def retry_after(wait: int | str, status: int = 429) -> Fault:
    """`wait` is in seconds, or an HTTP date."""
    return answer(status, headers={"Retry-After": str(wait)})


def drop(reply: Response) -> None:
    """Close the connection without an answer."""
    reply.delivery = "dropped"


def cut(reply: Response) -> None:
    """Send less than Content-Length promises."""
    reply.delivery = "cut"


def edit_objects(change: Callable[[dict[str, Any]], object]) -> SiteFault:
    """Call `change` on every object of the page's data."""

    def visit(value: object) -> None:
        if isinstance(value, dict):
            change(value)
            visit(list(value.values()))
        elif isinstance(value, list):
            for inner in value:
                visit(inner)

    def fault(reply: SiteResponse) -> None:
        reply.props = orjson.loads(orjson.dumps(reply.props))  # a copy, since pages share objects
        visit(reply.props)

    return fault


def rename_key(old: str, new: str = "renamed") -> SiteFault:
    def rename(entry: dict[str, Any]) -> None:
        if old in entry:
            entry[new] = entry.pop(old)

    return edit_objects(rename)


def bad_item(reply: SiteResponse) -> None:
    """The first item of a menu's page loses its name."""
    for item in reply.props.get("menuData", {}).get("menuItems", [])[:1]:
        item["name"] = None


def sell_out(reply: SiteResponse) -> None:
    """After this page the first item is gone for good: the total drops, and a reader skips another item."""
    if reply.store:
        reply.site.market.set_menu(reply.store, reply.site.market.menu(reply.store)[1:])


def empty_page(reply: SiteResponse) -> None:
    """A page of a menu or of the directory says that there is nothing at all."""
    if reply.kind == "menu":
        reply.props["menuData"] = {"menuItems": [], "totalItems": 0}
    elif reply.kind == "directory":
        reply.props = {"storeLocatorResults": {"data": {"organicStores": []}, "metadata": {"totalCount": 0}}}


# For `leafly demo-site --fault`: a fault, and the arguments of Site.inject that say when it strikes.
PRESETS: dict[str, tuple[SiteFault, dict[str, Any]]] = {
    "errors": (answer(503), {"kind": "menu", "chance": 0.05}),
    "drops": (drop, {"kind": "menu", "chance": 0.05}),
    "cuts": (cut, {"kind": "menu", "chance": 0.05}),
    "shifting-stock": (sell_out, {"kind": "menu", "chance": 0.03}),
    "empty-pages": (empty_page, {"kind": "menu", "chance": 0.05}),
    "bad-items": (bad_item, {"kind": "menu", "path": "page=2$"}),
    "dead-stores": (answer(404), {"path": r"^/dispensary-info/[^/]*-\d*3-?(/|$)"}),
    "failing-stores": (answer(500), {"path": r"-\d*4-?/menu"}),
    "retry-after": (retry_after(5), {"kind": "menu", "after": 20, "times": 1}),
    "challenge": (challenge(429), {"after": 60}),
    "drift": (rename_key("menuItems"), {"kind": "menu"}),
    "no-prices": (rename_key("price"), {"kind": "menu"}),
    "no-product-pages": (answer(404), {"kind": "product"}),
    "robots-down": (answer(503), {"kind": "robots"}),
}
