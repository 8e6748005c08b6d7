"""`scrapy crawl`, with the checks and exit codes of `leafly crawl`. Scrapy's own exits 0 whatever happened."""

import argparse
import sys
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError

from leafly_crawler.crawl.options import Options
from leafly_crawler.errors import InputError, LeaflyError
from leafly_crawler.spiders.dispensaries import DispensariesSpider
from leafly_crawler.spiders.launch import launch
from leafly_crawler.spiders.products import ProductsSpider
from leafly_crawler.spiders.shops import ShopsSpider
from leafly_crawler.storage.run import EXIT_CODES
from leafly_crawler.streams import outlive_readers

SPIDERS = {spider.name: spider for spider in (DispensariesSpider, ProductsSpider, ShopsSpider)}


def _yes_or_no(text: str) -> bool:
    return bool(("0", "1", "false", "true", "no", "yes").index(text.lower()) % 2)


_READERS: dict[str, Callable[[str], Any]] = {
    "out": Path,
    "stores": Path,
    "shops": Path,
    "max_stores": int,
    "rate": float,
    "concurrency": int,
    "browser": _yes_or_no,
    "images": _yes_or_no,
}


class Command(crawl.Command):
    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if len(args) != 1 or args[0] not in SPIDERS:
            raise UsageError(f"name one spider: {', '.join(SPIDERS)}", print_help=False)
        if not isinstance(self.crawler_process, AsyncCrawlerProcess):
            raise UsageError("these spiders need Scrapy's asyncio reactor", print_help=False)
        outlive_readers()
        try:
            self.exitcode = EXIT_CODES[launch(SPIDERS[args[0]], _options(opts.spargs), self.crawler_process)]
        except (LeaflyError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            self.exitcode = error.exit_code if isinstance(error, LeaflyError) else 1
        except KeyboardInterrupt:
            self.exitcode = EXIT_CODES["interrupted"]


def _options(arguments: dict[str, str]) -> Options:
    known, values = [field.name for field in fields(Options)], {}
    for name, text in arguments.items():
        if name not in known:
            raise InputError(f"-a {name} is not an argument. These are: {', '.join(known)}.")
        try:
            values[name] = _READERS.get(name, str)(text)
        except ValueError:
            raise InputError(f"-a {name}={text} is not a valid value.") from None
    if "out" not in values:
        raise InputError("Name the run's folder: -a out=FOLDER.")
    return Options(**values)
