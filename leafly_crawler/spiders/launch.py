"""A crawl from its options to its closing summary."""

import sqlite3

from scrapy.crawler import AsyncCrawlerProcess

from leafly_crawler.crawl.options import Options
from leafly_crawler.crawl.plans import is_live, plan_for
from leafly_crawler.crawl.session import cannot_write, open_session
from leafly_crawler.crawl.summary import summary
from leafly_crawler.errors import InputError
from leafly_crawler.fetch.failures import Stop
from leafly_crawler.spiders.dispensaries import DispensariesSpider
from leafly_crawler.spiders.polite import run_spider
from leafly_crawler.spiders.shops import ShopsSpider
from leafly_crawler.storage.without_pandas import spare_pandas_import


def launch(spider_class: type[DispensariesSpider], options: Options, process: AsyncCrawlerProcess | None = None) -> str:
    """Return the crawl's status."""
    if options.queue and not spider_class.reads_menus:
        raise InputError("A queue hands out stores with their menus. Use it with `leafly crawl` or `products`.")
    if spider_class is ShopsSpider and options.shops is None:
        raise InputError("Name the list of shops: -a shops=FILE.")
    if options.shops and not spider_class.reads_menus:
        raise InputError("A shop is read with its products. Use `scrapy crawl shops`.")
    spare_pandas_import()
    with open_session(options, plan := plan_for(options)) as session:
        if is_live(plan):
            session.progress.say(plan.caution)
        ending = run_spider(spider_class, process, session=session).ending
        if isinstance(ending, OSError | sqlite3.OperationalError):
            ending = cannot_write(ending)
        if not (ending is None or isinstance(ending, Stop)):
            session.fail(ending, spider_class.reads_menus)
            raise ending
        manifest = session.end(ending, spider_class.reads_menus)
    print(summary(manifest, options.out))
    return manifest.status
