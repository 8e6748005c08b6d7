"""What a crawl is asked to do, and its scope, which a folder keeps for good.

What holds for every plan is checked here, and the rest by the plan.
"""

import hashlib
import math
import re
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

from leafly_crawler.errors import InputError
from leafly_crawler.fetch.gate import Pace
from leafly_crawler.fetch.robots import PRODUCT_TOKEN
from leafly_crawler.schema.places import require_state, slugify
from leafly_crawler.storage.manifest import CrawlOptions, CrawlScope

DEFAULT_RATE = 0.5
DEFAULT_CONCURRENCY, MAX_CONCURRENCY = 4, 64
MAX_SHARDS = 256

_CONTACT = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+|https?://\S+")


@dataclass(frozen=True)
class Scope(CrawlScope):
    def whole(self) -> "Scope":
        """The crawl that this worker's or shard's is a part of."""
        return replace(self, shard=None, queue=False)

    def covers(self, state: str | None, city: str | None) -> bool:
        return state == self.state and self.city in (None, slugify(city or ""))

    def is_mine(self, slug: str) -> bool:
        """From a queue, a store is a worker's own only once it has taken it."""
        shard, shards = shard_of(self.shard)
        return not self.queue and shard_number(slug, shards) == shard

    def differences(self, other: "Scope", list_option: str) -> str:
        """`list_option` is the option that takes the plan's list of stores."""
        if self.plan != other.plan:
            return f"a crawl of {self.plan}, against one of {other.plan}"
        mine, theirs = asdict(self), asdict(other)
        switches = {"stores": list_option}
        return "; ".join(
            f"--{switches.get(name, name).replace('_', '-')} {_shown(mine[name])}, against {_shown(theirs[name])}"
            for name in mine
            if mine[name] != theirs[name]
        )


def shard_of(shard: str | None) -> tuple[int, int]:
    number, shards = (shard or "1/1").split("/")
    return int(number), int(shards)


def shard_number(slug: str, shards: int) -> int:
    return int.from_bytes(hashlib.sha256(slug.encode()).digest()[:8]) % shards + 1


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"a list of {len(value)}"
    return "given" if value is True else str(value or "not given")


@dataclass
class Options:
    out: Path
    contact: str | None = None
    state: str | None = None
    city: str | None = None
    stores: Path | None = None
    max_stores: int | None = None
    base_url: str | None = None
    rate: float = DEFAULT_RATE
    concurrency: int = DEFAULT_CONCURRENCY
    details: str = "auto"
    browser: bool = False
    images: bool = False
    queue: str | None = None
    shard: str | None = None
    crawl_id: str | None = None
    shops: Path | None = None

    def __post_init__(self) -> None:
        self.state = require_state(self.state) if self.state else None
        self.details = self.details.lower()
        self.shard = None if self.shard is None else _shard(self.shard)
        contact = self.contact or ""
        checks = [
            (
                contact.isascii() and contact.isprintable() and len(contact) <= 200 and _CONTACT.search(contact),
                "Give --contact, your e-mail address. It is sent with each request, so that the site can reach you.",
            ),
            (self.max_stores is None or self.max_stores > 0, "--max-stores must be 1 or more."),
            (0 < self.rate < math.inf, "--rate must be a number of requests a second, above 0."),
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
    def user_agent(self) -> str:
        return f"{PRODUCT_TOKEN}/{version('leafly-crawler')} (research crawler; contact: {self.contact})"

    @property
    def pace(self) -> Pace:
        return Pace(self.rate, self.concurrency, sharers=1 if self.queue else shard_of(self.shard)[1])

    def scope(self, plan: str, stores: list[str] | None = None, **place: Any) -> Scope:
        """A plan's scope, with the limits that every plan takes."""
        stores = None if stores is None else sorted(stores[: self.max_stores])
        is_queued = self.queue is not None
        return Scope(**place, stores=stores, max_stores=self.max_stores, shard=self.shard, queue=is_queued, plan=plan)

    def recorded(self) -> CrawlOptions:
        """For the manifest, which people pass on: the queue's address goes without its password."""
        shown: dict[str, Any] = {
            name: str(value) if isinstance(value, Path) else value for name, value in asdict(self).items()
        }
        del shown["out"]
        shown["queue"] = self.queue and queue_address(self.queue)
        return CrawlOptions(**shown)


def queue_address(url: str) -> str:
    scheme, _, rest = url.partition("://")
    address = rest.rpartition("@")[2].partition("?")[0]
    return f"{scheme}://{address}" if "?" not in rest.rpartition("@")[0] else f"{scheme}://..."


def _shard(text: str) -> str:
    match = re.fullmatch(r"\s*([0-9]{1,9})\s*/\s*([0-9]{1,9})\s*", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]) <= MAX_SHARDS:
        raise InputError(f"--shard must be K/N, such as 1/3, with K from 1 to N and N at most {MAX_SHARDS}.")
    return f"{int(match[1])}/{int(match[2])}"
