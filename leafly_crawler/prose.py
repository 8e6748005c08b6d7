"""Counts, lists and dates as they stand in a sentence, for the terminal and the report alike."""

from collections.abc import Iterable, Sequence
from datetime import datetime


def count(n: float) -> str:
    return f"{n:,.0f}"


def counted(n: float, noun: str, plural: str = "") -> str:
    return f"{count(n)} {noun_for(n, noun, plural)}"


def noun_for(n: float, noun: str, plural: str = "") -> str:
    return noun if n == 1 else plural or f"{noun}s"


def first_of(texts: Sequence[str], most: int) -> str:
    """As "a, b", or "a, b and 3 more"."""
    shown = ", ".join(texts[:most])
    return f"{shown} and {len(texts) - most:,} more" if len(texts) > most else shown


def listed(names: Iterable[str], most: int = 6, before_last: str = " and ") -> str:
    """As "a, b and c". In a list that is too long, the count of the rest takes the last place."""
    every = list(names)
    if len(every) > most:
        return first_of(every, most - 1)
    return before_last.join(filter(None, [", ".join(every[:-1]), *every[-1:]]))


def dated(verb: str, *times: datetime) -> str:
    """As "crawled on 3 May 2026", or from one day to another."""
    days = list(dict.fromkeys(f"{time.day} {time:%B %Y}" for time in times))
    return f"{verb} from {days[0]} to {days[1]}" if len(days) == 2 else " on ".join([verb, *days])
