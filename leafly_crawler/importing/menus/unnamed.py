"""Which store a page is of, where only the file's name and the other pages can tell."""

from collections import defaultdict
from collections.abc import Iterator

from leafly_crawler.importing.menus.names import short_names, without_number
from leafly_crawler.importing.menus.pages import LONGEST_CAPTURE, Page

StorePath = tuple[str, ...]

_PAGES_COMPARED = 50


def store_names(pages: list[Page]) -> dict[Page, str]:
    """For the pages of one platform."""
    paths = _joined_by_folder(_joined_by_number(pages))
    names = short_names(set(paths.values()))
    by_path = _grouped(paths)
    return {
        page: names[path] + (f"~{number}" if number > 1 else "")
        for path, own in by_path.items()
        for page, number in _told_apart(own)
    }


def _grouped(paths: dict[Page, StorePath]) -> dict[StorePath, list[Page]]:
    groups = defaultdict(list)
    for page, path in paths.items():
        groups[path].append(page)
    return groups


def _joined_by_number(pages: list[Page]) -> dict[Page, StorePath]:
    """north_1 and north_2 are one store's if they are its pages 1 and 2, and two stores' if each is a first page."""
    paths = {page: page.store_path for page in pages}
    stems, numbers = {}, {}
    for page in pages:
        stem, number = without_number(page.store_path)
        if number is not None:
            stems[page], numbers[page] = stem, number
    for stem, own in _grouped(stems).items():
        named = {numbers[page] for page in own}
        if all(page.number is not None for page in own):
            is_paged = all((page.number or 0) - numbers[page] in (0, 1) for page in own) and _differ(own, len(named))
            is_paged = is_paged or (len(named) > 1 and _are_pages(own))
        else:
            totals = {page.total for page in own}
            is_bare = stem == own[0].store_path[:-1]
            is_paged = min(named) <= 1 and (is_bare if totals == {None} else _are_parts(own))
        paths |= dict.fromkeys(own, stem) if is_paged else {}
    return paths


def _joined_by_folder(paths: dict[Page, StorePath]) -> dict[Page, StorePath]:
    """Files with names that say nothing, such as checksums, which make up one menu in a folder of their own."""
    for folder, own in _grouped({page: path[:-1] for page, path in paths.items()}).items():
        if folder and len({paths[page] for page in own}) == len(own) > 1 and _are_pages(own):
            paths |= dict.fromkeys(own, folder)
    return paths


def _differ(pages: list[Page], wanted: int) -> bool:
    return len({page.number for page in pages} - {None}) == wanted


def _are_pages(pages: list[Page]) -> bool:
    return _differ(pages, len(pages)) and _are_parts(pages)


def _are_parts(pages: list[Page]) -> bool:
    """They state one total, give or take a change in stock, and no one of them reaches it."""
    totals = [page.total or 0 for page in pages]
    is_one_total = max(totals) - min(totals) <= max(totals) // 20
    return is_one_total and all(len(page.items) < min(totals) for page in pages)


def _told_apart(pages: list[Page]) -> Iterator[tuple[Page, int]]:
    """Each page with its store's number, for stores whose files were given one name, as a browser's downloads are."""
    stores: list[list[Page]] = []
    for page in pages:
        recent = reversed(range(len(stores))[-_PAGES_COMPARED:])
        fitting = [n for n in recent if not any(_is_rival(page, other) for other in stores[n][:_PAGES_COMPARED])]
        number = min(fitting, key=lambda n: abs((stores[n][0].total or 0) - (page.total or 0)), default=len(stores))
        if number == len(stores):
            stores.append([])
        stores[number].append(page)
        yield page, number + 1


def _is_rival(page: Page, other: Page) -> bool:
    """The same page of the same kinds of product at the same time, and none of the same products."""
    if page.number is None or (page.number, page.selection) != (other.number, other.selection):
        return False
    is_same_time = abs(page.when - other.when) < LONGEST_CAPTURE if page.when and other.when else True
    shares_a_kind = bool(page.categories & other.categories - {None})
    return is_same_time and shares_a_kind and set(page.items).isdisjoint(other.items)
