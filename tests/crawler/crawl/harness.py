"""Crawls for tests: in this process, or over HTTP in one that is forked with the slow imports done."""

import json
import multiprocessing
import os
import resource
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import pyarrow.parquet as pq
from scrapy import cmdline

from leafly_crawler.cli.main import main
from tests.crawler.crawl.instant import instantly
from tests.support import ROOT

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("pytest", "leafly_crawler.spiders.crawl", "leafly_crawler.cli.crawl", __name__),
        *("scrapy.core.downloader.handlers.http11", "scrapy.core.downloader.contextfactory"),
    ]
)

NEVADA = ("--state", "nevada")
MENU_COLUMNS = ("listing_id", "name", "brand", "price", "sale_price", "thc", "tax_basis", "size")
DETAIL_COLUMNS = (*MENU_COLUMNS, "description", "description_origin")


def _run(arguments, output, file_size_limit, environment):
    with Path(output).open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    if file_size_limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_size_limit, file_size_limit))
    os.environ.update(environment)
    if arguments[0] == "scrapy":
        os.chdir(ROOT)
        cmdline.execute(arguments)
    else:
        sys.argv = ["leafly", *arguments]
        main()


class Command:
    """`leafly` with these arguments, or `scrapy` if that is the first."""

    def __init__(self, *arguments, file_size_limit=None, environment=()):
        self._output = tempfile.NamedTemporaryFile("r")  # noqa: SIM115 (closed by `wait`)
        self._process = _FORKS.Process(
            target=_run, args=(list(map(str, arguments)), self._output.name, file_size_limit, environment), daemon=True
        )
        self._process.start()

    def signal(self, number):
        os.kill(self._process.pid, number)

    def wait(self, *expected):
        """What it printed, once it has ended with one of the exit codes (0 if none is given)."""
        self._process.join(240)
        self.code = self._process.exitcode
        self._process.kill()
        with self._output:
            output = self._output.read()
        assert self.code in (expected or (0,)), f"exit code {self.code}\n{output}"
        assert "Traceback" not in output, output
        return output


class Crawl:
    """A folder, and the command that crawls a practice site into it: `instantly`, unless a process is needed."""

    def __init__(self, site, out, over_http=False):
        self.site, self.out, self.over_http, self.running = site, out, over_http, None
        self._signal_is_due = False

    def start(self, *options, place=NEVADA, **limits):
        self.running = Command(*self._arguments(options, place), **limits)
        return self.running

    def __call__(self, *options, expect=0, place=NEVADA, **limits):
        if self.over_http or self._signal_is_due or limits:
            self._signal_is_due = False
            return self.start(*options, place=place, **limits).wait(expect)
        return instantly(*self._arguments(options, place), hosts=[self.site], expect=expect)

    def _arguments(self, options, place):
        usual = ("--contact", "me@example.org", "--rate", 5000, "--details", "none")  # later options override
        return "crawl", "--base-url", self.site.url, "--out", self.out, *place, *usual, *options

    def signal_at(self, number, **when):
        """Have the site send the signal while the next crawl waits for a page."""
        self._signal_is_due = True
        self.site.inject(lambda _: self.running.signal(number), times=1, **when)

    @property
    def manifest(self):
        return json.loads((self.out / "manifest.json").read_text())

    def raw(self, name="products"):
        return pq.read_table(self.out / "raw" / name).to_pylist()

    def stores(self):
        return {store["slug"]: store for store in self.raw("dispensaries")}

    def rows(self, columns=MENU_COLUMNS):
        return picked(self.raw(), columns)


def picked(rows, columns=MENU_COLUMNS):
    return sorted(tuple(row[name] for name in columns) for row in rows)


def truth(site, columns=MENU_COLUMNS, stores=None):
    return picked(site.market.rows(stores), columns)


def largest(site):
    return max(site.market.stores, key=lambda store: store.products)


def with_menus(site):
    return [store for store in site.market.stores if store.products]


def gaps(visits):
    return [later - earlier for earlier, later in pairwise(sorted(visit.time for visit in visits))]


def mean_rate(visits):
    return (len(visits) - 1) / sum(gaps(visits))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)
