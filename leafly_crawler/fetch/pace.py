"""How fast a host may be asked, and who else is asking."""

from dataclasses import dataclass

from leafly_crawler.fetch.addresses import is_loopback

MAX_LIVE_RATE = 2.0
SHARED_RATE = 4.0  # requests a second to all the sites that share servers
RATE_MARGIN = 1.01  # so that jitter on the way does not lift the rate that the host sees


@dataclass(frozen=True)
class Pace:
    rate: float  # requests a second to each host
    concurrency: int  # requests on their way to each host
    sharers: int = 1  # crawlers that divide the rate among them without being able to talk

    def rate_at(self, host: str) -> float:
        return self.rate if is_loopback(host) else min(self.rate, MAX_LIVE_RATE)

    def shared(self, rate: float) -> float:
        """The total for sites that share servers. It grows with a rate above 1, as on loopback."""
        return rate * max(1.0, self.rate)

    def interval(self, rate: float, crawl_delay: float = 0.0) -> float:
        return max(1 / rate, crawl_delay) * self.sharers * RATE_MARGIN


class Peers:
    """Crawlers that keep one rate together. Here there is no other."""

    def take_turn(self, host: str, interval: float) -> float:
        """Take the next request to a host and return 0, or return the seconds until it is free."""
        return 0.0

    def pause(self, host: str, seconds: float) -> None:
        """Hold back the others' requests to a host."""


def backoff(url: str) -> float:
    """The first wait after trouble, in seconds; it doubles from there."""
    return 0.05 if is_loopback(url) else 4.0
