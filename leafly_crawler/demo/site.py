"""The practice site: an invented state's stores and menus, at the real site's paths."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import parse_qs, unquote

import orjson

from leafly_crawler.demo import pages
from leafly_crawler.demo.generator import GeneratedMarket
from leafly_crawler.demo.market import Market, MarketStore, MenuItem
from leafly_crawler.demo.server import PracticeHost, Response, serving
from leafly_crawler.schema.places import state_code
from leafly_crawler.sources.values import Json

ROBOTS_TXT = "User-agent: *\nDisallow: /store-locator/\nDisallow: /dispensaries*sort=\n"
# The real site's ordinary answers carry such headers too: they are no sign of a block.
_HEADERS = {"Server": "cloudflare", "CF-Ray": "0000000000000000-LAS", "Set-Cookie": "visitor=practice-cookie; Path=/"}


@contextmanager
def serve(
    market: Market | None = None, *, small_pages: bool = False, latency: float = 0, port: int = 0
) -> Iterator["Site"]:
    """Serve until the block ends. Pages come from `port` (0: any free one), scripts and images from another."""
    site = Site(market or GeneratedMarket(), small_pages, latency)
    with serving([(port, site.respond), (0, site.respond_with_asset)], "Choose another with --port.") as urls:
        site.url, site.assets_url = urls
        yield site


@dataclass(kw_only=True)
class SiteResponse(Response):
    """Its kind is robots, home, directory, store, menu, product, strain, ajax, script, image or missing."""

    site: "Site"
    path: str
    store: MarketStore | None = None
    # Without a body, a page is made of these once the faults have struck.
    title: str = ""
    content: str = ""
    props: Json = field(default_factory=dict)

    def page(self) -> bytes:
        size = 0 if self.site.small_pages else pages.PAGE_SIZES.get(self.kind, pages.OTHER_PAGE_SIZE)
        return pages.page(self.title, self.props, self.content, self.site.assets_url, size)


class Site(PracticeHost[SiteResponse]):
    def __init__(self, market: Market, small_pages: bool = False, latency: float = 0) -> None:
        super().__init__("http://site.invalid", latency)  # until it is served
        self.assets_url = "http://assets.invalid"
        self.market, self.small_pages = market, small_pages
        self.robots_txt = ROBOTS_TXT
        self._stores = {store.slug: store for store in market.listed}

    def respond(self, target: str, headers: Mapping[str, str]) -> Response:
        return self._respond(self._page, target, headers)

    def respond_with_asset(self, target: str, headers: Mapping[str, str]) -> Response:
        return self._respond(self._asset, target, headers, is_asset=True)

    def _finish(self, response: SiteResponse) -> None:
        response.headers = _HEADERS | response.headers
        if response.body is None:
            response.body = response.page()

    def _page(self, target: str) -> SiteResponse:
        reply = SiteResponse(site=self, path=target)
        if target == "/robots.txt":
            reply.kind, reply.headers, reply.body = "robots", {"Content-Type": "text/plain"}, self.robots_txt.encode()
            return reply
        path, _, query = target.partition("?")
        number = parse_qs(query).get("page", ["1"])[0]
        page = int(number) if re.fullmatch("[1-9][0-9]{0,8}", number) else 1
        match unquote(path).strip("/").split("/"):
            case [""]:
                reply.kind, reply.title = "home", "Practice site"
                reply.content = '<a href="/dispensaries/nevada">Dispensaries in Nevada</a>'
            case ["dispensaries", place] | ["dispensaries", place, _] if state := state_code(place):
                reply.kind, reply.title = "directory", "Dispensaries"
                reply.props = pages.directory(self.market.listed, state, page)
            case ["strains", slug] if strain := self.market.strains.get(slug):
                reply.kind, reply.title, reply.props = "strain", slug, {"strain": pages.strain_data(strain)}
            case ["dispensary-info", slug, *rest] if store := self._stores.get(slug):
                self._in_store(reply, store, rest, page)
        if reply.kind == "missing":
            reply.status, reply.title = 404, "Page not found"
        return reply

    def _asset(self, target: str) -> SiteResponse:
        """The host of scripts and pictures. Like many such hosts, it refuses all else, robots.txt included."""
        if match := re.fullmatch(r"/_next/static/chunks/([0-9]{1,2})\.js", target):
            kind, content_type, body = "script", "text/javascript", pages.script(int(match[1]))
        elif match := re.fullmatch(r"/images/([0-9]{1,9})\.png", target):
            kind, content_type, body = "image", "image/png", pages.picture(int(match[1]))
        else:
            return SiteResponse(status=403, body=b"", site=self, path=target)
        return SiteResponse(kind, body, {"Content-Type": content_type}, site=self, path=target)

    def _in_store(self, reply: SiteResponse, store: MarketStore, rest: list[str], page: int) -> None:
        reply.store, reply.title = store, store.name
        reply.props = {"dispensary": pages.dispensary(store, self.market.menu_changes[store.id])}
        menu = self.market.menu(store)
        match rest:
            case []:
                reply.kind = "store"
                reply.props["productsForCategoryCarousels"] = self._items(menu[:4], store)
            case ["menu"]:
                items = menu[(page - 1) * pages.ITEMS_A_PAGE : page * pages.ITEMS_A_PAGE]
                reply.kind = "menu"
                reply.props["menuData"] = {"menuItems": self._items(items, store), "totalItems": len(menu)}
            case ["p", item_id, _] if item := _find(menu, item_id):
                self._product(reply, store, item, [other for other in menu[:4] if other is not item])
            case ["strain-of", item_id] if (item := _find(menu, item_id)) and item.strain:
                reply.kind, reply.headers = "ajax", {"Content-Type": "application/json"}
                reply.body = orjson.dumps({"data": {"strain": pages.strain_data(item.strain)}})

    def _product(self, reply: SiteResponse, store: MarketStore, item: MenuItem, related: list[MenuItem]) -> None:
        """The real page's shape is unknown. Here related products come first, to catch a parser that takes them."""
        reply.kind, reply.title = "product", item.name or ""
        reply.props["relatedItems"] = self._items(related, store)
        reply.props["menuItem"] = pages.menu_item(item, store, self.assets_url, "product_page")
        if item.description_on == "json_ld":
            product = {"@type": "Product", "sku": str(item.id), "name": item.name, "description": item.description}
            reply.content += f'<script type="application/ld+json">{pages.script_json(product).decode()}</script>'
        if item.strain:
            reply.content += pages.strain_section(f"/dispensary-info/{store.slug}/strain-of/{item.id}")

    def _items(self, items: list[MenuItem], store: MarketStore) -> list[Json]:
        return [pages.menu_item(item, store, self.assets_url) for item in items]


def _find(menu: list[MenuItem], item_id: str) -> MenuItem | None:
    wanted = int(item_id) if re.fullmatch("[0-9]{1,18}", item_id) else None
    return next((item for item in menu if item.id == wanted), None)
