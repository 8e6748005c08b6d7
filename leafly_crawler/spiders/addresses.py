"""Where a request really goes: to the site that the user named or to a public host, never the user's own network."""

import asyncio
import socket
import time
from contextlib import suppress
from ipaddress import ip_address

from scrapy.resolver import dnscache
from w3lib.url import safe_url_string

from leafly_crawler.fetch.addresses import Address, is_public, web_host
from leafly_crawler.fetch.failures import Disallowed
from leafly_crawler.fetch.request import ROBOTS, Request

LIFETIME = 300  # seconds. Scrapy's own cache never expires, and a crawl outlasts a host's address


class Addresses:
    """Looks hosts up in Scrapy's place, so that its cache holds only addresses that were checked."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Address, float]] = {}

    async def vet(self, request: Request) -> None:
        host = _host(request.url)
        address = await self._address(host)
        if not request.is_on_site:
            if address is None:
                raise Disallowed(f"the address of {host} could not be found")
            may_be_next_door = request.is_asset or request.tag == ROBOTS  # on another port of the site's machine
            if not (is_public(address) or (may_be_next_door and address == await self._address(_host(request.site)))):
                raise Disallowed(f"{request.url} leads to a private or loopback address")
        if address is not None:  # a proxy may know the site, where this machine does not
            dnscache[host] = str(address)

    async def _address(self, host: str) -> Address | None:
        with suppress(ValueError):
            return ip_address(host)
        address, found_at = self._known.get(host, (None, 0.0))
        if not 0 <= time.time() - found_at < LIFETIME:
            with suppress(OSError, UnicodeError):  # the last known address is better than none
                found = await asyncio.get_running_loop().getaddrinfo(host, None, family=socket.AF_INET)
                address = ip_address(found[0][4][0])
                self._known[host] = address, time.time()
        return address


def _host(url: str) -> str:
    """As Scrapy spells it."""
    return web_host(safe_url_string(url))
