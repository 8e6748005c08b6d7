"""The one gate that every request passes: robots.txt, the rate, Retry-After and refusals, for each host."""

import asyncio
import math
import re
import time
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import UTC
from email.utils import parsedate_to_datetime

from protego import Protego

from leafly_crawler.crawl.options import MAX_LIVE_RATE, PRODUCT_TOKEN, Options, is_loopback, origin
from leafly_crawler.crawl.team.alone import Team
from leafly_crawler.fetch.failures import Disallowed, PageFailed, Stop
from leafly_crawler.sources.pages import is_challenge
from leafly_crawler.storage.archive import NO_ANSWER, Answer

LONGEST_WAIT = 300  # seconds; a site that asks for more is left, to be resumed later
ROBOTS_LIFETIME = 24 * 3600
REFUSALS = (401, 403, 429)
MAX_REFUSALS, RECENT_ANSWERS = 5, 12
MAX_ERRORS_IN_A_ROW = 30
RATE_MARGIN = 1.01  # so that jitter on the way does not lift the rate that the site sees


@dataclass
class Host:
    name: str
    rate: float
    rules: Protego | None = None
    rules_expire: float = -math.inf
    crawl_delay: float = 0.0
    closed: str | None = None  # why nothing more is sent to it
    last_sent: float = -math.inf
    paused_until: float = -math.inf
    last_refused: float = -math.inf
    caution: float = 0.0  # the least gap between requests, from a refusal until the next good answer
    errors_in_a_row: int = 0
    recent_refusals: deque[bool] = field(default_factory=lambda: deque(maxlen=RECENT_ANSWERS))
    reading_rules: asyncio.Lock = field(default_factory=asyncio.Lock)
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


async def refuse_other_host(url: str) -> None:
    raise Disallowed(f"{url} is not on the site")


class Gate:
    def __init__(
        self,
        options: Options,
        team: Team,
        read_robots: Callable[[str, bool], Awaitable[str]],
        halt: Callable[[Stop], None],
    ) -> None:
        self._options, self._team, self._read_robots, self._halt = options, team, read_robots, halt
        self._site = Host(origin(options.base_url), options.rate)
        self._hosts = {self._site.name: self._site}
        # Stages that need image or script hosts put their own check here.
        self.vet_other_host: Callable[[str], Awaitable[None]] = refuse_other_host

    @property
    def interval(self) -> float:
        """Seconds between this crawler's requests to the site."""
        return self._interval(self._site)

    def wait_first(self, seconds: float) -> None:
        """Keep to what is left of an earlier sitting's Retry-After. A site on loopback is the user's own to restart."""
        if seconds <= LONGEST_WAIT or not self._options.is_loopback:
            self._site.paused_until = time.monotonic() + seconds

    async def admit(self, url: str, is_robots: bool = False) -> float:
        """Wait until the request may be sent, and return that time for `observe`; or raise Disallowed."""
        if origin(url) != self._site.name:
            await self.vet_other_host(url)
        host = self._host(url)
        if (left := host.paused_until - time.monotonic()) > LONGEST_WAIT:
            self._close(host, f"{host.name} asked for a wait (Retry-After), of which {left:,.0f} seconds are left")
        if not is_robots:
            async with host.reading_rules:
                if not host.closed and time.monotonic() > host.rules_expire:
                    await self._learn_rules(host)
            if host.rules is not None and not host.rules.can_fetch(url, PRODUCT_TOKEN):
                raise Disallowed(f"robots.txt disallows {url}")
        async with host.turn:
            while not host.closed and (wait := self._wait(host)) > 0:
                await asyncio.sleep(wait)
            if host.closed:
                raise Disallowed(host.closed)
            host.last_sent = time.monotonic()
            return host.last_sent

    def observe(self, answer: Answer, sent_at: float) -> None:
        """Take the hint in an answer: pause the host, or stop."""
        host = self._host(answer.url)
        if shows_challenge(answer):
            return self._close(host, f"{answer.url} was answered with a challenge page (HTTP {answer.status})")
        if (wait := retry_after(answer)) > LONGEST_WAIT:
            return self._close(host, f"{host.name} asks for a wait of {wait:,.0f} seconds (Retry-After)")
        host.errors_in_a_row = host.errors_in_a_row + 1 if answer.status == NO_ANSWER or answer.status >= 500 else 0
        if host.errors_in_a_row >= MAX_ERRORS_IN_A_ROW:
            # The host may be down. Its robots.txt will tell, as an unreadable one allows nothing.
            host.errors_in_a_row, host.rules_expire = 0, -math.inf
        is_refusal = answer.status in REFUSALS
        # Requests that were already on their way at the last refusal say nothing new.
        if sent_at > host.last_refused:
            host.recent_refusals.append(is_refusal)
            host.caution = max(2 * host.caution, 2 * backoff(self._options)) if is_refusal else 0.0
            if is_refusal:
                host.last_refused = time.monotonic()
        if sum(host.recent_refusals) >= MAX_REFUSALS:
            return self._close(host, f"{host.name} keeps refusing requests (HTTP {answer.status})")
        if pause := max(wait, host.caution if is_refusal else 0):
            host.paused_until = max(host.paused_until, time.monotonic() + pause)
            if host is self._site:
                self._team.pause(pause)
        return None

    def _host(self, url: str) -> Host:
        name = origin(url)
        if name not in self._hosts:
            rate = self._options.rate
            self._hosts[name] = Host(name, rate if is_loopback(name) else min(rate, MAX_LIVE_RATE))
        return self._hosts[name]

    def _interval(self, host: Host) -> float:
        return max(1 / host.rate, host.crawl_delay) * self._options.sharers * RATE_MARGIN

    def _wait(self, host: Host) -> float:
        gap = max(self._interval(host), host.caution)
        wait = max(host.last_sent + gap, host.paused_until) - time.monotonic()
        return self._team.take_turn(gap) if wait <= 0 and host is self._site else wait

    async def _learn_rules(self, host: Host) -> None:
        try:
            rules = Protego.parse(await self._read_robots(f"{host.name}/robots.txt", host is self._site))
        except PageFailed as failure:
            return self._close(host, f"{host.name}/robots.txt could not be read, so nothing is allowed: {failure}")
        host.rules, host.rules_expire = rules, time.monotonic() + ROBOTS_LIFETIME
        host.crawl_delay = rules.crawl_delay(PRODUCT_TOKEN) or 0.0
        if host.crawl_delay > LONGEST_WAIT:
            self._close(host, f"{host.name} asks for {host.crawl_delay:,.0f} seconds between requests (Crawl-delay)")
        return None

    def _close(self, host: Host, reason: str) -> None:
        if host.closed is None:
            host.closed = reason
            if host is self._site:
                self._halt(Stop("blocked", f"{reason}."))
                self._team.block(f"{reason}.")


def backoff(options: Options) -> float:
    """The first wait after trouble, in seconds; it doubles from there."""
    return 0.05 if options.is_loopback else 4.0


def shows_challenge(answer: Answer) -> bool:
    return is_challenge(answer.body, answer.headers.get("cf-mitigated", "").encode())


def retry_after(answer: Answer) -> float:
    value = answer.headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
        return float(value)
    try:
        # Counted from the site's own clock where it is given, as ours may differ.
        now = _timestamp(answer.headers["date"]) if value and "date" in answer.headers else time.time()
        return max(0.0, _timestamp(value) - now) if value else 0.0
    except (ValueError, OverflowError):
        return 0.0


def _timestamp(http_date: str) -> float:
    moment = parsedate_to_datetime(http_date)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
