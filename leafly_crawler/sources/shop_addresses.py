"""What the address of a shop's page or sitemap says about it."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from leafly_crawler.sources.barriers import barrier_at
from leafly_crawler.sources.sitemaps import is_of_products, is_off_limits, words_in


def _any_of(*lines: str) -> frozenset[str]:
    return frozenset(form for line in lines for word in line.split() for form in (word, word + "s"))


_FILLERS = _any_of("sitemap xmlsitemap xml gz txt php index wp type product and of our us")
_ARTICLE_WORDS = _any_of("blog news article author post")
_ORDINARY_WORDS = _ARTICLE_WORDS | _any_of(
    "page category categories cat collection tag taxonomy taxonomies brand user attachment image video review",
    "about contact term condition service privacy policy policies cookie shipping delivery return refund faq search",
)
_PRODUCT = re.compile(r"/(?:products?|p|item)/[^/]", re.I)
_FRONT = re.compile(r"(?:/(?:shop|store|products?))?/?", re.I)
_ARTICLES = re.compile(r"/(?:blogs?|news|articles?|author|tag|product-tag|policies)/|^/\d{4}/\d\d/", re.I)
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf|zip|mp4|css|js|txt|md)$", re.I)
# Not every pair of letters: /pg/, /vg/, /mg/ and /ml/ are a vape shop's shelves.
_LANGUAGES = "ar|bg|cs|da|de|el|en|es|et|fi|fr|he|hr|hu|it|ja|ko|lt|lv|nb|nl|pl|pt|ro|ru|sk|sl|sv|tr|zh"
_COUNTRIES = "at|au|be|ca|ch|eu|gb|ie|nz|uk|us"
_LANGUAGE = re.compile(rf"^(\w+://[^/]+)/(?:(?:{_LANGUAGES})(?:[-_][a-zA-Z]{{2}})?|{_COUNTRIES})(?=/.)")


def worth_reading(sitemaps: list[str]) -> list[str]:
    """Of sitemaps that are listed together, those that may hold products, with the likeliest first."""
    of_products = in_one_language(filter(is_of_products, sitemaps))
    unwanted = _ORDINARY_WORDS if of_products else _ARTICLE_WORDS
    others = [url for url in sitemaps if not is_of_products(url) and not _says_only(url, unwanted)]
    return of_products + others or sitemaps


def is_of_other_things(sitemap_url: str) -> bool:
    return _says_only(sitemap_url, _ORDINARY_WORDS) and not is_of_products(sitemap_url)


def is_front(url: str) -> bool:
    """The home page or the shop's window, with which a sitemap of products often begins."""
    parts = urlsplit(_LANGUAGE.sub(r"\1", url))
    return bool(_FRONT.fullmatch(parts.path)) and not parts.query


def is_ordinary_page(url: str) -> bool:
    """Whether it is named as the terms, a category or the like."""
    return _says_only(section_of(url), _ORDINARY_WORDS)


def is_product_page(url: str, in_sitemap_of_products: bool) -> bool | None:
    """None where only the page itself can tell."""
    parts = urlsplit(url)
    if is_front(url) or is_off_limits(url) or barrier_at(url) or _FILE.search(parts.path):
        return False
    if in_sitemap_of_products or _PRODUCT.search(parts.path):
        return True
    return False if _ARTICLES.search(parts.path) else None


def in_one_language(urls: Iterable[str]) -> list[str]:
    """Of /a, /fr/a and /de/a the plain one is kept, or else the first."""
    kept: dict[str, str] = {}
    for url in urls:
        plain = _LANGUAGE.sub(r"\1", url)
        kept[plain] = url if url == plain else kept.get(plain, url)
    return list(kept.values())


def section_of(url: str) -> str:
    """The first step of its path, after any language."""
    return "/" + urlsplit(_LANGUAGE.sub(r"\1", url)).path.strip("/").partition("/")[0]


def last_step(address: str) -> str:
    """What a product is called both in its shop's list and in the sitemap."""
    return unquote(address).rstrip("/").rpartition("/")[2].lower()


def _says_only(address: str, known: frozenset[str]) -> bool:
    """One unknown word is enough to keep it: sitemap-brand-elfbar.xml may well list products."""
    words = set(words_in(address)) - _FILLERS
    return bool(words) and words <= known
