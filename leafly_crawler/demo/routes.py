"""The practice site's answer to each path, before any fault."""

import re
from urllib.parse import parse_qs, unquote

import orjson

from leafly_crawler.demo import markup, shapes
from leafly_crawler.demo.faults import Reply
from leafly_crawler.demo.market import Item, Market, Store
from leafly_crawler.schema.places import state_code


class Routes:
    def __init__(self, market: Market, assets_url: str) -> None:
        self.market, self.assets_url = market, assets_url
        self.stores = {store.slug: store for store in market.listed}

    def page(self, target: str) -> Reply:
        path, _, query = target.partition("?")
        number = parse_qs(query).get("page", ["1"])[0]
        page = int(number) if re.fullmatch("[1-9][0-9]{0,8}", number) else 1
        reply = Reply(self.market, target)
        match unquote(path).strip("/").split("/"):
            case [""]:
                reply.kind, reply.title = "home", "Practice site"
                reply.content = '<a href="/dispensaries/nevada">Dispensaries in Nevada</a>'
            case ["dispensaries", place] | ["dispensaries", place, _] if state := state_code(place):
                reply.kind, reply.title = "directory", "Dispensaries"
                reply.props = shapes.directory(self.market.listed, state, page)
            case ["strains", slug] if strain := self.market.strains.get(slug):
                reply.kind, reply.title, reply.props = "strain", slug, {"strain": shapes.strain(strain)}
            case ["dispensary-info", slug, *rest] if store := self.stores.get(slug):
                self._in_store(reply, store, rest, page)
        if reply.kind == "missing":
            reply.status, reply.title = 404, "Page not found"
        return reply

    def asset(self, target: str) -> Reply:
        """The host of scripts and pictures. Like many such hosts, it refuses all else, robots.txt included."""
        if match := re.fullmatch(r"/_next/static/chunks/([0-9]{1,2})\.js", target):
            kind, content_type, body = "script", "text/javascript", markup.script(int(match[1]))
        elif match := re.fullmatch(r"/images/([0-9]{1,9})\.png", target):
            kind, content_type, body = "image", "image/png", markup.picture(int(match[1]))
        else:
            return Reply(self.market, target, status=403, body=b"")
        return Reply(self.market, target, kind, headers={"Content-Type": content_type}, body=body)

    def _in_store(self, reply: Reply, store: Store, rest: list[str], page: int) -> None:
        reply.store, reply.title = store, store.name
        reply.props = {"dispensary": shapes.dispensary(store, self.market.menu_changes[store.id])}
        menu = self.market.menu(store)
        match rest:
            case []:
                reply.kind = "store"
                reply.props["productsForCategoryCarousels"] = self._items(menu[:4], store)
            case ["menu"]:
                items = menu[(page - 1) * shapes.ITEMS_A_PAGE : page * shapes.ITEMS_A_PAGE]
                reply.kind = "menu"
                reply.props["menuData"] = {"menuItems": self._items(items, store), "totalItems": len(menu)}
            case ["p", item_id, _] if item := _find(menu, item_id):
                self._product(reply, store, item, [other for other in menu[:4] if other is not item])
            case ["strain-of", item_id] if (item := _find(menu, item_id)) and item.strain:
                reply.kind, reply.headers = "ajax", {"Content-Type": "application/json"}
                reply.body = orjson.dumps({"data": {"strain": shapes.strain(item.strain)}})

    def _product(self, reply: Reply, store: Store, item: Item, related: list[Item]) -> None:
        """The real page's shape is unknown. Here related products come first, to catch a parser that takes them."""
        reply.kind, reply.title = "product", item.name or ""
        reply.props["relatedItems"] = self._items(related, store)
        reply.props["menuItem"] = shapes.menu_item(item, store, self.assets_url, "product_page")
        if item.description_on == "json_ld":
            product = {"@type": "Product", "sku": str(item.id), "name": item.name, "description": item.description}
            reply.content += f'<script type="application/ld+json">{markup.script_json(product).decode()}</script>'
        if item.strain:
            reply.content += markup.strain_section(f"/dispensary-info/{store.slug}/strain-of/{item.id}")

    def _items(self, items: list[Item], store: Store) -> list[shapes.Json]:
        return [shapes.menu_item(item, store, self.assets_url) for item in items]


def _find(menu: list[Item], item_id: str) -> Item | None:
    wanted = int(item_id) if re.fullmatch("[0-9]{1,18}", item_id) else None
    return next((item for item in menu if item.id == wanted), None)
