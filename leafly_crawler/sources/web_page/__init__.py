"""Any shop's product page, by its schema.org markup."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from leafly_crawler.schema.listings import Listing
from leafly_crawler.schema.rejects import Reject
from leafly_crawler.sources.public_addresses import public_address
from leafly_crawler.sources.reply import Reply, host_of
from leafly_crawler.sources.shop_values import shops_at, web_address
from leafly_crawler.sources.source import Item, Menu, NotAMenu, Reading, item_of
from leafly_crawler.sources.values import BadValue
from leafly_crawler.sources.web_page import details
from leafly_crawler.sources.web_page.markup import Markup, Node, word
from leafly_crawler.sources.web_page.options import options_of
from leafly_crawler.sources.web_page.page import Page
from leafly_crawler.sources.web_page.subject import item_id, subject_of

PLATFORM = "web_page"

_NO_PRODUCT = "a web page that is about no one product"
_PRODUCT_TYPE = r"(?:Product(?:Group|Model)?|IndividualProduct)\b"
_MARKUP = re.compile(
    rf"schema\.org\\?/(?:{_PRODUCT_TYPE}|Offer\b)|@type[^:]{{1,8}}:[^:{{}}]{{0,80}}?\b{_PRODUCT_TYPE}".encode(),
    re.IGNORECASE,
)


def recognises(reply: Reply) -> bool:
    return reply.is_html and _MARKUP.search(reply.body) is not None


def read(reply: Reply) -> Reading:
    """One item: the product that the page is about. A page about none, such as a category's, is NotAMenu."""
    if not recognises(reply):
        raise NotAMenu(_NO_PRODUCT)
    page = Page(reply)
    markup = Markup(page)
    if (product := subject_of(page, markup)) is None:
        if not markup.is_damaged:
            raise NotAMenu(_NO_PRODUCT)
        reject = Reject("import", "listing", "the page's product markup is damaged", source=public_address(page.url))
        item = Item(page.key or page.heading or "?", rejects=[reject], is_stub=True)
    else:
        item = item_of(product, item_id(page, markup, product), lambda node: _listings(page, markup, node))
    address = reply.url or next((listing.url for listing in item.listings), None) or page.url
    return Reading([Menu(host_of(address), [item])], shops_at([address], page.meta("og:site_name")), notes=page.notes)


def currency_of(reply: Reply) -> str | None:
    """The currency that a page prices its product in. It is how a Shopify shop's currency is learnt."""
    with suppress(NotAMenu):
        for listing in read(reply).menus[0].items[0].listings:
            if listing.currency:
                return listing.currency
    return Page(reply).currency if reply.is_html else None


def _listings(page: Page, markup: Markup, product: Node) -> Iterator[Listing]:
    if not (name := word(product, "name") or page.heading):
        raise BadValue("name")
    description, origin = details.description(page, markup, product)
    rating, review_count = details.rating(markup, product)
    shared = Listing(
        listing_id="",
        name=name,
        brand=details.brand(page, markup, product),
        category=details.category(page, markup, product, name),
        description=description,
        description_origin=origin,
        rating=rating,
        review_count=review_count,
        url=page.url or web_address(word(product, "url")),
    )
    image = details.image(page, markup, product) or web_address(page.meta("og:image"), page.url)
    for option in options_of(page, markup, product, name):
        if option.price is None:
            page.notes.add("a product's page gives no price for an option")
        yield replace(
            shared,
            variant_id=option.id,
            variant=option.title,
            price=option.price,
            sale_price=option.sale_price,
            currency=option.currency or page.currency,
            tax_basis=option.tax_basis,
            in_stock=option.in_stock,
            image_url=option.image_url or image,
        )
