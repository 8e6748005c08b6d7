"""`scrapy crawl products`, which is also `leafly crawl`: whatever is left of the stores, then menus, then details."""

from leafly_crawler.crawl.details.images import Images
from leafly_crawler.crawl.details.stage import Stage, in_order
from leafly_crawler.crawl.details.visiting import DetailStages
from leafly_crawler.crawl.folder import write_out
from leafly_crawler.crawl.verdict import verdict
from leafly_crawler.spiders import dispensaries


class ProductsSpider(dispensaries.DispensariesSpider):
    name = "products"
    reads_menus = True

    async def work(self) -> None:
        stages = self.stages()
        await super().work()
        session = self.session
        if stages and verdict(session.plan, session.ledger)[0] in ("complete", "partial"):
            session.ledger.note(message="The menus are read. Details are being fetched, or the crawl was killed.")
            write_out(session.run, session.ledger)
            session.progress.say("The menus are read, and `leafly process` can use them already.")
            await DetailStages(session, self.gate.interval(session.plan.sites[0])).run(stages)

    def stages(self) -> list[Stage]:
        session, options = self.session, self.options
        stages = [] if options.details == "none" else session.plan.detail_stages(self.pages)
        if options.browser:
            from leafly_crawler.spiders.browser.stage import BrowserPages  # Playwright is slow to load

            stages.append(BrowserPages(self))
        if options.images:
            stages.append(Images(self.pages, session.run, session.plan, session.ledger))
        return in_order(stages)
