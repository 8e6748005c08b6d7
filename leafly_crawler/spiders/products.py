"""`scrapy crawl products`, which is also `leafly crawl`: whatever is left of the stores, then menus, then details."""

from leafly_crawler.crawl.detail_stage import DetailStages
from leafly_crawler.crawl.folder import write_out
from leafly_crawler.crawl.leafly.details import ProductPages, Stage, StrainPages
from leafly_crawler.crawl.tally import verdict
from leafly_crawler.spiders import dispensaries
from leafly_crawler.spiders.images import DownloadedImages


class ProductsSpider(dispensaries.DispensariesSpider):
    name = "products"
    reads_menus = True

    async def work(self) -> None:
        stages = self.stages()
        await super().work()
        session = self.session
        if stages and verdict(session.ledger)[0] not in ("drifted", "blocked"):
            session.ledger.note(message="The menus are read. Details are being fetched, or the crawl was killed.")
            write_out(session.run, session.ledger)
            session.progress.say("The menus are read, and `leafly process` can use them already.")
            await DetailStages(session, self.gate.interval).run(stages)

    def stages(self) -> list[Stage]:
        """What follows the menus, in the order of storage.fills.KEY_COLUMNS."""
        options = self.options
        stages: list[Stage] = []
        if options.details != "none":
            stages += [ProductPages(self.pages, options.base_url), StrainPages(self.pages, options.base_url)]
        if options.browser:
            from leafly_crawler.spiders.browser.stage import BrowserPages  # Playwright is slow to load

            stages.insert(1, BrowserPages(self))
        return [*stages, DownloadedImages(self)] if options.images else stages
