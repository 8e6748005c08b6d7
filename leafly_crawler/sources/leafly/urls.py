"""The site's addresses. Slugs and ids come from pages, so each is quoted to stay one segment of the path."""

import re
from urllib.parse import quote, unquote

from leafly_crawler.schema.places import STATE_NAMES, slugify

LEAFLY_URL = "https://www.leafly.com"


def directory_url(base_url: str, state_code: str, city: str | None = None, page: int = 1) -> str:
    place = [slugify(STATE_NAMES[state_code]), *([slugify(city)] if city else [])]
    return f"{_url(base_url, 'dispensaries', *place)}?page={page}"


def store_url(base_url: str, slug: str) -> str:
    return _url(base_url, "dispensary-info", slug)


def menu_url(base_url: str, slug: str, page: int = 1) -> str:
    return f"{store_url(base_url, slug)}/menu?page={page}"


def product_url(base_url: str, slug: str, menu_item_id: str, name: str) -> str:
    return _url(store_url(base_url, slug), "p", menu_item_id, slugify(name)[:120].rstrip("-") or "item")


def strain_url(base_url: str, slug: str) -> str:
    return _url(base_url, "strains", slug)


def store_slug(url: str) -> str | None:
    """The store that a URL or a path belongs to."""
    match = re.match("[^?#]*?/dispensary-info/([^/?#]+)", url, re.IGNORECASE)
    return unquote(match[1]) if match else None


def is_directory_url(url: str) -> bool:
    """A dead store may redirect to a city's directory."""
    return re.match("[^?#]*?/dispensaries(?:[/?#]|$)", url) is not None and store_slug(url) is None


def _url(base_url: str, *segments: str) -> str:
    quoted = (quote(segment, safe="") if segment.strip(".") else "-" for segment in segments)
    return "/".join([base_url.rstrip("/"), *quoted])
