"""Item pipelines: validate a store's rows, then commit them as Parquet."""

from typing import Self

from scrapy.crawler import Crawler

from leafly_crawler.crawl.committing import keep_store, validated
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.raw_parts import publish_menu
from leafly_crawler.spiders.dispensaries import DispensariesSpider


class ValidationPipeline:
    def process_item(self, item: StoreItem) -> StoreItem:
        return validated(item)


class ParquetPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: StoreItem) -> StoreItem:
        assert isinstance(self._crawler.spider, DispensariesSpider)
        session = self._crawler.spider.session
        keep_store(session.ledger, item)
        if item.listings:
            publish_menu(session.run, session.ledger, item.entry.slug)
        return item
