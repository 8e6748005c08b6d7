"""Faults of the practice site and shops that only tests use."""

import gzip
import time
from dataclasses import replace
from functools import cache
from html import escape

import orjson

from leafly_crawler.demo.faults import answer, edit_objects


def redirect(location):
    return answer(302, headers={"Location": location})


def redirect_loop(reply):
    redirect(reply.path)(reply)


def delay(seconds):
    return lambda _: time.sleep(seconds)


def cut_silently(reply):
    """Send part of the body as if it were the whole."""
    body = reply.page() if reply.body is None else reply.body
    reply.body = body[: max(len(body) // 2, len(body) - 100)]


def oversized(megabytes):
    return answer(200, b" " * (megabytes << 20))


def compression_bomb(reply):
    answer(200, _bomb(), {"Content-Encoding": "gzip"})(reply)


@cache
def _bomb():
    return gzip.compress(bytes(1 << 20)) * 1024  # 1 GB in 1 MB


def deep_json(reply):
    reply.props["nested"] = orjson.Fragment(b"[" * 100_000 + b"]" * 100_000)


def set_key(key, value):
    return edit_objects(lambda entry: key in entry and entry.update({key: value}))


ids_as_text = edit_objects(lambda entry: entry.update({k: str(entry[k]) for k in ("id", "menuItemId") if entry.get(k)}))


def endless_menu(reply):
    """Every page has a new item, and a total that is never reached."""
    if reply.kind == "menu":
        item_id = int.from_bytes(reply.path[-6:].encode())
        item = {"id": item_id, "menuItemId": item_id, "name": "One more"}
        reply.props["menuData"] = {"menuItems": [item], "totalItems": 10**9}


def reorder_stock(reply):
    """After this page the last item moves to the front: a reader gets one item twice and misses that one."""
    if reply.store:
        items = reply.site.market.menu(reply.store)
        reply.site.market.set_menu(reply.store, items[-1:] + items[:-1])


def swap_item(reply):
    """After this page the first item makes way for a new one: the total stays, and only the stamp shows it."""
    if reply.store:
        first, *rest = reply.site.market.menu(reply.store)
        reply.site.market.set_menu(reply.store, [replace(first, id=first.id + 500_000), *rest])


def repeat_store(reply):
    """A page of the directory shows its first store again, in place of its last."""
    if reply.kind == "directory" and (stores := reply.props["storeLocatorResults"]["data"]["organicStores"]):
        stores[-1] = stores[0]


def never_settle(reply):
    """The page's script never returns."""
    reply.content += "<script>for (;;);</script>"


def moved_to(url):
    """Redirect to the same path at another address."""
    return lambda reply: answer(301, headers={"Location": url + reply.path})(reply)


def also_lists(url):
    """A sitemap gains an entry: a page in a list of pages, a sitemap in an index."""

    def fault(reply):
        is_packed = reply.body.startswith(b"\x1f\x8b")
        text = (gzip.decompress(reply.body) if is_packed else reply.body).decode()
        for root, entry in (("urlset", "url"), ("sitemapindex", "sitemap")):
            text = text.replace(f"</{root}>", f"<{entry}><loc>{escape(url)}</loc></{entry}></{root}>")
        reply.body = gzip.compress(text.encode(), mtime=0) if is_packed else text.encode()

    return fault
