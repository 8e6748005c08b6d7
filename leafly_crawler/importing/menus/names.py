"""What the names of a file and its folders say of the store and the day, for a reply that says neither."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_DAY = re.compile(
    r"(?<![0-9])(20[0-9]{2})([-_./]?)(0[1-9]|1[0-2])\2(0[1-9]|[12][0-9]|3[01])"
    r"(?:[T_ -]?[012][0-9]([-_:.]?)[0-5][0-9](?:\5[0-5][0-9])?Z?)?(?![0-9])"
)
_ENDINGS = re.compile(r"(?:\.(?:jsonl?|ndjson|jl|txt|html?|har|warc|gz|tgz|tar|zip))+\Z", re.IGNORECASE)
_COPY = re.compile(r"\Acopy of |(?:\s?\([0-9]+\)|[ _-]+(?:copy|again)(?: ?[0-9]+)?)\Z", re.IGNORECASE)
_PAGE = re.compile(
    r"(?<![a-z0-9])(?:page|pg|p|part|offset|skip|limit|wave|week|day|batch|run)[ _=-]?[0-9]+(?:[ _-]?of[ _-]?[0-9]+)?"
    r"(?![a-z0-9])|page[0-9]+\Z",
    re.IGNORECASE,
)
_CATEGORY = (
    r"flowers?|pre[ _-]?rolls?|vapes|vaporizers|cartridges|edibles?|concentrates?|tinctures?|topicals?|accessories"
)
_LAST_CATEGORY = re.compile(rf"(?<![a-z0-9])(?:{_CATEGORY})\Z", re.IGNORECASE)
_SAYS_NOTHING = re.compile(
    r"(?:(?:all|api|data|raw|json|saved|get|filtered|menu|item|product|list|page|response|reply|replies|result|index"
    r"|first|second|last|graphql|leafly|weedmaps|dutchie|jane|sweed|shopify|woocommerce)s?[ _-]?)*",
    re.IGNORECASE,
)
_SEPARATORS = " _-.?&="


def day_in(name: str) -> datetime | None:
    """The last date in a path. Only a date with its year first can be read in one way."""
    for found in reversed(list(_DAY.finditer(name))):
        with suppress(ValueError):
            return datetime(int(found[1]), int(found[3]), int(found[4]), tzinfo=UTC)
    return None


def store_in(name: str, page: int | None) -> tuple[str, ...]:
    """The parts of a path that may name a store: north/2024-05-01/page2.json and north_p1.json both give north."""
    *folders, file = (_ENDINGS.sub("", part) for part in _DAY.sub("", name).split("/"))
    parts = [*map(_bare, folders), _without_page_number(_bare(file), page)]
    named = tuple(part for part in parts if not _SAYS_NOTHING.fullmatch(part))
    return named or (next(filter(None, [*reversed(parts[:-1]), parts[-1]]), "unnamed"),)


def _bare(part: str) -> str:
    part = _PAGE.sub("", _COPY.sub("", _ENDINGS.sub("", part.partition(".json?")[0]))).strip(_SEPARATORS)
    return _LAST_CATEGORY.sub("", part).strip(_SEPARATORS)


def _without_page_number(name: str, page: int | None) -> str:
    """A closing number is a page if the reply says so, or if it is small and all that the name has: not in shop_2."""
    stem = name.rstrip("0123456789")
    if not (number := name.removeprefix(stem)) or len(number) > 3:
        return name
    is_page = int(number) == page or (page is None and _SAYS_NOTHING.fullmatch(stem))
    return stem.rstrip(_SEPARATORS) if is_page else name


def short_names(paths: set[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Each store by the last part of its path, with as many folders before it as tell it from the others."""
    names: dict[tuple[str, ...], str] = {}
    length = 1
    while left := paths - names.keys():
        alike: dict[tuple[str, ...], list[tuple[str, ...]]] = {}
        for path in left:
            alike.setdefault(path[-length:], []).append(path)
        names |= {group[0]: "/".join(ending) for ending, group in alike.items() if len(group) == 1}
        length += 1
    return names
