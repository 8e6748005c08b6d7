"""One product page in Chromium. Each request that it makes is refused, or fetched for it by the crawler."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress

from playwright.async_api import Error as BrowserError
from playwright.async_api import Locator, Page, Request, Route

from leafly_crawler.crawl.details.values import Row
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.leafly.browser_records import AFTER_CLICK, WHILE_LOADING, the_strain
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.spiders.browser.policy import may_load
from leafly_crawler.storage.archive import Answer

Fetch = Callable[[Request, int], Awaitable[Answer]]  # a page's request, and the phase in which it came

MAX_SCRIPTS = 300
MAX_DATA_REQUESTS = 12  # after loading, and again after each click
MAX_SECTIONS = 3
QUIET_MILLISECONDS = 150
PATIENCE = 10  # quiet spells that a click may take to lead to a request

_CLICKABLE = ':is(button, summary, [role=button], [role=tab], [aria-expanded], [onclick], a[href^="#"])'
_NAMED_STRAIN = ':is([data-testid*="strain" i], [id*="strain" i], [aria-label*="strain" i])'


class Visit:
    def __init__(self, detail: Detail, document: Answer, fetch: Fetch) -> None:
        self._detail, self._document, self._fetch = detail, document, fetch
        self._phase = WHILE_LOADING
        self._data: dict[int, list[bytes]] = {WHILE_LOADING: [], AFTER_CLICK: []}
        self._requests: dict[object, asyncio.Task[Answer | None]] = {}
        self._allowance = {"script": MAX_SCRIPTS, "data": MAX_DATA_REQUESTS}
        self._failure: str | None = None

    async def attach(self, page: Page, _: object) -> None:
        await page.route("**", self._serve)  # the latest route wins, so scrapy-playwright's own is never reached

    async def explore(self, page: Page) -> None:
        await self._settle(page)
        age_button = page.get_by_test_id("age-gate-yes-button").or_(
            page.locator("button").filter(has_text=re.compile(r"^\s*yes\b|\b21\s*(\+|or )|over 21", re.IGNORECASE))
        )
        await self._click(page, age_button.filter(visible=True).first)
        self._phase = AFTER_CLICK
        controls = page.locator(_CLICKABLE).filter(has_text="strain").or_(page.locator(_CLICKABLE + _NAMED_STRAIN))
        sections = await controls.filter(visible=True).all() or await page.locator(f"{_NAMED_STRAIN}:visible").all()
        for section in sections[:MAX_SECTIONS]:
            await self._click(page, section)
            for _ in range(PATIENCE):
                if self._failure or the_strain(self._data[AFTER_CLICK], self._detail):
                    break
                await self._settle(page)
            if the_strain(self._data[AFTER_CLICK], self._detail):
                return

    def strain(self) -> Row:
        """What the click brought, else what came with the page. A failed request may have held it."""
        if strain := the_strain(self._data[AFTER_CLICK], self._detail):
            return strain
        strain = the_strain(self._data[WHILE_LOADING], self._detail)
        if self._failure and not strain:
            raise PageFailed(self._failure)
        return strain

    def fail(self, reason: str) -> None:
        self._failure = reason

    def cancel(self) -> None:
        self._allowance = dict.fromkeys(self._allowance, 0)
        for request in self._requests.values():
            request.cancel()

    async def _click(self, page: Page, element: Locator) -> None:
        if await element.count():
            self._allowance["data"] = MAX_DATA_REQUESTS
            await element.click(force=True)
            await self._settle(page)

    async def _settle(self, page: Page) -> None:
        """Wait for a spell without a new request. The page's own timer measures it, so a busy page is waited for."""
        known = -1
        while known < len(self._requests):
            known = len(self._requests)
            await asyncio.gather(*self._requests.values())
            try:
                await page.evaluate("ms => new Promise(done => setTimeout(done, ms))", QUIET_MILLISECONDS)
            except BrowserError:  # the page is loading itself again
                await page.wait_for_load_state()

    async def _serve(self, route: Route, request: Request) -> None:
        with suppress(BrowserError):  # the page was closed meanwhile
            if request.is_navigation_request() and request.url != self._document.url:
                return await route.fulfill(status=204)  # which leaves the page where it is
            answer = self._document if request.is_navigation_request() else await self._answer(request)
            if answer is None:
                return await route.abort()
            await route.fulfill(body=answer.body, content_type=answer.headers.get("content-type"))

    async def _answer(self, request: Request) -> Answer | None:
        """A page that asks for one thing again and again costs the site one request."""
        key = request.method, request.url, request.post_data_buffer
        kind = "script" if request.resource_type == "script" else "data"
        if key not in self._requests:
            is_wanted = request.method in ("GET", "POST") and self._allowance[kind] > 0
            if not (is_wanted and may_load(request.resource_type, request.url, self._document.url)):
                return None
            self._allowance[kind] -= 1
            self._requests[key] = asyncio.create_task(self._fetched(request, kind, self._phase))
        await asyncio.wait([task := self._requests[key]])
        return None if task.cancelled() else task.result()

    async def _fetched(self, request: Request, kind: str, phase: int) -> Answer | None:
        try:
            answer = await self._fetch(request, phase)
        except PageFailed as failure:
            if not isinstance(failure, Missing):
                self.fail(str(failure))
            return None
        if kind == "data":
            self._data[phase].append(answer.body)
        return answer
