"""Ways for the practice site to misbehave. Each is a function that changes a reply before it is sent."""

import gzip
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Literal

import orjson

from leafly_crawler.demo.market import Market, Store


@dataclass
class Reply:
    market: Market
    path: str
    kind: str = "missing"  # robots, directory, store, menu, product, strain, ajax, script, image or missing
    store: Store | None = None
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    body: bytes | None = None  # if None, a page is made of the next three
    title: str = ""
    content: str = ""
    props: dict[str, Any] = field(default_factory=dict)
    delivery: Literal["whole", "dropped", "cut", "cut_silently"] = "whole"


Fault = Callable[[Reply], None]

_CHALLENGE_PAGE = b"<html><head><title>Just a moment...</title></head><body>A practice bot check.</body></html>"


def answer(status: int, body: bytes = b"", headers: dict[str, str] | None = None) -> Fault:
    def fault(reply: Reply) -> None:
        reply.status, reply.body, reply.headers = status, body, dict(headers or {})

    return fault


def challenge(status: int = 403) -> Fault:
    return answer(status, _CHALLENGE_PAGE)


def retry_after(wait: int | str, status: int = 429) -> Fault:
    """`wait` is in seconds, or an HTTP date."""
    return answer(status, headers={"Retry-After": str(wait)})


def redirect(location: str) -> Fault:
    return answer(302, headers={"Location": location})


def redirect_loop(reply: Reply) -> None:
    redirect(reply.path)(reply)


def delay(seconds: float) -> Fault:
    return lambda _: time.sleep(seconds)


def drop(reply: Reply) -> None:
    """Close the connection without an answer."""
    reply.delivery = "dropped"


def cut(reply: Reply) -> None:
    """Send less than Content-Length promises."""
    reply.delivery = "cut"


def cut_silently(reply: Reply) -> None:
    """Send part of the body as if it were the whole."""
    reply.delivery = "cut_silently"


def oversized(megabytes: int) -> Fault:
    return answer(200, b" " * (megabytes << 20))


def compression_bomb(reply: Reply) -> None:
    answer(200, _bomb(), {"Content-Encoding": "gzip"})(reply)


@cache
def _bomb() -> bytes:
    return gzip.compress(bytes(1 << 20)) * 1024  # 1 GB in 1 MB


def deep_json(reply: Reply) -> None:
    reply.props["nested"] = orjson.Fragment(b"[" * 100_000 + b"]" * 100_000)


def edit_objects(change: Callable[[dict[str, Any]], object]) -> Fault:
    """Call `change` on every object of the page's data."""

    def visit(value: object) -> None:
        if isinstance(value, dict):
            change(value)
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            visit(inner)

    def fault(reply: Reply) -> None:
        reply.props = orjson.loads(orjson.dumps(reply.props))  # a copy, since pages share objects
        visit(reply.props)

    return fault


def rename_key(old: str, new: str = "renamed") -> Fault:
    return edit_objects(lambda entry: old in entry and entry.update({new: entry.pop(old)}))


def set_key(key: str, value: object) -> Fault:
    return edit_objects(lambda entry: key in entry and entry.update({key: value}))


ids_as_text = edit_objects(lambda entry: entry.update({k: str(entry[k]) for k in ("id", "menuItemId") if entry.get(k)}))


def bad_item(reply: Reply) -> None:
    """The first item of a menu's page loses its name."""
    for item in reply.props.get("menuData", {}).get("menuItems", [])[:1]:
        item["name"] = None


def endless_menu(reply: Reply) -> None:
    """Every page has a new item, and a total that is never reached."""
    if reply.kind == "menu":
        item_id = int.from_bytes(reply.path[-6:].encode())
        item = {"id": item_id, "menuItemId": item_id, "name": "One more"}
        reply.props["menuData"] = {"menuItems": [item], "totalItems": 10**9}


def reorder_stock(reply: Reply) -> None:
    """After this page the last item moves to the front: a reader gets one item twice and misses that one."""
    if reply.store:
        items = reply.market.menu(reply.store)
        reply.market.set_menu(reply.store, items[-1:] + items[:-1])


def sell_out(reply: Reply) -> None:
    """After this page the first item is gone for good: the total drops, and a reader skips another item."""
    if reply.store:
        reply.market.set_menu(reply.store, reply.market.menu(reply.store)[1:])


def swap_item(reply: Reply) -> None:
    """After this page the first item makes way for a new one: the total stays, and only the stamp shows it."""
    if reply.store:
        first, *rest = reply.market.menu(reply.store)
        reply.market.set_menu(reply.store, [replace(first, id=first.id + 500_000), *rest])


def empty_page(reply: Reply) -> None:
    """A page of a menu or of the directory says that there is nothing at all."""
    if reply.kind == "menu":
        reply.props["menuData"] = {"menuItems": [], "totalItems": 0}
    elif reply.kind == "directory":
        reply.props = {"storeLocatorResults": {"data": {"organicStores": []}, "metadata": {"totalCount": 0}}}


def repeat_store(reply: Reply) -> None:
    """A page of the directory shows its first store again, in place of its last."""
    if reply.kind == "directory" and (stores := reply.props["storeLocatorResults"]["data"]["organicStores"]):
        stores[-1] = stores[0]


def never_settle(reply: Reply) -> None:
    """The page's script never returns."""
    reply.content += "<script>for (;;);</script>"


# For `leafly demo-site --fault`: a fault, and the arguments of Site.inject that say when it strikes.
PRESETS: dict[str, tuple[Fault, dict[str, Any]]] = {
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
