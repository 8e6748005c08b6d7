"""What the names of a file and its folders say of the store, for a reply that names none."""

import re

from leafly_crawler.importing.named_dates import without_dates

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
    r"|dump|export|scraped?|output|capture|snapshot|download|first|second|last"
    r"|graphql|leafly|weedmaps|dutchie|jane|sweed|shopify|woocommerce)s?[ _-]?)*",
    re.IGNORECASE,
)
_SEPARATORS = " _-.?&="


def store_in(name: str) -> tuple[str, ...]:
    """The parts of a path that may name a store: north/2024-05-01/page2.json and north_p1.json both give north."""
    parts = list(map(_bare, without_dates(name).split("/")))
    named = tuple(part for part in parts if not _SAYS_NOTHING.fullmatch(part))
    return named or (next(filter(None, [*reversed(parts[:-1]), parts[-1]]), "unnamed"),)


def _bare(part: str) -> str:
    part = _PAGE.sub("", _COPY.sub("", _ENDINGS.sub("", part.partition(".json?")[0]))).strip(_SEPARATORS)
    return _LAST_CATEGORY.sub("", part).strip(_SEPARATORS)


def without_number(path: tuple[str, ...]) -> tuple[tuple[str, ...], int | None]:
    """The path without the number that closes it, which may count pages or stores."""
    if not (found := re.fullmatch(r"(.*?)(?<![0-9])([0-9]{1,4})", path[-1], re.DOTALL)):
        return path, None
    stem = _bare(found[1])
    return (path[:-1] or (stem or "unnamed",) if _SAYS_NOTHING.fullmatch(stem) else (*path[:-1], stem)), int(found[2])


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
