"""What the address of a shop's page or sitemap says about it."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from leafly_crawler.sources.barriers import barrier_at
from leafly_crawler.sources.sitemaps import is_of_products, is_off_limits

_OF_ARTICLES = re.compile(r"blog|news|article|author|posts-post|post[-_]sitemap|sitemap[-_]posts?[-_]?\d*\.", re.I)
_OF_OTHER_THINGS = re.compile(r"page|post|categor|_cat|collection|tag|taxonom|brand|user|attach|image|video", re.I)
_PRODUCT = re.compile(r"/(?:products?|p|item)/[^/]", re.I)
_FRONT = re.compile(r"(?:/(?:shop|store|products?))?/?", re.I)
_ARTICLES = re.compile(r"/(?:blogs?|news|articles?|author|tag|product-tag|policies)/|^/\d{4}/\d\d/", re.I)
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf|zip|mp4|css|js|txt|md)$", re.I)
_LANGUAGE = re.compile(r"^(\w+://[^/]+)/[a-z]{2}(?:[-_][a-zA-Z]{2})?(?=/.)")


def worth_reading(sitemaps: list[str]) -> list[str]:
    """Of sitemaps that are listed together, those that may hold products, with the likeliest first."""
    of_products = in_one_language(filter(is_of_products, sitemaps))
    names = {url: urlsplit(url)._replace(scheme="", netloc="").geturl() for url in sitemaps if not is_of_products(url)}
    others = [url for url, name in names.items() if not _OF_ARTICLES.search(name)]
    if of_products:
        return of_products + [url for url in others if not _OF_OTHER_THINGS.search(names[url])]
    return others or sitemaps


def is_product_page(url: str, in_sitemap_of_products: bool) -> bool | None:
    """None where only the page itself can tell."""
    parts = urlsplit(url)
    is_front = _FRONT.fullmatch(urlsplit(_LANGUAGE.sub(r"\1", url)).path) and not parts.query
    if is_front or is_off_limits(url) or barrier_at(url) or _FILE.search(parts.path):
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


def folder_of(url: str) -> str:
    return urlsplit(url).path.rstrip("/").rpartition("/")[0]
