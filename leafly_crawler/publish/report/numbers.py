"""Numbers as a reader sees them."""

from collections.abc import Callable, Iterable, Sequence

from mapreduce_jobs.stats.tables import UNKNOWN

Format = Callable[[float], str]

_SYMBOLS = {"USD": "$", "GBP": "£", "EUR": "€", "CAD": "CA$", "AUD": "A$", "NZD": "NZ$", UNKNOWN: ""}


def count(n: float) -> str:
    return f"{n:,.0f}"


def counted(n: float, noun: str, plural: str = "") -> str:
    return f"{count(n)} {noun if n == 1 else plural or noun + 's'}"


def amount(value: float) -> str:
    """With no needless zeros, and no rounding that makes 2.5 into 2 or 0.004 into 0."""
    return f"{value:.2g}" if 0 < abs(value) < 0.1 else f"{value:,.2f}".rstrip("0").rstrip(".")


def percent(value: float) -> str:
    return f"{amount(value)}%" if 0 < abs(value) < 1 else f"{value:.1f}%"


def share(part: float) -> str:
    """Only none is 0.0%, and only all is 100.0%."""
    return "<0.1%" if 0 < part < 0.0005 else ">99.9%" if 0.9995 <= part < 1 else f"{part:.1%}"


def money(currency: str) -> Format:
    """A price whose currency is not stated gets no sign."""
    sign = _SYMBOLS.get(currency, f"{currency}\N{NO-BREAK SPACE}")
    return lambda value: f"{sign}{value:,.{3 if 0 < value < 0.1 else 2}f}"


def span(low: float | None, high: float | None, show: Format) -> str:
    return "" if low is None or high is None else f"{show(low)} to {show(high)}"


def listed(names: Iterable[str], most: int = 6) -> str:
    """As "a, b and c"."""
    every: Sequence[str] = list(names)
    if len(every) > most:
        every = [*every[: most - 1], f"{len(every) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(every[:-1]), *every[-1:]]))
