"""From a URL to a parsed page: redirects, retries, and what each kind of answer means."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from string import punctuation
from typing import Protocol, TypeVar
from urllib.parse import quote, urljoin, urlsplit

from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.crawl.options import Options
from leafly_crawler.fetch.failures import Disallowed, Drifted, Forbidden, Missing, PageFailed, Transient
from leafly_crawler.fetch.gate import backoff, shows_challenge
from leafly_crawler.sources.leafly.urls import is_listing_url
from leafly_crawler.sources.pages import Drift, TooDeep, Unreadable
from leafly_crawler.storage.archive import NO_ANSWER, NOT_SENT, OVER_LIMIT, Answer, Archive, Tag

T = TypeVar("T")
Download = Callable[[str, Tag], Awaitable[Answer]]  # one request, no redirect followed

TRIES = 5
MAX_REDIRECTS = 5
HANDOVER = 0.01  # seconds for the next request to go out first, so that parsing this page overlaps its wait
ROBOTS = Tag("robots")

_FAILURES = {401: Forbidden, 403: Forbidden, 404: Missing, 410: Missing, 408: Transient, 429: Transient}


class Pages(Protocol):
    async def get(self, url: str, tag: Tag, parse: Callable[[Answer], T]) -> T:
        """The parsed page, or PageFailed."""


def new_reading() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Archived:
    """Pages as the archive has them."""

    def __init__(self, ledger: Ledger, archive: Archive) -> None:
        self._ledger, self._archive = ledger, archive

    async def get(self, url: str, tag: Tag, parse: Callable[[Answer], T]) -> T:
        return _parsed(await _followed(url, tag, self._recall), parse)

    async def _recall(self, url: str, tag: Tag) -> Answer:
        place = self._ledger.archived(tag, url)
        answer = self._archive.read(place) if place else None
        if answer is None:
            raise PageFailed(f"{url} is not in the archive")
        return answer


class Fetcher:
    """Pages from the site, except those that an interrupted reading had already fetched."""

    def __init__(self, options: Options, download: Download, earlier: Pages | None = None) -> None:
        self._options, self._download, self._earlier = options, download, earlier
        self._slots = asyncio.Semaphore(options.concurrency)

    async def get(self, url: str, tag: Tag, parse: Callable[[Answer], T]) -> T:
        if self._earlier:
            with suppress(PageFailed):
                return await self._earlier.get(url, tag, parse)
        return await self._retried(url, tag, parse, self._download_in_turn)

    async def robots(self, url: str, is_the_site: bool) -> str:
        """A host's rules. It takes no slot, as the requests that hold the slots are waiting for it."""

        async def download(url: str, tag: Tag) -> Answer:
            answer = await self._download(url, tag)
            has_no_rules = 400 <= answer.status < 500 and not (is_the_site and answer.status in (401, 403, 408, 429))
            return Answer(url, 200, b"") if has_no_rules else answer

        with suppress(Missing):
            return await self._retried(url, ROBOTS, lambda got: got.body.decode("utf-8-sig", "replace"), download)
        return ""

    async def _download_in_turn(self, url: str, tag: Tag) -> Answer:
        async with self._slots:
            answer = await self._download(url, tag)
        await asyncio.sleep(HANDOVER)
        return answer

    async def _retried(self, url: str, tag: Tag, parse: Callable[[Answer], T], download: Download) -> T:
        for tries in range(1, TRIES):
            try:
                return _parsed(await _followed(url, tag, download), parse)
            except (Transient, Drifted) as failure:
                # Drift gets one more try, as a passing error page served with a 200 looks the same.
                if isinstance(failure, Drifted) and tries > 1:
                    raise
            await asyncio.sleep(backoff(self._options) * 2 ** (tries - 1))
        return _parsed(await _followed(url, tag, download), parse)


async def _followed(url: str, tag: Tag, download: Download) -> Answer:
    target = url
    for _ in range(MAX_REDIRECTS + 1):
        answer = await download(target, tag)
        if answer.status not in (301, 302, 303, 307, 308) or "location" not in answer.headers:
            return answer
        try:
            target = urljoin(target, quote(answer.headers["location"], punctuation, "latin-1"))
        except ValueError:
            raise PageFailed(f"{url} redirects to something that is not a URL") from None
        if is_listing_url(target) and not is_listing_url(url):
            raise Missing(f"{url} redirects to {target}")
        if urlsplit(target).path in ("", "/") and tag != ROBOTS:  # neither known to be gone, nor a sign of drift
            raise PageFailed(f"{url} redirects to a home page")
    raise PageFailed(f"{url} is in a redirect loop (more than {MAX_REDIRECTS} redirects)")


def _parsed(answer: Answer, parse: Callable[[Answer], T]) -> T:
    url, status = answer.url, answer.status
    if status == NOT_SENT:
        raise Disallowed(answer.body.decode())
    if status in (NO_ANSWER, OVER_LIMIT):
        raise (Transient if status == NO_ANSWER else PageFailed)(f"{answer.body.decode()} at {url}")
    if shows_challenge(answer):
        raise Disallowed(f"a challenge page at {url}")
    if not 200 <= status < 300:
        kind = _FAILURES.get(status, Transient if status >= 500 else PageFailed)
        raise kind(f"HTTP {status} at {url}")
    try:
        return parse(answer)
    except Drift as error:
        raise Drifted(f"{error} in {url}") from None
    except Unreadable as error:
        raise (PageFailed if isinstance(error, TooDeep) else Transient)(f"{error} at {url}") from None
