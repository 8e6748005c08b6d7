"""A running practice site: its addresses, its truth, its faults and its log."""

import re
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from leafly_crawler.demo import markup
from leafly_crawler.demo.faults import Fault, Reply
from leafly_crawler.demo.injection import Injection
from leafly_crawler.demo.market import Market
from leafly_crawler.demo.routes import Routes

ROBOTS_TXT = "User-agent: *\nDisallow: /store-locator/\nDisallow: /dispensaries*sort=\n"


@dataclass(slots=True)
class Visit:
    time: float  # of arrival, by time.monotonic
    path: str  # with its query
    kind: str  # as in Reply
    is_asset: bool  # it went to assets_url
    headers: Mapping[str, str]  # with names in lower case
    status: int = 0  # 0 until it is answered


class Site:
    def __init__(self, market: Market, url: str, assets_url: str, small_pages: bool, latency: float) -> None:
        self.market, self.url, self.assets_url = market, url, assets_url
        self.small_pages, self.latency = small_pages, latency
        self.robots_txt = ROBOTS_TXT
        self.log: list[Visit] = []
        self._routes = Routes(market, assets_url)
        self._injections: list[Injection[Fault]] = []
        self._rng = Random(0)
        self._lock = threading.Lock()

    def inject(
        self,
        fault: Fault,
        *,
        kind: str | None = None,
        path: str = "",
        after: int = 0,
        times: float = float("inf"),
        chance: float = 1,
    ) -> None:
        """Apply a fault to requests of a kind whose path holds a pattern: past the first `after`, `times` at most."""
        self._injections.append(Injection(fault, kind, re.compile(path), after, times, chance))

    def heal(self) -> None:
        self._injections = []

    def visits(self, kind: str) -> list[Visit]:
        return [visit for visit in self.log if visit.kind == kind]

    def respond(self, target: str, headers: Mapping[str, str], is_asset: bool) -> tuple[Reply, bytes]:
        arrival = time.monotonic()
        if is_asset:
            reply = self._routes.asset(target)
        elif target == "/robots.txt":
            text = {"Content-Type": "text/plain"}
            reply = Reply(self.market, target, "robots", headers=text, body=self.robots_txt.encode())
        else:
            reply = self._routes.page(target)
        visit = Visit(arrival, target, reply.kind, is_asset, headers)
        self.log.append(visit)
        for fault in self._faults_due(visit):
            fault(reply)
        body = reply.body
        if body is None:
            size = 0 if self.small_pages else markup.PAGE_SIZES.get(reply.kind, markup.OTHER_PAGE_SIZE)
            body = markup.page(reply.title, reply.props, reply.content, self.assets_url, size)
        time.sleep(max(0, arrival + self.latency - time.monotonic()))
        visit.status = reply.status
        return reply, body

    def _faults_due(self, visit: Visit) -> list[Fault]:
        with self._lock:
            return [each.fault for each in self._injections if each.strikes(visit.kind, visit.path, self._rng)]
