"""A host's robots.txt, as RFC 9309 reads it."""

import re
import time
from contextlib import suppress
from urllib.parse import urljoin

from protego import Protego

PRODUCT_TOKEN = "leafly-crawler"
LIFETIME = 24 * 3600

_USER_AGENT = re.compile(r"\s*user[- ]?agent\b\s*:?\s*(\*(?![^\s#])|[a-z0-9_-]*)", re.IGNORECASE)


class RobotsRules:
    def __init__(self, text: str) -> None:
        self._parsed = Protego.parse("\n".join(map(_with_whole_token, text.splitlines())))
        self._read_at = time.time()  # the monotonic clock stands still while a laptop sleeps
        self.crawl_delay = self._parsed.crawl_delay(PRODUCT_TOKEN) or 0.0

    @property
    def is_stale(self) -> bool:
        return not 0 <= time.time() - self._read_at < LIFETIME

    def allow(self, url: str) -> bool:
        return self._parsed.can_fetch(url, PRODUCT_TOKEN)


def sitemaps_in(text: str, url: str) -> list[str]:
    found = []
    for address in Protego.parse(text).sitemaps:
        with suppress(ValueError):
            found.append(urljoin(url, address))
    return found


def _with_whole_token(line: str) -> str:
    """Protego would apply a group for `leafly` to us, in place of the one for everybody."""
    if not (named := _USER_AGENT.match(line)):
        return line
    token = named[1].lower()
    return f"User-agent: {token if token in ('*', PRODUCT_TOKEN) else 'another'}"
