"""Item pipelines: validate a store's rows, then commit them as Parquet."""

from typing import Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler

from leafly_crawler.crawl.commits import keep_store, validated
from leafly_crawler.crawl.entries import StoreItem
from leafly_crawler.crawl.folder import publish_menu
from leafly_crawler.spiders.crawl import DispensariesSpider


def _store_in(item: object) -> StoreItem:
    """A pipeline may be handed any of Scrapy's kinds of item."""
    return StoreItem(**ItemAdapter(item))


class ValidationPipeline:
    def process_item(self, item: object) -> StoreItem:
        return validated(_store_in(item))


class ParquetPipeline:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_item(self, item: object) -> StoreItem:
        assert isinstance(self._crawler.spider, DispensariesSpider)
        session, store = self._crawler.spider.session, _store_in(item)
        keep_store(session.ledger, store)
        if store.listings:
            publish_menu(session.run, session.ledger, store.entry.slug)
        return store
