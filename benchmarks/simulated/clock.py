"""An event loop in which waiting takes no time."""

import asyncio


class InstantLoop(asyncio.BaseEventLoop):
    """It is its own selector: where a real loop would wait for a socket or a timer, it moves its clock on."""

    def __init__(self, start: float = 0.0) -> None:
        super().__init__()
        self._selector, self._now = self, start

    def time(self) -> float:
        return self._now

    def select(self, timeout: float | None) -> list[object]:
        if timeout is None:
            raise RuntimeError("the crawl waits for something that will never happen")
        self._now += timeout and timeout + 1e-9  # so that rounding cannot leave a timer just out of reach
        return []

    def _process_events(self, events: list[object]) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        """No other thread needs to wake it."""
