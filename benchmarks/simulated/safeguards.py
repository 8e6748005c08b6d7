"""Ways to switch off one safeguard each, to show that the simulation notices its absence."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from unittest.mock import AsyncMock, patch

from benchmarks.simulated import trial
from leafly_crawler.crawl import committing, verdict
from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.leafly import store_reader
from leafly_crawler.crawl.leafly.found_stores import FoundStores
from leafly_crawler.crawl.paging import Pass
from leafly_crawler.fetch.fetching import Fetcher
from leafly_crawler.sources.leafly.menu import parse_menu

Switch = Callable[[], AbstractContextManager[object]]


def _replacing(owner: object, name: str, by: object) -> Switch:
    return lambda: patch.object(owner, name, by)


# Each with what the simulation should then find.
SAFEGUARDS: dict[str, tuple[Switch, str]] = {
    "asking again for a store that is gone or empty": (
        _replacing(committing, "keep_store", partial(committing.keep_store, askings=1)),
        trial.FALSE_COMPLETE,
    ),
    "waiting before asking again": (_replacing(Fetcher, "let_time_pass", AsyncMock()), trial.FALSE_COMPLETE),
    "asking again for an empty directory": (_replacing(FoundStores, "is_doubtful", False), trial.FALSE_COMPLETE),
    "missing a store without a slug": (_replacing(FoundStores, "_unreadable", lambda _: []), trial.FALSE_COMPLETE),
    "checking whose menu it is": (
        _replacing(store_reader, "_own_page", lambda got, store, url: parse_menu(got.body, store, url, got.fetched_at)),
        trial.ROWS_MISFILED,
    ),
    "keeping rows over a worse answer": (
        _replacing(StoreEntry, "worth", property(lambda entry: (entry.is_finished, entry.store.items_found or 0))),
        trial.ROWS_LOST,
    ),
    "watching lastMenuUpdate": (
        _replacing(Pass, "is_steady", property(lambda seen: len(set(seen.totals)) <= 1)),
        trial.FALSE_COMPLETE,
    ),
    "failing when nothing was read": (_replacing(verdict, "_nothing_read", lambda *_: None), trial.FALSE_PARTIAL),
}


def first_seed_to_miss(safeguard: str, seeds: int) -> int | None:
    switch_off, expected = SAFEGUARDS[safeguard]
    with switch_off():
        return next((seed for seed in range(seeds) if expected in trial.Trial(seed).findings), None)
