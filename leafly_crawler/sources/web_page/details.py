"""What a product's markup says besides its prices."""

from leafly_crawler.sources.shop_values import web_address
from leafly_crawler.sources.web_page.markup import Markup, Node, terms, text_of, values, word
from leafly_crawler.sources.web_page.offers import amount
from leafly_crawler.sources.web_page.page import Page

_NO_CATEGORY = {"home", "shop", "store", "products", "all products", "all", "shop all", "catalog", "collections"}


def brand(page: Page, markup: Markup, product: Node) -> str | None:
    named = (
        name
        for node in _holders(markup, product)
        for key in ("brand", "manufacturer")
        for name in markup.words(node, key)
    )
    return next(named, None) or page.meta("product:brand")


def description(page: Page, markup: Markup, product: Node) -> tuple[str | None, str | None]:
    """The text, and its description_origin. A page's own summary is used only where it is marked as a product's."""
    texts = [text_of(node, "description") for node in _holders(markup, product)]
    texts.append(page.meta("og:description") if page.meta("og:type") == "product" else None)
    return next(((text, "product_page") for text in texts if text), (None, None))


def category(page: Page, markup: Markup, product: Node, name: str) -> str | None:
    """The one that the product states, else the last step of the trail that leads to the page."""
    if stated := ", ".join(markup.words(product, "category")):
        return stated
    trails = [node for node in markup.json_ld if "breadcrumblist" in terms(node, "@type")]
    if not trails and (marked := page.root.xpath("//*[@itemscope][contains(@itemtype, '/BreadcrumbList')]")):
        trails = markup.microdata_in(marked[0])
    steps = markup.nodes(trails[0], "itemListElement") if trails else []
    steps.sort(key=lambda step: amount(step.get("position")) or 0)
    for step in reversed(steps[1:]):  # the first is the home page
        target = next(iter(markup.nodes(step, "item")), {})
        label = word(step, "name") or word(target, "name")
        is_this_page = page.is_at(word(step, "item") or word(target, "@id")) or label in (name, *page.titles)
        if label and not is_this_page and label.lower() not in _NO_CATEGORY:
            return label
    return None


def image(page: Page, markup: Markup, product: Node) -> str | None:
    for value in values(product, "image"):
        picture = markup.whole(value) if isinstance(value, dict) else {"url": value}
        if address := web_address(word(picture, "contentUrl") or word(picture, "url"), page.url):
            return address
    return None


def rating(markup: Markup, product: Node) -> tuple[float | None, int | None]:
    """The mean rating, where it is out of five, and the number of reviews."""
    stated = next(iter(markup.nodes(product, "aggregateRating")), {})
    stars, reviews = amount(stated.get("ratingValue")), amount(stated.get("reviewCount") or stated.get("ratingCount"))
    if not reviews or not reviews.is_integer() or reviews > 1e9:
        return None, None
    return stars if stars and stars <= 5 and amount(stated.get("bestRating", 5)) == 5 else None, int(reviews)


def _holders(markup: Markup, product: Node) -> list[Node]:
    """A group may leave what its options share to each of them."""
    return [product, *markup.nodes(product, "hasVariant")[:1]]
