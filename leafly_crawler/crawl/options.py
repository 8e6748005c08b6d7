"""What a crawl is asked to do. Every way of starting one is checked here."""

import ipaddress
import math
import re
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from leafly_crawler.crawl.scope import Scope, shard_of
from leafly_crawler.crawl.store_list import StoreList, parse_store_list
from leafly_crawler.errors import InputError
from leafly_crawler.schema.places import require_state, slugify
from leafly_crawler.sources.leafly.urls import LEAFLY_URL

PRODUCT_TOKEN = "leafly-crawler"
DEFAULT_RATE, MAX_LIVE_RATE = 0.5, 2.0
DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 4, 64
MAX_SHARDS = 256
MAX_STORE_FILE_BYTES = 64 * 2**20

_CONTACT = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+|https?://\S+")


@dataclass
class Options:
    out: Path
    contact: str | None = None
    state: str | None = None
    city: str | None = None
    stores: Path | None = None
    max_stores: int | None = None
    base_url: str = LEAFLY_URL
    rate: float = DEFAULT_RATE
    concurrency: int = DEFAULT_CONCURRENCY
    details: str = "auto"
    browser: bool = False
    images: bool = False
    queue: str | None = None
    shard: str | None = None

    def __post_init__(self) -> None:
        self.base_url = _site(self.base_url)
        self.state = require_state(self.state) if self.state else None
        self.details = self.details.lower()
        self.shard = None if self.shard is None else _shard(self.shard)
        contact = self.contact or ""
        checks = [
            (
                contact.isascii() and contact.isprintable() and len(contact) <= 200 and _CONTACT.search(contact),
                "Give --contact, your e-mail address. It is sent with each request, so that the site can reach you.",
            ),
            (self.state or self.stores, "Say what to crawl: --state (such as nevada) or --stores FILE."),
            (not (self.city and self.stores), "--stores replaces the listing, so it cannot be used with --city."),
            (self.city is None or slugify(self.city), f"--city {self.city!r} is not the name of a city."),
            (self.max_stores is None or self.max_stores > 0, "--max-stores must be 1 or more."),
            (0 < self.rate < math.inf, "--rate must be a number of requests a second, above 0."),
            (
                self.rate <= MAX_LIVE_RATE or self.is_loopback,
                f"--rate above {MAX_LIVE_RATE:g} a second is refused, unless the site is on this machine (loopback).",
            ),
            (1 <= self.concurrency <= MAX_CONCURRENCY, f"--concurrency must be from 1 to {MAX_CONCURRENCY}."),
            (self.details in ("none", "auto", "all"), "--details must be none, auto or all."),
            (
                not (self.browser and self.details == "none"),
                "--browser opens product pages, so it cannot be used with --details none.",
            ),
            (
                self.queue is None or self.queue.startswith(("redis://", "rediss://")),
                "--queue must be a URL such as redis://host:6379/0.",
            ),
        ]
        for holds, message in checks:
            if not holds:
                raise InputError(message)

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.base_url)

    @property
    def user_agent(self) -> str:
        return f"{PRODUCT_TOKEN}/{version('leafly-crawler')} (research crawler; contact: {self.contact})"

    @property
    def sharers(self) -> int:
        """How many crawlers divide the rate among them without being able to talk."""
        return 1 if self.queue else shard_of(self.shard)[1]

    @cached_property
    def own_list(self) -> StoreList | None:
        if self.stores is None:
            return None
        if not self.stores.is_file() or self.stores.stat().st_size > MAX_STORE_FILE_BYTES:
            raise InputError(f"--stores {self.stores} is not a file of at most {MAX_STORE_FILE_BYTES >> 20} MB.")
        return parse_store_list(self.stores.read_bytes(), self.base_url)

    @property
    def scope(self) -> Scope:
        return Scope(
            base_url=self.base_url,
            state=None if self.stores else self.state,
            city=self.city and slugify(self.city),
            stores=sorted(self.own_list.slugs[: self.max_stores]) if self.own_list else None,
            max_stores=self.max_stores,
            shard=self.shard,
            queue=self.queue is not None,
        )

    def recorded(self) -> dict[str, Any]:
        """For the manifest, which people pass on: the queue's address goes without its password."""
        shown = {"stores": self.stores and str(self.stores), "queue": self.queue and queue_address(self.queue)}
        return {name: value for name, value in asdict(self).items() if name != "out"} | shown


def queue_address(url: str) -> str:
    scheme, _, rest = url.partition("://")
    address = rest.rpartition("@")[2].partition("?")[0]
    return f"{scheme}://{address}" if "?" not in rest.rpartition("@")[0] else f"{scheme}://..."


def origin(url: str) -> str:
    """One spelling of a URL's scheme, host and port."""
    parts = urlsplit(url)
    default_port = {"http": ":80", "https": ":443"}.get(parts.scheme, "")
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _site(base_url: str) -> str:
    try:
        parts = urlsplit(base_url.strip())
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc
    except ValueError:
        is_plain = False
    if not is_plain or parts.query or parts.fragment:
        raise InputError("--base-url must be a site's address, such as http://127.0.0.1:8000, with no password or ?.")
    return origin(base_url.strip()) + parts.path.rstrip("/")


def _shard(text: str) -> str:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise InputError(f"--shard must be K/N, such as 1/3, with K from 1 to N and N at most {MAX_SHARDS}.")
    return f"{int(match[1])}/{int(match[2])}"
