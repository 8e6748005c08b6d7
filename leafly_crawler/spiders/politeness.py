"""Puts every request that Scrapy makes through the gate, and every response into the archive."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotSupported
from scrapy.http import Response

from leafly_crawler.fetch.addresses import is_loopback
from leafly_crawler.spiders.polite import PoliteSpider
from leafly_crawler.storage.archive import Answer


class PolitenessMiddleware:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def _spider(self) -> PoliteSpider:
        if not isinstance(self._crawler.spider, PoliteSpider):
            raise NotSupported("Only this project's spiders can make requests with its settings.")
        return self._crawler.spider

    async def process_request(self, request: Request) -> None:
        request.headers["User-Agent"] = self._spider.user_agent_text
        if is_loopback(request.url):
            request.meta["proxy"] = None
        addresses, asked = self._spider.addresses, request.meta["request"]
        address = await addresses.vet(asked)
        request.meta["sent_at"] = await self._spider.gate.admit(asked, addresses.network(address))
        addresses.pin(asked, address)

    def process_response(self, request: Request, response: Response) -> Response:
        headers = {
            name.decode("latin-1").lower(): values[-1].decode("latin-1")
            for name, values in response.headers.items()
            if values
        }
        answer = Answer(request.meta["request"].url, response.status, response.body, headers)
        request.meta["answer"] = answer
        self._spider.record(request.meta["request"].tag, answer)
        self._spider.gate.observe(answer, request.meta["sent_at"], request.meta["request"].shows_challenge)
        return response
