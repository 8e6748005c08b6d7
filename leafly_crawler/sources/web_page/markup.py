"""A page's JSON-LD and microdata, as nodes of one shape. extruct is slow to load, so it is loaded at first need."""

import html
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from leafly_crawler.sources.shop_values import plain
from leafly_crawler.sources.web_page.page import Page

Node = dict[str, Any]

PRODUCT_TYPES = frozenset({"product", "productgroup", "productmodel", "individualproduct"})
_WRAPPING = re.compile(r"(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>)(?: ?\*/)?|\A<!--|-->\Z|;\Z")


class Markup:
    def __init__(self, page: Page) -> None:
        self._page = page
        self.is_damaged = False  # a block that speaks of a product could not be read
        self.json_ld = [node for script in page.root.iter("script") for node in self._json_ld(script)]
        self._by_id: dict[str, Node] = {}
        for node in _nested(self.json_ld):
            if isinstance(known_as := node.get("@id"), str):
                self._by_id.setdefault(known_as, {}).update(node)

    def nodes(self, node: Node, key: str) -> list[Node]:
        """A property's objects, with those that it only refers to looked up."""
        return [self.whole(value) for value in values(node, key) if isinstance(value, dict)]

    def whole(self, node: Node) -> Node:
        # Only a reference is looked up: careless themes give one @id to every product or offer on the page.
        is_reference = node.keys() <= {"@id", "@type"}
        return self._by_id.get(str(node.get("@id")), node) if is_reference else node

    def words(self, node: Node, key: str) -> Iterator[str]:
        """A property's texts, whether it holds them or objects that are named so."""
        for value in values(node, key):
            named = self.whole(value) if isinstance(value, dict) else {"name": value}
            if found := word(named, "name") or word(named, "@value"):
                yield found

    @cached_property
    def microdata(self) -> list[Node]:
        has_any = self._page.root.xpath("boolean(//*[@itemscope])")
        return self.microdata_in(self._page.own_part) if has_any else []

    def microdata_in(self, element: Any) -> list[Node]:
        from extruct.w3cmicrodata import MicrodataExtractor

        try:
            return [_from_microdata(item) for item in MicrodataExtractor().extract_items(element, self._page.url or "")]
        except (ValueError, RecursionError):
            self.is_damaged = True
            return []

    def _json_ld(self, script: Any) -> Iterator[Node]:
        if "ld+json" not in script.get("type", "").lower():
            return
        from extruct.jsonld import JsonLdExtractor

        source = _WRAPPING.sub("", (script.text or "").strip()).strip()
        block = script.makeelement("script", type="application/ld+json")
        try:
            is_escaped = re.match(r"[\[{\s]*&quot;", source)
            block.text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", html.unescape(source) if is_escaped else source)
            found = JsonLdExtractor().extract_items(block)
        except (ValueError, RecursionError):
            self.is_damaged |= "Product" in source
            return
        for node in found:
            if isinstance(node, dict):
                yield from (inner for inner in [node, *values(node, "@graph")] if isinstance(inner, dict))


def values(node: Node, key: str) -> list[Any]:
    """Any property may hold one value or several."""
    found = node.get(key)
    listed = found if isinstance(found, list) else [found]
    flat = (inner for value in listed for inner in (value if isinstance(value, list) else [value]))
    return [value for value in flat if value not in (None, "")]


def text_of(node: Node, key: str) -> str | None:
    for value in values(node, key):
        value = value.get("@value") if isinstance(value, dict) else value
        if type(value) in (str, int, float) and str(value).strip():
            return str(value).encode(errors="replace").decode()  # JavaScript may write half an emoji
    return None


def word(node: Node, key: str) -> str | None:
    return plain(text_of(node, key))


def terms(node: Node, key: str) -> set[str]:
    """schema.org's names in a property, in lower case: InStock, schema:InStock and its address are one."""
    spelt = (value.get("@id", "") if isinstance(value, dict) else value for value in values(node, key))
    return {re.sub(r"[\s_]", "", re.split("[/:#]", str(value).rstrip("/"))[-1]).lower() for value in spelt}


def is_product(node: Node) -> bool:
    return not PRODUCT_TYPES.isdisjoint(terms(node, "@type"))


def _nested(nodes: list[Node]) -> Iterator[Node]:
    waiting: list[Any] = list(nodes)
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            yield value
            waiting.extend(value.values())
        elif isinstance(value, list):
            waiting.extend(value)


def _from_microdata(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_microdata(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    properties = value.get("properties") or {"name": value.get("value")}
    return {"@type": value.get("type"), **{key: _from_microdata(inner) for key, inner in properties.items()}}
