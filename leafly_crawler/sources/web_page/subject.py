"""Which of the products in a page's markup the page is about."""

import re
from collections.abc import Iterator

from leafly_crawler.sources.addresses import web_address, with_public_addresses
from leafly_crawler.sources.fields import plain
from leafly_crawler.sources.web_page.markup import Markup, Node, is_product, terms, values, word
from leafly_crawler.sources.web_page.offers import offers_of
from leafly_crawler.sources.web_page.page import WebPage, page_key

_PARTS_OF_TITLE = re.compile(r" [|–—»·:-] ")


def subject_of(page: WebPage, markup: Markup) -> Node | None:
    found = _chosen(page, markup, list(_products(markup, markup.json_ld)))
    if found and _prices(markup, found) and _evidence(page, markup, found) > (0, 0):
        return found
    # Microdata costs more to read, and is read only when JSON-LD leaves a doubt.
    products = [*_products(markup, markup.json_ld), *_products(markup, markup.microdata)]
    return _chosen(page, markup, products + _loose_product(page, markup))


def item_id(page: WebPage, markup: Markup, product: Node) -> str | None:
    """The product's path: SKUs are often blank or shared, or are those of whichever option is in stock."""
    priced = [variant for variant in markup.nodes(product, "hasVariant") if values(variant, "offers")]
    addresses = (web_address(_address_of(markup, variant), page.url) for variant in priced)
    pages = {page_key(address) for address in addresses if address}
    if page.key in pages and len({key.partition("?")[0] for key in pages}) > 1:
        return min(pages)  # each option's page gives them all, and they count once
    own = web_address(word(product, "url"), page.url)
    name = with_public_addresses(word(product, "name") or page.heading or "")
    keys = (*(page.id_at(address, name) for address in (own, page.url) if address), word(product, "sku"), name)
    return next((key for key in keys if key and key != "/"), None)


def _address_of(markup: Markup, product: Node) -> str | None:
    known_as = (word(product, "@id") or "").partition("#")[0]
    return (
        word(product, "url")
        or next(filter(None, (word(offer, "url") for offer in markup.nodes(product, "offers"))), None)
        or (known_as if known_as.startswith(("http", "/")) and known_as.strip("/").count("/") != 2 else None)
    )


def _products(markup: Markup, nodes: list[Node]) -> Iterator[Node]:
    """Never those inside a list, a review or another product."""
    for node in nodes:
        yield from filter(is_product, [node, *markup.nodes(node, "mainEntity")])
        if "offer" in terms(node, "@type"):
            yield from (item | {"offers": node} for item in markup.nodes(node, "itemOffered") if is_product(item))


def _loose_product(page: WebPage, markup: Markup) -> list[Node]:
    """Some themes mark a name and an offer, and no product around them."""
    offers = [node for node in markup.microdata if terms(node, "@type") & {"offer", "aggregateoffer"}]
    if not offers or any(offer != offers[0] for offer in offers):
        return []
    names = page.own_part.xpath("//*[@itemprop='name'][not(ancestor::*[@itemscope])]")
    name = next((plain(element.get("content") or element.xpath("string()")) for element in names), None)
    if not name and page.meta("og:type") != "product":
        return []
    return [{"@type": "Product", "name": name or page.heading, "offers": offers[0]}]


def _chosen(page: WebPage, markup: Markup, products: list[Node]) -> Node | None:
    ranked = [(_evidence(page, markup, product), product) for product in _grouped(page, markup, products)]
    best = max((evidence for evidence, _ in ranked), default=None)
    if best is None or (best[0] < 0 and best[1] < 2):
        return None
    likeliest = [product for evidence, product in ranked if evidence == best]
    names = {_folded(word(product, "name")) for product in likeliest} - {""}
    if best[0] < 1 and len(names) > 1:  # a category's page
        return None
    if best == (0, 0) and page.headings and page.meta("og:type") != "product" and not _shares_a_word(page, names):
        return None
    if best[0] == 1 and (group := _as_options(page, markup, [p for evidence, p in ranked if evidence[0] == 1])):
        return group
    if len(names) > 1:
        return None
    # A theme and a review app each describe the product. The fullest account leads, and the others fill its gaps.
    accounts = [
        p for evidence, p in ranked if evidence == best or (evidence[0] >= 0 and _folded(word(p, "name")) in names)
    ]
    accounts.sort(key=lambda product: _prices(markup, product), reverse=True)
    return {key: value for product in reversed(accounts) for key, value in product.items() if values(product, key)}


def _evidence(page: WebPage, markup: Markup, product: Node) -> tuple[int, int]:
    """Its address is the page's (1), unknown (0) or another (-1); its name is the title (2), in it (1) or not (0)."""
    place = {True: 1, None: 0, False: -1}[page.is_at(_address_of(markup, product))]
    if place < 1 and any(page.is_at(_address_of(markup, variant)) for variant in markup.nodes(product, "hasVariant")):
        place = 1
    name = _folded(word(product, "name"))
    titles = {_folded(part) for title in page.titles for part in (title, _PARTS_OF_TITLE.split(title)[0])}
    if name and name in titles:
        return place, 2
    return place, int(bool(name) and any(f" {name} " in f" {title} " for title in titles))


def _grouped(page: WebPage, markup: Markup, products: list[Node]) -> list[Node]:
    """Options that stand beside their group in the markup go into it."""
    members: dict[str, list[Node]] = {}
    groups, inside = [], set()
    for product in products:
        parent = next(iter(markup.nodes(product, "isVariantOf")), {})
        if key := word(parent, "@id") or word(parent, "productGroupID") or word(product, "inProductGroupWithID"):
            members.setdefault(key, []).append(product)
        else:
            groups.append(product)
            inside |= {word(variant, "@id") for variant in markup.nodes(product, "hasVariant")} - {None}
    for place, group in enumerate(groups):
        found = [member for key in ("@id", "productGroupID") for member in members.pop(word(group, key) or "", [])]
        if found and not values(group, "hasVariant"):
            groups[place] = group | {"hasVariant": found}
    for first, *others in members.values():
        parent = next(iter(markup.nodes(first, "isVariantOf")), {})
        name = _group_name(page, first)
        groups.append(first | {"name": name} | parent | {"hasVariant": [first, *others]} if others else first)
    return [group for group in groups if word(group, "@id") not in inside or values(group, "hasVariant")]


def _as_options(page: WebPage, markup: Markup, products: list[Node]) -> Node | None:
    """Products with one offer each, at this page with a query of their own, are its options."""
    addresses = {_address_of(markup, product) or "" for product in products}
    are_options = all("?" in address for address in addresses) and all(_prices(markup, p) == 1 for p in products)
    if len(addresses) < 2 or not are_options:
        return None
    return products[0] | {"name": _group_name(page, products[0]), "hasVariant": products}


def _group_name(page: WebPage, option: Node) -> str:
    """The page's title, where the option's name begins with it."""
    name = word(option, "name") or ""
    return next((title for title in page.titles if name.startswith(title)), name)


def _prices(markup: Markup, product: Node) -> int:
    holders = markup.nodes(product, "hasVariant") or [product]
    return sum(offer.price is not None for holder in holders for offer in offers_of(markup, holder))


def _shares_a_word(page: WebPage, names: set[str]) -> bool:
    return not set(" ".join(names).split()).isdisjoint(_folded(" ".join(page.headings)).split())


def _folded(name: str | None) -> str:
    return " ".join(re.findall(r"\w+", (name or "").casefold()))
