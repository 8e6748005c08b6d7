"""What a running crawl shows: a bar on a terminal, and a plain line now and then elsewhere."""

import time
from typing import Self

from rich import progress as bars
from rich.console import Console

PLAIN_EVERY = 10  # seconds


class Progress:
    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        columns = bars.BarColumn(), bars.TextColumn("{task.description}", markup=False)
        self._bar = bars.Progress(*columns, console=self._console, transient=True, refresh_per_second=2)
        self._task = self._bar.add_task("Finding the stores", total=None)
        self._noun, self._total, self._done, self._done_before = "", 0, 0, 0
        self._products: int | None = None
        self._requests: int | None = None  # counted where no step may end for hours
        self._began = self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def say(self, text: str) -> None:
        self._console.print(text)

    def begin(
        self, noun: str, total: int, done: int = 0, products: int | None = None, side_by_side: bool = False
    ) -> None:
        self._requests = 0 if side_by_side else None
        self._noun = noun
        self._total = total
        self._done = done
        self._done_before = done
        self._products = products
        self._began = time.monotonic()
        self.advance(0)

    def count_request(self) -> None:
        if self._requests is not None:
            self._requests += 1
            self.advance(0)

    def advance(self, steps: int = 1, products: int = 0) -> None:
        self._done += steps
        line = f"{self._done:,} of {self._total:,} {self._noun}"
        if self._products is not None:
            self._products += products
            line += f", {self._products:,} products"
        now = time.monotonic()
        if self._requests is not None:
            line += f", {self._requests:,} requests"
        elif self._done_before < self._done < self._total:
            pace = (now - self._began) / (self._done - self._done_before)
            line += f", about {duration(pace * (self._total - self._done))} left"
        is_due = (steps or self._requests) and now - self._last_line >= PLAIN_EVERY
        is_first_or_last = steps and self._done in (self._done_before + 1, self._total)
        if self._console.is_terminal:
            self._bar.update(self._task, description=line, total=self._total, completed=self._done)
        elif is_due or is_first_or_last:
            self._last_line = now
            self.say(line)


def duration(seconds: float) -> str:
    for unit, size, decimals in (("days", 86400, 1), ("hours", 3600, 1), ("minutes", 60, 0)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.{decimals}f} {unit}"
    return f"{max(seconds, 1):.0f} s"
