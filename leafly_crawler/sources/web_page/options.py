"""A product's options: from the form of the shop's platform where the page has one, else from the markup."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from leafly_crawler.sources.addresses import web_address
from leafly_crawler.sources.fields import labelled, list_and_sale, plain
from leafly_crawler.sources.reply import Unreadable, load_json
from leafly_crawler.sources.values import Json, as_id, child, or_null, text, yes_no
from leafly_crawler.sources.web_page.markup import TRAITS, Markup, Node, values, word
from leafly_crawler.sources.web_page.offers import Option, amount, offers_of
from leafly_crawler.sources.web_page.page import WebPage

_AFTER_LABEL = re.compile(r" (?:[-–—] |\()\+?(?:[A-Z]{0,3}[$€£] ?\d|[\d.,]{1,12} ?[$€£]|sold out|out of stock).*", re.I)


def options_of(page: WebPage, markup: Markup, product: Node, name: str) -> list[Option]:
    options = list(_variants(page, markup, product)) or offers_of(markup, product) or [Option()]
    # A shop that states each offer in several currencies has no more options for that.
    currencies = [option.currency for option in options if option.currency]
    currency = page.currency if page.currency in currencies else next(iter(currencies), None)
    for read_form in _FORM_READERS:
        if in_form := read_form(page):
            return [replace(option, currency=currency) for option in in_form]
    options = [option for option in options if option.currency in (None, currency)]
    labels = _labels(page.root) if len(options) > 1 else {}
    uses = Counter(option.id for option in options)
    for option in options:
        option.title = _without(name, option.title) or _without(name, labels.get(("", option.id or "")))
        if len(options) == 1:
            option.id = option.id or word(product, "sku")
        elif not option.id or uses[option.id] > 1:
            option.id = option.title or option.id
    return options


def _variants(page: WebPage, markup: Markup, group: Node) -> Iterator[Option]:
    for variant in markup.nodes(group, "hasVariant"):
        if not values(variant, "offers") and (not word(variant, "name") or page.is_at(word(variant, "url")) is False):
            continue  # a pointer to an option that has a page of its own
        traits = [trait for key in TRAITS for trait in markup.words(variant, key)]
        traits += filter(None, (word(trait, "value") for trait in markup.nodes(variant, "additionalProperty")))
        title = _without(word(group, "name") or "", word(variant, "name")) or " / ".join(traits)
        for option in offers_of(markup, variant) or [Option()]:
            option.id, option.title = option.id or word(variant, "sku"), title or option.title
            option.image_url = markup.image(variant)
            option.attributes += markup.attributes(variant)
            yield option


def _without(name: str, title: str | None) -> str | None:
    """An option's title, less the product's name where it begins with that."""
    title = title or ""
    if title.casefold().startswith(name.casefold()) and not title[len(name) : len(name) + 1].isalnum():
        title = title[len(name) :].lstrip(" -–—/,:|")
    return None if title in ("", "Default Title") else title


def _labels(within: Any) -> dict[tuple[str, str], str | None]:
    """What drop-down menus call each value: by the menu's name, and under "" for the long ids of Shopify's options."""
    labels = {}
    for menu in within.iter("select"):
        for entry in menu.iter("option"):
            value = entry.get("value", "")
            label = _AFTER_LABEL.sub("", plain(entry.xpath("string()")) or "") or None
            labels[menu.get("name") or "?", value] = label
            if len(value) > 4:
                labels.setdefault(("", value), label)
    return labels


def _woocommerce_options(page: WebPage) -> list[Option]:
    if (form := _woocommerce_form(page)) is None:
        return []
    try:
        variations = load_json(form.get("data-product_variations").encode())
    except Unreadable:
        page.notes.add("unreadable data-product_variations")
        return []
    # It is `false` for a product with so many options that the page asks for each when it is chosen.
    entries = variations if isinstance(variations, list) else []
    labels = _labels(form)
    return [_woocommerce_option(page, entry, labels) for entry in entries if isinstance(entry, dict)]


def _woocommerce_form(page: WebPage) -> Any:
    """Related products have such forms too. The page's own is the one with the id that its body states."""
    forms = page.root.xpath("//*[@data-product_variations]")
    if own_id := re.search(r"\bpostid-(\d+)", " ".join(page.root.xpath("//body/@class"))):
        return next((form for form in forms if form.get("data-product_id") == own_id[1]), None)
    forms = forms and page.own_part.xpath("//*[@data-product_variations]")
    return forms[0] if len({form.get("data-product_id") for form in forms}) == 1 else None


def _woocommerce_option(page: WebPage, variation: Json, labels: dict[tuple[str, str], str | None]) -> Option:
    slugs = [(menu, str(slug)) for menu, slug in child(variation, "attributes").items() if slug]
    chosen = [(menu, labels.get((menu, slug)) or unquote(slug)) for menu, slug in slugs]
    price, sale_price = list_and_sale(*(amount(variation.get(k)) for k in ("display_price", "display_regular_price")))
    return Option(
        id=as_id(variation.get("variation_id")),
        title=" / ".join(value for _, value in chosen) or None,
        price=price,
        sale_price=sale_price,
        in_stock=or_null(yes_no, variation, "is_in_stock", page.notes),
        image_url=web_address(or_null(text, child(variation, "image"), "url"), page.url),
        attributes=labelled((unquote(menu), value) for menu, value in chosen),
    )


# Each gives the options in its platform's form, or none for a page without one.
_FORM_READERS = [_woocommerce_options]
