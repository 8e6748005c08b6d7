"""Pictures through Scrapy's files pipeline, with the crawl's own gate, retries and ledger around it."""

from functools import partial
from typing import Any

from scrapy import Request
from scrapy.http import Response
from scrapy.pipelines.files import FilesPipeline
from scrapy.pipelines.media import FileInfo
from twisted.python.failure import Failure

from leafly_crawler.crawl.detail_values import Row
from leafly_crawler.crawl.entries import Detail
from leafly_crawler.crawl.images import Images, image_path, save_image
from leafly_crawler.fetch.fetching import Fetcher
from leafly_crawler.spiders.dispensaries import DispensariesSpider
from leafly_crawler.spiders.other_hosts import vet_public_host, web_host
from leafly_crawler.storage.archive import Answer, Tag


class DownloadedImages(Images):
    def __init__(self, spider: DispensariesSpider) -> None:
        super().__init__(Fetcher(spider.options, self._download), spider.session.run)
        self._spider = spider

    async def read(self, detail: Detail, tag: Tag) -> Row:
        self._spider.gate.vet_other_host = partial(vet_public_host, self._spider.options.base_url)
        return await super().read(detail, tag)

    async def _download(self, url: str, tag: Tag) -> Answer:
        web_host(url)
        return await self._spider.download(
            url, tag, ImageFilesPipeline(self._spider).send, headers={"Accept": "image/*"}
        )


class ImageFilesPipeline(FilesPipeline):
    """One a request: a shared pipeline only logs a failure and remembers it for good, which leaves no way to retry."""

    def __init__(self, spider: DispensariesSpider) -> None:
        super().__init__(spider.session.run.path.resolve(), crawler=spider.crawler)
        self._spider = spider
        self._failure: Failure | None = None
        self.open_spider()

    async def send(self, request: Request) -> None:
        await self.process_item(request)
        if self._failure:
            self._failure.raiseException()

    def get_media_requests(self, item: Request, info: Any) -> list[Request]:
        return [item]

    def media_to_download(self, request: Request, info: Any, *, item: Any = None) -> None:
        """The ledger knows what is done."""

    def media_failed(self, failure: Failure, request: Request, info: Any) -> Any:
        self._failure = failure

    async def media_downloaded(self, response: Response, request: Request, info: Any, *, item: Any = None) -> FileInfo:
        if response.status == 200 and image_path(response.body):
            return await super().media_downloaded(response, request, info, item=item)
        return {"url": request.url, "path": "", "checksum": None, "status": "no picture"}

    def file_path(
        self, request: Request, response: Response | None = None, info: Any = None, *, item: Any = None
    ) -> str:
        return image_path(response.body if response else b"") or ""

    def file_downloaded(self, response: Response, request: Request, info: Any, *, item: Any = None) -> str:
        try:
            save_image(self._spider.session.run, response.body)
        except OSError as error:
            self._spider.halt(error)
        return ""

    def item_completed(self, results: list[Any], item: Request, info: Any) -> None:
        self._failure = next((result for is_ok, result in results if not is_ok), self._failure)
