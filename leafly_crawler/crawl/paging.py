"""One pass over the pages of a menu or a listing, counted against the site's own total."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from leafly_crawler.fetch.failures import Missing, PageFailed

P = TypeVar("P")

PASSES = 4
MAX_TOTAL, MAX_PAGES = 50_000, 3_000  # the largest menu seen has 1,376 items on 77 pages
WAVE = 20  # pages asked for together; fixed, so that a replay asks for the same ones


@dataclass
class Page(Generic[P]):
    content: P
    total: int
    keys: list[str]  # of the entries that are paged through
    extras: int = 0  # other entries that take a place on it, such as sponsored stores


@dataclass
class Pass(Generic[P]):
    pages: list[P] = field(default_factory=list)
    keys: set[str] = field(default_factory=set)
    totals: list[int] = field(default_factory=list)
    has_repeats: bool = False
    failure: PageFailed | None = None  # reading again would not mend it

    @property
    def total(self) -> int:
        return self.totals[-1]

    @property
    def is_steady(self) -> bool:
        return len(set(self.totals)) == 1

    @property
    def is_whole(self) -> bool:
        return self.is_steady and len(self.keys) == self.total

    def shortfall(self, noun: str) -> str:
        moving = f"the total moved between {min(self.totals)} and {max(self.totals)}"
        cause = self.failure or ("the pages never matched the total" if self.is_steady else moving)
        return f"read {len(self.keys)} of {self.total} {noun}; {cause}"

    def add(self, page: Page[P]) -> None:
        new = set(page.keys) - self.keys
        # A page with nothing new is past the end (empty, or the last again), and its total may mean nothing.
        if new or not self.pages:
            self.totals.append(page.total)
            self.has_repeats |= len(new) < len(page.keys)
        self.pages.append(page.content)
        self.keys |= new


async def read_pass(
    read_page: Callable[[int], Awaitable[Page[P]]], is_enough: Callable[[Pass[P]], bool], wave: int = WAVE
) -> Pass[P]:
    """Read until the total is reached or nothing new comes. Raises PageFailed only for the first page."""

    async def attempt(number: int) -> Page[P] | PageFailed:
        try:
            return await read_page(number)
        except PageFailed as failure:
            return failure

    first, seen, done = await read_page(1), Pass[P](), 1
    seen.add(first)
    size = max(1, len(first.keys) + first.extras)
    if first.keys and (first.total > MAX_TOTAL or first.total / size > MAX_PAGES):
        seen.failure = PageFailed(f"endless paging: the limit is {MAX_TOTAL:,} entries on {MAX_PAGES:,} pages")
        return seen
    last_allowed, known = 2 * math.ceil(first.total / size) + 2, 0
    while known < len(seen.keys) and len(seen.keys) != seen.total and not is_enough(seen):
        if done >= last_allowed:
            seen.failure = PageFailed(f"endless paging: still new entries after {done} pages")
            break
        known, last_expected = len(seen.keys), math.ceil(seen.total / size)
        numbers = range(done + 1, min(done + wave, max(last_expected, done + 1), last_allowed) + 1)
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(attempt(number)) for number in numbers]
        for number, task in zip(numbers, tasks, strict=True):
            page = task.result()
            if isinstance(page, Page):
                seen.add(page)
            elif not isinstance(page, Missing) and number <= last_expected:
                seen.failure = seen.failure or page
        done = numbers[-1]
    return seen
