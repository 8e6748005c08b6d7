"""Whether the saved pages of one capture add up to the menu."""

from collections import Counter
from dataclasses import dataclass, field

from leafly_crawler.importing.menus.pages import Page

_QUERIES_TRIED = 50
_FEWEST_ALIKE = 5  # fewer products may be of one category by chance


@dataclass(frozen=True)
class Verdict:
    status: str
    found: int
    expected: int | None = None
    reason: str | None = None


@dataclass
class _Query:
    """Pages that share a total. A menu that was saved a category at a time has one for each."""

    first: Page
    total: int
    items: set[int] = field(default_factory=set)
    numbers: set[int | None] = field(default_factory=set)
    categories: set[str | None] = field(default_factory=set)

    def takes(self, page: Page, total: int) -> bool:
        drift = max(2, self.total // 20)  # stock changes between one page and the next
        if page.selection != self.first.selection or abs(total - self.total) > drift:
            return False
        new = len(set(page.items) - self.items)
        if new * 2 <= len(page.items):  # a page that was saved twice
            return True
        if page.number is not None:
            return page.number not in self.numbers
        is_other_category = total != self.total and page.category and page.category != self.first.category
        is_full = len(self.items) >= self.total or len(self.items) + new > max(total, self.total) + drift
        return not (is_other_category and self.first.category) and not is_full


def judge(pages: list[Page], filters_cover_menu: bool = False) -> Verdict:
    """`filters_cover_menu` is the user's word that the categories or searches that were saved are all there is."""
    items = set[int]().union(*(page.items for page in pages))
    withheld = len(set[int]().union(*(page.stubs for page in pages)) - items)
    queries, found = _queries(pages), len(items)
    if len(queries) == 1 and found <= queries[0].total:  # some of its pages may have been saved without their total
        queries[0].items = items
    expected = _expected(queries, found)
    if clash := _clash(pages):
        reason = f"{clash} differ, as captures of different days would. Put each one's date in its name"
        return Verdict("incomplete", found, expected, reason)
    if withheld:
        expected = max(expected or 0, found + withheld)
        return Verdict("incomplete", found, expected, f"the replies give only an id for {withheld:,} of its products")
    if expected is not None and found < expected:
        return Verdict("incomplete", found, expected, f"the saved pages hold {found:,} of {expected:,} products")
    if not filters_cover_menu and (part := _part_asked_for(pages, queries, found)):
        return Verdict("incomplete", found, None, f"only a part of the menu was saved ({part})")
    if all(page.is_empty for page in pages):
        return Verdict("no_menu", 0, expected, "its saved reply has no products")
    return Verdict("imported" if expected is None else "complete", found, expected)


def _queries(pages: list[Page]) -> list[_Query]:
    queries: list[_Query] = []
    for page in sorted(pages, key=lambda page: page.number or 0):
        if (total := page.total) is None:
            continue
        takers = (query for query in reversed(queries[-_QUERIES_TRIED:]) if query.takes(page, total))
        if (query := min(takers, key=lambda query: abs(query.total - total), default=None)) is None:
            queries.append(query := _Query(page, total))
        query.total = max(query.total, total)
        query.items.update(page.items)
        query.numbers.add(page.number)
        query.categories |= page.categories
    return queries


def _expected(queries: list[_Query], found: int) -> int | None:
    """The least that the menu can hold, by the totals that its pages state."""
    if not queries:
        return None
    widest = max(queries, key=lambda query: query.total)
    if len(widest.items) == found and (found >= widest.total or len(queries) == 1):
        return widest.total
    missing = [max(0, query.total - len(query.items)) for query in queries]
    if sum(len(query.items) for query in queries) <= found:  # they do not overlap
        return found + sum(missing)
    return max(widest.total, found + any(missing))


def _clash(pages: list[Page]) -> str | None:
    """Two files, not both dated, that are the same page at different times."""
    first_seen: dict[int, tuple[Page, int]] = {}
    for page in pages:
        shared: Counter[Page] = Counter()
        repriced: set[Page] = set()
        for item, prices in zip(page.items, page.prices, strict=True):
            earlier, earlier_prices = first_seen.setdefault(item, (page, prices))
            if earlier.file != page.file and not (earlier.when and page.when):
                shared[earlier] += 1
                repriced.update([earlier] if earlier_prices != prices else [])
        for earlier, count in shared.most_common(1):
            fewest = min(len(earlier.items), len(page.items))
            is_same_page = count * 2 > fewest and (earlier.selection, earlier.number) == (page.selection, page.number)
            if is_same_page and (count < fewest or earlier in repriced or _differ_by_a_few(earlier.total, page.total)):
                return f"{earlier.file} and {page.file}"
    return None


def _differ_by_a_few(one: int | None, other: int | None) -> bool:
    return one is not None and other is not None and 0 < abs(one - other) <= max(2, one // 20)


def _part_asked_for(pages: list[Page], queries: list[_Query], found: int) -> str | None:
    """A total counts what was asked for. None if some reply was to a request for the whole menu."""
    if queries:
        # An empty reply beside full ones is of a category that the store lacks.
        asked = [query for query in queries if query.total] or queries
        parts = {
            query.first.selection or (_sole_category(query) if found >= _FEWEST_ALIKE else None) for query in asked
        }
    else:
        parts = {page.selection for page in [page for page in pages if page.items] or pages}
    return None if None in parts else "; ".join(sorted(map(str, parts))[:10])


def _sole_category(query: _Query) -> str | None:
    """Where the request is not known, products that are all of one category show the filter."""
    return next(iter(query.categories)) if len(query.categories) == 1 and not query.first.has_request else None
