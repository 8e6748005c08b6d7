"""What a URL's host is."""

from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from leafly_crawler.fetch.failures import Disallowed

Address = IPv4Address | IPv6Address


def origin(url: str) -> str:
    """One spelling of a URL's scheme, host and port."""
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def web_host(url: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.hostname
    except ValueError:
        pass
    raise Disallowed(f"{url[:200]!r} is not an http(s) URL")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):  # it may only wrap an IPv4 address
        address = address.ipv4_mapped or address.sixtofour or address
    return address.is_global and not (address.is_multicast or address.is_reserved)
