"""Which hosts besides the site a page may lead the crawler to: public ones, never the user's own network."""

from importlib import import_module
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from scrapy.utils.defer import maybe_deferred_to_future
from twisted.internet.error import DNSLookupError

from leafly_crawler.fetch.failures import Disallowed

Address = IPv4Address | IPv6Address


async def vet_public_host(base_url: str, url: str) -> None:
    """For Gate.vet_other_host, which is called on every request and redirect that leaves the site."""
    address = await _address(web_host(url))
    if not is_public(address) and address != await _address(web_host(base_url)):
        raise Disallowed(f"{url} leads to a private or loopback address")


def web_host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise Disallowed(f"{url[:200]!r} is not an http(s) URL")


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):  # it may only wrap an IPv4 address
        address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


async def _address(host: str) -> Address:
    """Scrapy's resolver caches its answer, so the connection goes to the address that was vetted."""
    reactor = import_module("twisted.internet.reactor")  # at the top, it would install another one than Scrapy's
    try:
        return ip_address(host if ":" in host else await maybe_deferred_to_future(reactor.resolve(host)))
    except (DNSLookupError, ValueError):
        raise Disallowed(f"the address of {host} could not be found") from None
