"""One thing to ask a host for, and what a URL's host is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from typing import NamedTuple, Self
from urllib.parse import urlsplit

from leafly_crawler.fetch.failures import Disallowed
from leafly_crawler.sources.reply import is_challenge
from leafly_crawler.storage.archive import Answer, Tag

ROBOTS = Tag("robots")


def shows_challenge(answer: Answer) -> bool:
    return is_challenge(answer.body, answer.headers.get("cf-mitigated", "").encode())


class SharedRate(NamedTuple):
    """A limit for all the requests that name it, whatever their hosts: for sites that share servers."""

    name: str
    rate: float


@dataclass(frozen=True)
class Request:
    url: str
    tag: Tag
    site: str  # the address that the user named. Any other host that the request leads to must be public
    is_asset: bool = False  # a picture, a script or the like, whose host may be a third party's
    method: str = "GET"
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None
    check_redirect: Callable[[str], None] | None = None  # given each target, it may raise PageFailed
    shared_rate: SharedRate | None = None
    shows_challenge: Callable[[Answer], bool] = shows_challenge
    other_spelling: str | None = None  # of the URL; robots.txt must allow that too

    @property
    def is_on_site(self) -> bool:
        """Whether by http or https."""
        return origin(self.url).partition(":")[2] == origin(self.site).partition(":")[2]

    def redirected(self, target: str) -> Self:
        accept = {name: value for name, value in self.headers.items() if name.lower() == "accept"}
        return replace(self, url=target, method="GET", headers=accept, body=None, other_spelling=None)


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


def backoff(url: str) -> float:
    """The first wait after trouble, in seconds; it doubles from there."""
    return 0.05 if is_loopback(url) else 4.0
