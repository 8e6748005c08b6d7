"""Which row is a table's header, and which of the caller's names each of its cells stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

HEADER_SEARCH_ROWS = 50
LONGEST_HEADER = 200

IsKnown = Callable[[str], bool]  # whether a cell is the header of a column that the caller wants


def header_key(header: str) -> str:
    """A header without its case, spacing and punctuation: "Product Name " and "product_name" agree."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", header).casefold().replace("%", "percent"))


def _in_one_spelling(header: str) -> str:
    return header_key(header).replace("licence", "license").replace("flavour", "flavor").replace("percent", "pct")


class HeaderNames:
    """The names that a reader knows, each with the headers that stand for it.

    Give a list of names that stand for themselves, or map each name to its spellings, the best first and with spaces
    between. A spelling is a word such as `zip_code`, or a pattern such as `(store|shop)(name)?`. Patterns are
    matched against a header's key, in which licence is license, flavour is flavor, and % and percent are pct.
    """

    def __init__(self, spellings: Mapping[str, str] | Iterable[str]) -> None:
        by_name = spellings if isinstance(spellings, Mapping) else {name: name for name in spellings}
        self.names = list(by_name)
        self._words: dict[str, list[tuple[str, int]]] = defaultdict(list)
        self._patterns: list[tuple[re.Pattern[str], str, int]] = []
        for name, listed in by_name.items():
            for rank, spelling in enumerate(listed.split()):
                if re.fullmatch(r"\w+", spelling):
                    self._words[_in_one_spelling(spelling)].append((name, rank))
                else:
                    self._patterns.append((re.compile(spelling), name, rank))

    def ranks(self, header: str) -> dict[str, int]:
        """Every name that the header may stand for, with the place of its best spelling that fits, from 0."""
        if len(header) > LONGEST_HEADER:
            return {}
        key = _in_one_spelling(header)
        by_pattern = [(name, rank) for pattern, name, rank in self._patterns if pattern.fullmatch(key)]
        found: dict[str, int] = {}
        for name, rank in self._words.get(key, []) + by_pattern:
            found[name] = min(rank, found.get(name, rank))
        return found

    def name_of(self, header: str) -> str | None:
        ranks = self.ranks(header)
        return min(ranks, key=ranks.__getitem__, default=None)

    def is_known(self, header: str) -> bool:
        return bool(self.ranks(header))


def find_header(rows: Sequence[Sequence[str]], is_known: IsKnown) -> tuple[int, int]:
    """The position of the first row with the most known headers, and how many it has."""
    counts = [sum(map(is_known, set(row))) for row in rows[:HEADER_SEARCH_ROWS]] or [0]
    return counts.index(max(counts)), max(counts)


def position_of(typed: str, headers: Sequence[str]) -> int | None:
    """Where a header that the user named stands: as it was typed, or else in another case or spelling."""
    if typed and typed in headers:
        return headers.index(typed)
    key, keys = _in_one_spelling(typed), list(map(_in_one_spelling, headers))
    return keys.index(key) if key and key in keys else None


def quoted_headers(headers: Sequence[str]) -> str:
    """For a message that says what was found."""
    return ", ".join(repr(header[:40]) for header in headers[:30]) or "nothing"
