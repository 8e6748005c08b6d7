"""The stage that opens pages with scrapy-playwright, one at a time."""

import asyncio
from collections import OrderedDict
from functools import partial

import scrapy
from playwright.async_api import Error as BrowserError
from playwright.async_api import Request as PageRequest
from scrapy_playwright.handler import DEFAULT_CONTEXT_NAME, ScrapyPlaywrightDownloadHandler
from scrapy_playwright.page import PageMethod

from leafly_crawler.crawl.details.values import Row
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.leafly.browser_records import PagesWithoutStrain
from leafly_crawler.crawl.leafly.requests import page_request
from leafly_crawler.errors import LeaflyError
from leafly_crawler.fetch.failures import Missing, PageFailed
from leafly_crawler.fetch.request import Request
from leafly_crawler.spiders.browser.chromium import launch_options
from leafly_crawler.spiders.browser.visit import Visit
from leafly_crawler.spiders.dispensaries import DispensariesSpider
from leafly_crawler.storage.archive import Answer, Tag

PAGE_TIMEOUT = 30.0  # seconds, besides those that the rate makes the page's requests wait
MAX_FAILURES_IN_A_ROW = 10
CACHED_SCRIPTS = 1000
NO_SANDBOX = (
    "Warning: this system does not allow Chromium's sandbox, so the site's scripts run without it. "
    "It needs an account other than root, and user namespaces."
)


class BrowserPages(PagesWithoutStrain):
    at_once = 1

    def __init__(self, spider: DispensariesSpider) -> None:
        super().__init__(spider.session.ledger)
        self._spider, self._launch_options = spider, launch_options()
        self._site = spider.session.scope.base_url
        self._chromium: _Chromium | None = None
        self._scripts: OrderedDict[str, Answer | None] = OrderedDict()  # None for one that the host does not have
        self._failures: list[PageFailed] = []

    async def read(self, detail: Detail, tag: Tag) -> Row:
        if len(self._failures) >= MAX_FAILURES_IN_A_ROW:
            raise PageFailed(f"not tried after {len(self._failures)} failed pages in a row: {self._failures[-1]}")
        document = await self._spider.pages.get(page_request(self._site, detail.url, tag), lambda answer: answer)
        try:
            strain = await self._visit(detail, document, tag)
        except PageFailed as failure:
            self._failures.append(failure)
            raise
        self._failures.clear()
        return strain

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()

    async def _visit(self, detail: Detail, document: Answer, tag: Tag) -> Row:
        if self._chromium is None:
            self._chromium = _Chromium(self._spider.crawler)
            if not await self._chromium.start(self._launch_options):
                self._spider.session.progress.say(NO_SANDBOX)
        deadline = asyncio.timeout(self._spider.settings.getfloat("LEAFLY_PAGE_TIMEOUT", PAGE_TIMEOUT))
        visit = Visit(detail, document, partial(self._fetch, tag, deadline))
        meta = {
            "playwright": True,
            "playwright_context_kwargs": {"user_agent": self._spider.options.user_agent, "service_workers": "block"},
            "playwright_page_init_callback": visit.attach,
            "playwright_page_goto_kwargs": {"timeout": 0},
            "playwright_page_methods": [PageMethod(visit.explore)],
        }
        try:
            async with deadline:
                await self._chromium.download_request(scrapy.Request(document.url, meta=meta))
        except (TimeoutError, BrowserError) as error:
            reason = str(error).partition("\n")[0] or "it did not settle in time"
            visit.fail(f"the browser gave up on {detail.url}: {reason}")
        finally:
            visit.cancel()
            await self._chromium.close_pages()
        return visit.strain()

    async def _fetch(self, tag: Tag, deadline: asyncio.Timeout, request: PageRequest, phase: int) -> Answer:
        url, is_script = request.url, request.resource_type == "script"
        if is_script and url in self._scripts:
            self._scripts.move_to_end(url)
            if script := self._scripts[url]:
                return script
            raise Missing(url)
        if not deadline.expired():
            deadline.reschedule((deadline.when() or 0) + self._spider.gate.interval(self._site))
        if is_script:
            return await self._script(url, tag)
        return await self._data(request, tag._replace(pass_number=phase))

    async def _script(self, url: str, tag: Tag) -> Answer:
        if len(self._scripts) >= CACHED_SCRIPTS:
            self._scripts.popitem(last=False)
        try:
            request = Request(url, tag, self._site, is_asset=True)
            script = self._scripts[url] = await self._spider.pages.get(request, lambda answer: answer)
        except Missing:
            self._scripts[url] = None
            raise
        return script

    async def _data(self, request: PageRequest, tag: Tag) -> Answer:
        """Sent with what the page's script gave it, and with none of the headers that would pose as a browser."""
        headers = {
            name: value
            for name, value in request.headers.items()
            if name in ("accept", "content-type") or name.startswith("x-")
        }
        body = request.post_data_buffer
        ours = Request(request.url, tag, self._site, is_asset=True, method=request.method, headers=headers, body=body)
        return await self._spider.pages.get(ours, lambda answer: answer)


class _Chromium(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Called directly, not through the downloader: opening a page sends nothing, and takes no turn at the gate."""

    async def start(self, options: dict[str, object]) -> bool:
        """Returns whether Chromium's sandbox is on. It cannot start as root, or without user namespaces."""
        await self._launch()
        for is_sandboxed in (True, False):
            self.config.launch_options = options | {"chromium_sandbox": is_sandboxed}
            try:
                await self._maybe_launch_browser()
            except BrowserError as error:
                failure = error.message
            else:
                return is_sandboxed
            if "sandbox" not in failure.partition("Call log:")[0].lower():
                break
        raise LeaflyError(f"{options['executable_path']} did not start: {failure[:600]}")

    async def close_pages(self) -> None:
        """With their context, which is what frees their memory and ends any pop-up."""
        if wrapper := self.context_wrappers.get(DEFAULT_CONTEXT_NAME):
            await wrapper.context.close()
