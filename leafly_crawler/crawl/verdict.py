"""The status of a crawl that nothing stopped."""

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.crawl.readings import store_task
from leafly_crawler.crawl.scope import Scope
from leafly_crawler.crawl.tally import MANY_GONE, counts_of, reject_reasons

Verdict = tuple[str, str | None]  # a status and its message


def verdict(ledger: Ledger, menus_asked_for: bool = True) -> Verdict:
    entries = [entry for entry in ledger.stores() if entry.is_mine]
    scope, counts, directory = Scope(**ledger.fact("scope")), counts_of(entries), ledger.directory()
    if not scope.is_one_site:
        failure = _no_shop_read(entries)
    else:
        failure = _drift(scope, entries, counts) or _nothing_read(ledger, scope, entries)
    if failure:
        return failure
    gaps = list((ledger.fact("merged") or {}).get("gaps", []))
    if directory is None or directory.shortfall:
        gaps.append("The directory of stores is incomplete.")
    unread = counts["stores_pending"] if menus_asked_for else 0
    if short := counts["stores_incomplete"] + counts["stores_failed"] + unread:
        noun = "Menus" if scope.is_one_site else "Shops"
        gaps.append(f"{noun} that are not whole: {short:,} of {counts['stores_with_menu']:,}.")
    if gaps:
        return "partial", " ".join(gaps)
    is_complete = menus_asked_for or (counts["stores_whole"] and not counts["stores_pending"])
    return "complete" if is_complete else "listed", None


def _drift(scope: Scope, entries: list[StoreEntry], counts: dict[str, int]) -> Verdict | None:
    if drifted := next((entry for entry in entries if entry.has_drifted), None):
        return "drifted", f"At {drifted.slug}, {drifted.store.menu_status_reason}."
    if counts["rows_fetched"] == counts["rows_rejected"] > 0:
        return "drifted", f"No menu item could be read: {reject_reasons(entries).most_common(1)[0][0]}."
    if counts["stores_gone"] >= MANY_GONE and not counts["stores_with_menu"] and not scope.stores:
        return "drifted", "Every listed store with a menu is gone, so the site's addresses have probably changed."
    return None


def _no_shop_read(entries: list[StoreEntry]) -> Verdict | None:
    """A shop's trouble is its own, and the crawl is `partial`, unless none gave a row or a usable answer."""
    shops = [entry for entry in entries if entry.store.menu_status != "gone"]
    if any(entry.rows or not (entry.is_forbidden or entry.about.get("is_down")) for entry in shops):
        return None
    if shops and all(entry.is_forbidden for entry in shops):
        return "blocked", "Every shop refused the crawler, or could not be reached."
    return ("failed", "No shop could be read.") if shops else None


def _nothing_read(ledger: Ledger, scope: Scope, entries: list[StoreEntry]) -> Verdict | None:
    """`partial` says that there is something to go on with."""
    with_menu = [entry for entry in entries if entry.store.menu_status not in ("no_menu", "gone")]
    is_all_refused = all(entry.is_forbidden for entry in with_menu)
    if is_all_refused and len(with_menu) > 1:
        return "blocked", "Every store with a menu was refused."
    failed = [entry for entry in entries if entry.store.menu_status == "failed"]
    has_answer = any(entry.page_read and entry.store.menu_status != "gone" for entry in entries)
    if has_answer or not ledger.request_count(store_task("")):
        return None
    if failed and len(failed) == len(with_menu):
        first = f"At {failed[0].slug}: {failed[0].store.menu_status_reason}."
        return "blocked" if is_all_refused else "failed", f"No store could be read. {first}"
    if scope.stores and len(scope.stores) == sum(entry.store.menu_status == "gone" for entry in entries) > 1:
        return "failed", "None of the stores of your list was found. Check their addresses."
    return None
