from contextlib import ExitStack, closing

import pytest

from benchmarks.simulated.shops import ShopCrawl


@pytest.fixture
def crawled():
    """Crawls shops in this process, with the real gate and ledger and a clock that does not wait."""
    with ExitStack() as stack:

        def crawl(*shops, listed=None):
            done = stack.enter_context(closing(ShopCrawl(shops, listed)))
            done.status = done.run()
            done.store = done.entry(shops[0]).store
            return done

        yield crawl
