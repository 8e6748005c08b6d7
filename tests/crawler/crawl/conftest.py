import pytest

from leafly_crawler.demo import GeneratedMarket, serve
from tests.crawler.crawl.harness import Crawl


@pytest.fixture
def site():
    with serve(GeneratedMarket(stores=9, products=400), small_pages=True) as site:
        yield site


@pytest.fixture
def crawl(site, tmp_path):
    return Crawl(site, tmp_path / "run")


@pytest.fixture
def http_crawl(site, tmp_path):
    return Crawl(site, tmp_path / "run", over_http=True)
