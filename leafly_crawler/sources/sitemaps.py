"""A shop's sitemaps, and which of their entries to ask for."""

import gzip
import re
import zlib
from dataclasses import dataclass, field
from io import BytesIO
from urllib.parse import unquote, urlsplit

from lxml import etree

from leafly_crawler.sources.pages import Drift, Unreadable
from leafly_crawler.sources.shop_values import query_of, web_address

# The standard allows 50 MB and 50,000 entries.
MAX_BYTES = 64 << 20
MAX_ENTRIES = 200_000

_BARE_AMPERSAND = re.compile(rb"(<!\[CDATA\[[^<]*?\]\]>)|&(?!#?\w{1,10};)")
_ABOUT_PRODUCTS = re.compile(
    r"\bproducts? (?:cats?|categor(?:y|ies)|tags?|brands?|attr(?:ibute)?s?|images?|reviews?|shipping|types?)\b"
)
_CUSTOMERS_OWN = re.compile(
    r"(?<!/product)(?<!/products)"
    r"/(?:cart|basket|checkouts?|(?:my-?)?account|login|logout|wp-login|wp-admin|admin|wishlist)(?:\.\w+)?(?:/|$)",
    re.IGNORECASE,
)
# Vape shops call a cartridge a cart, so /shop/cart/mango is a product's page. /shop/cart/add and /en/cart/x are not.
_SHELF_OF_CARTRIDGES = re.compile(
    r"(/[\w-]{3,}(?<!/[a-z]{2}[-_][a-z]{2}))/cart"
    r"(?!/(?:add|update|change|edit|remove|delete|clear|empty|view|show|index)"
    r"(?:[-_]?(?:to|cart|item|product|all|json))*(?:[/.]|$))(?=/[\w%-]*[a-z])",
    re.IGNORECASE,
)


class TooLarge(Unreadable):
    """The sitemap is past a limit, as it would be on a retry."""


@dataclass(slots=True)
class Sitemap:
    """Each address is whole and is given once. It may be at any host: the one who fetches it must check."""

    sitemaps: list[str] = field(default_factory=list)
    pages: list[str] = field(default_factory=list)
    unusable: int = 0  # entries without a web address


def read_sitemap(body: bytes, url: str | None = None) -> Sitemap:
    """An index, a list of pages or plain lines, packed or not. Raises Drift for what is none of them."""
    body = _unpacked(body).removeprefix(b"\xef\xbb\xbf").lstrip()
    if body.startswith((b"http://", b"https://")):
        is_index, entries = False, body.decode(errors="replace").split(maxsplit=MAX_ENTRIES)
    else:
        is_index, entries = _xml_entries(body)
    if len(entries) > MAX_ENTRIES:
        raise TooLarge(f"the sitemap has more than {MAX_ENTRIES:,} entries")
    addresses = [web_address(entry, url) for entry in entries]
    distinct = list(dict.fromkeys(filter(None, addresses)))
    return Sitemap(distinct if is_index else [], [] if is_index else distinct, addresses.count(None))


def words_in(address: str) -> list[str]:
    """Of its path and query. The number of a page says nothing of what is on it."""
    parts = urlsplit(address)
    query = re.sub(r"\bpage=\d+", "", parts.query)
    return re.findall(r"[^\W\d_]+", unquote(f"{parts.path} {query}").lower())


def is_of_products(sitemap_url: str) -> bool:
    """Whether a sitemap's name says that it lists products, and not their categories or the like."""
    words = words_in(sitemap_url)
    return bool({"product", "products"} & {*words}) and not _ABOUT_PRODUCTS.search(" ".join(words))


def is_off_limits(url: str) -> bool:
    """A cart, a checkout or an account: never asked for, whatever the sitemap and robots.txt say."""
    query = query_of(url)
    places = [_SHELF_OF_CARTRIDGES.sub(r"\1", urlsplit(url).path), "/" + query.get("route", "")]
    return "add-to-cart" in query or "add_to_cart" in query or any(map(_CUSTOMERS_OWN.search, places))


def _unpacked(body: bytes) -> bytes:
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=BytesIO(body)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Unreadable(f"the packed sitemap is damaged: {error}") from None
    if len(body) > MAX_BYTES:
        raise TooLarge(f"the sitemap is larger than {MAX_BYTES >> 20} MB")
    return body


def _xml_entries(body: bytes) -> tuple[bool, list[str]]:
    if not (root := re.search(rb"<(?:\w{1,20}:)?(urlset|sitemapindex)[\s/>]", body[:8192])):
        raise Drift("<urlset> or <sitemapindex>")
    body = _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)
    entries: list[str] = []
    try:
        for _, entry in etree.iterparse(BytesIO(body), tag=("{*}url", "{*}sitemap"), resolve_entities=False):
            entries.append(entry.findtext("{*}loc") or "")
            entry.clear()
            if len(entries) > MAX_ENTRIES:
                break
    except etree.XMLSyntaxError as error:
        raise Unreadable(f"the sitemap is damaged: {error}") from None
    return root[1] == b"sitemapindex", entries
