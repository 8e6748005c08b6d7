"""The least that a plan needs where each store is a site of its own, and the `leafly` command with it added."""

from dataclasses import replace

import orjson

from leafly_crawler.cli.main import main
from leafly_crawler.crawl import plans
from leafly_crawler.crawl.entries import Directory
from leafly_crawler.crawl.items import StoreItem
from leafly_crawler.crawl.paging import Page, read_until_whole
from leafly_crawler.crawl.plan import Plan
from leafly_crawler.fetch.failures import PageFailed
from leafly_crawler.fetch.request import Request
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.schema.listings import Listing


class ManySites(Plan):
    name, caution = "many sites", ""

    @classmethod
    def from_options(cls, options):
        return cls(options.scope(cls.name, stores=options.stores.read_text().split()))

    @property
    def sites(self):
        return self.scope.stores

    def stores_at_once(self, options):
        return len(self.sites)

    async def read_directory(self, pages, tag):
        return Directory([Dispensary(url, url, url, menu_status="pending", url=url) for url in self.sites])

    async def read_store(self, pages, entry, tag):
        try:
            await pages.get(Request(f"{entry.slug}/", tag, entry.slug), lambda _: None)
        except PageFailed as failure:
            return StoreItem(entry.with_status("failed", str(failure), failure))
        return StoreItem(replace(entry.with_status("pending"), page_read=True))

    async def read_menu(self, pages, entry, tag):
        def parse(got):
            names = orjson.loads(got.body)
            fields = {"url": got.url, "fetched_at": got.fetched_at}
            return Page([Listing(entry.slug + n, entry.slug, n, n, name=n, **fields) for n in names], None, names)

        async def read_page(pass_number, number):
            url = f"{entry.slug}/items?page={number}"
            return await pages.get(Request(url, tag._replace(pass_number=pass_number), entry.slug), parse)

        seen = await read_until_whole(read_page)
        entry = entry.with_status("complete" if seen.is_whole else "incomplete")
        entry.store.items_found = len(seen.keys)
        return StoreItem(entry, [row for page in seen.pages for row in page])

    async def examine(self, examination):
        raise NotImplementedError


if __name__ == "__main__":
    plans.PLANS.insert(0, ManySites)
    main()
