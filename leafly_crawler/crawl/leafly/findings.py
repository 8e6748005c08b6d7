"""What a few parsed pages say about the parsers' assumptions, and about the length of a full crawl."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import ceil
from statistics import median

from leafly_crawler.crawl.examination import Finding, check
from leafly_crawler.crawl.progress import duration
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.sources.leafly.menu import MenuPage
from leafly_crawler.sources.leafly.store_pages import DirectoryPage

STORES_A_PAGE, ITEMS_A_PAGE = 30, 18

# The share of rows below which a field looks wrong. Real menus often lack the ones at 0, which are only shown.
_USUAL_STORE_FILL = {"state": 0.9, "city": 0.9, "latitude": 0.5, "tier": 0.5}
_USUAL_ROW_FILL = {
    **{"price": 0.9, "category": 0.9, "size": 0.5, "brand": 0.2, "thc": 0.1, "image_url": 0.1},
    **{"description": 0.0, "strain_name": 0.0},
}
_USUAL_MEDIAN_PRICE = 2, 300


def of_directory(page: DirectoryPage, in_place: list[Dispensary]) -> Iterator[Finding]:
    shown = len({store.dispensary_id for store in page.stores}) + len(page.rejects)
    counted = f"{shown} stores of {page.total:,} on its first page"
    yield check(shown >= min(STORES_A_PAGE, page.total), "directory", counted, f"{counted}, where 30 were expected")
    with_menu = sum(store.menu_status == "pending" for store in in_place)
    counted = f"{len(in_place)} of them are in the place, and {with_menu} of those have a menu"
    yield check(with_menu, "directory", counted, counted)
    yield from _fill_rates("directory", page.stores, _USUAL_STORE_FILL)
    yield from _surprises("directory", page.notes, [reject.reason for reject in page.rejects])


def of_store(store: Dispensary, notes: set[str]) -> Iterator[Finding]:
    text = f"{store.slug} has its tax basis ({store.tax_basis})"
    yield check(store.tax_basis, "store", text, f"{store.slug} does not say whether its prices hold tax")
    yield from _surprises("store", notes, [])


def of_menu(store: Dispensary, first: MenuPage, second: MenuPage | None) -> Iterator[Finding]:
    counted = f"{len(first.items)} items of {first.total:,} on its first page"
    is_full = len(first.items) == min(ITEMS_A_PAGE, first.total) > 0
    yield check(is_full, "menu", counted, f"{counted}, where {ITEMS_A_PAGE} were expected")
    pages = [first, second] if second else [first]
    if second:
        repeats = len({item.key for item in first.items} & {item.key for item in second.items})
        shifted = (
            f"page 2 has {len(second.items)} items, {repeats} of them from page 1, and a total of {second.total:,}"
        )
        is_steady = second.items and not repeats and first.total == second.total
        yield check(is_steady, "menu", "page 2 has other items, and the same total", shifted)
    elif len(first.items) >= first.total:
        yield Finding("skipped", "menu", "it fits on one page, so paging was not checked")
    items = [item for page in pages for item in page.items]
    rows = [listing for item in items for listing in item.listings]
    yield from _fill_rates("menu", rows, _USUAL_ROW_FILL)
    if prices := [row.price for row in rows if row.price is not None]:
        text, (low, high) = f"the median price is ${median(prices):,.2f}", _USUAL_MEDIAN_PRICE
        yield check(low <= median(prices) <= high, "menu", text, f"{text}: are prices still in dollars?")
    reasons = [reject.reason for item in items for reject in item.rejects]
    yield from _surprises("menu", {note for page in pages for note in page.notes}, reasons)
    if others := first.store_ids - {store.dispensary_id}:
        yield Finding("FAILED", "menu", f"it is that of store {min(others)}, where {store.dispensary_id} was expected")
    if items and not rows:
        yield Finding("FAILED", "menu", "no item could be read")


def estimate(
    directory: DirectoryPage, in_place: list[Dispensary], stores: int, menu: MenuPage, interval: float
) -> list[str]:
    """`stores` is the site's own count for the place, or 0 where it gives none."""
    stores = stores or round(directory.total * len(in_place) / len(directory.stores))
    menus = max(1, round(stores * sum(store.menu_status == "pending" for store in in_place) / len(in_place)))
    menu_pages = menus * ceil(menu.total / max(1, len(menu.items)))
    least = ceil(directory.total / len(directory.stores)) + stores + menu_pages
    requests = {"none": least, "auto": least + menu_pages, "all": least + menus * menu.total}
    return [
        f"A full crawl: about {stores:,} stores, {menus:,} menus and {menus * menu.total:,} products. "
        "This is rough, as it scales up one page of the directory and one menu.",
        *(
            f"  --details {details:5}{count:>9,} requests, {duration(count * interval)} at this rate"
            for details, count in requests.items()
        ),
    ]


def _fill_rates(subject: str, records: Sequence[object], usual: dict[str, float]) -> Iterator[Finding]:
    if records:
        rates = {name: sum(getattr(record, name) is not None for record in records) / len(records) for name in usual}
        low = [name for name in usual if rates[name] < usual[name]]
        if fine := [f"{name} {rate:.0%}" for name, rate in rates.items() if name not in low]:
            yield Finding("ok", subject, f"filled: {', '.join(fine)}")
        for name in low:
            yield Finding(
                "odd", subject, f"{name} is filled in {rates[name]:.0%} of rows; {usual[name]:.0%} or more is usual"
            )


def _surprises(subject: str, notes: set[str], reject_reasons: list[str]) -> Iterator[Finding]:
    yield from (Finding("odd", subject, note) for note in sorted(notes))
    for reason, count in Counter(reject_reasons).most_common(5):
        yield Finding("odd", subject, f"{count} rejected: {reason}")
