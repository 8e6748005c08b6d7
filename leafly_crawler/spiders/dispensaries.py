"""`scrapy crawl dispensaries`: the stores of a place, each with its own page, and no menus."""

import sqlite3

from scrapy import signals

from leafly_crawler.crawl.folder import write_out
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.session import Session
from leafly_crawler.crawl.store_stage import StoreStage, list_stores
from leafly_crawler.spiders.polite import PoliteSpider
from leafly_crawler.storage.archive import Answer, Tag


class DispensariesSpider(PoliteSpider):
    name = "dispensaries"
    reads_menus = False

    def __init__(self, session: Session) -> None:
        super().__init__(session.options, session.plan, session.team, session.ledger.pages_in(session.archive))
        self.session = session
        self.gate.waits_left = session.waits_left

    async def work(self) -> None:
        await list_stores(self.session, self.pages)
        write_out(self.session.run, self.session.ledger)
        await StoreStage(self.session, self.pages, self._keep, self.reads_menus).run()

    def record(self, tag: Tag, answer: Answer) -> None:
        try:
            self.session.record(tag, answer)
        except (OSError, sqlite3.Error) as error:
            self.halt(error)  # raised from here, it would pass for a fault of the network

    async def _keep(self, item: StoreItem) -> None:
        """Awaited, not yielded: Scrapy only logs a pipeline's error, and the store would count as done."""
        item = await self.crawler.engine.scraper.itemproc.process_item_async(item)
        if self.settings.getdict("FEEDS") and not ((kept := self.session.ledger.store(item.entry.slug)) and kept.doubt):
            for row in item.listings if self.reads_menus else [item.entry.store]:
                await self.crawler.signals.send_catch_log_async(
                    signals.item_scraped, item=row, response=None, spider=self
                )
