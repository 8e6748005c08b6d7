"""One thing to ask a host for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from leafly_crawler.fetch import answers
from leafly_crawler.fetch.addresses import origin
from leafly_crawler.storage.archive import Answer, Tag

ROBOTS = Tag("robots")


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
    shows_challenge: Callable[[Answer], bool] = answers.shows_challenge
    other_spelling: str | None = None  # of the URL; robots.txt must allow that too

    @property
    def is_on_site(self) -> bool:
        """Whether by http or https."""
        return origin(self.url).partition(":")[2] == origin(self.site).partition(":")[2]

    def redirected(self, target: str) -> Self:
        accept = {name: value for name, value in self.headers.items() if name.lower() == "accept"}
        return replace(self, url=target, method="GET", headers=accept, body=None, other_spelling=None)
