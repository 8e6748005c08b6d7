"""What a ledger adds up to: the crawl's part of the manifest."""

from collections import Counter
from importlib.metadata import version
from typing import Any

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.storage.run import Manifest

# Facts that the manifest repeats as they are. With the archive, they are enough to rebuild a lost ledger.
SHOWN_FACTS = (
    *("status", "message", "synthetic", "started_at", "finished_at"),
    *("options", "scope", "team", "merged", "detail_notes"),
)

# One menu without the first kind is odd. Small stores do lack the others, so only a whole crawl without them is.
VITAL_COLUMNS = ("name", "price", "category")
USUAL_COLUMNS = ("brand", "size", "thc", "strain_name")
MANY_GONE = 5


def tally(ledger: Ledger) -> Manifest:
    entries = [entry for entry in ledger.stores() if entry.is_mine]
    store_list = ledger.store_list()
    warnings = [*(store_list.notes if store_list else []), *_warnings(entries)]
    if store_list and store_list.shortfall:
        warnings.insert(0, f"The listing is incomplete: {store_list.shortfall}.")
    return {
        "tool_version": version("leafly-crawler"),
        "kind": "crawl",
        **{name: ledger.fact(name) for name in SHOWN_FACTS},
        "counts": _counts(entries) | {"requests": ledger.request_count()},
        "details": _details(ledger),
        "listing_complete": store_list is not None and store_list.shortfall is None,
        "problems": [_problem(entry) for entry in entries if entry.is_troubled or entry.store.menu_status == "pending"],
        "warnings": warnings,
    }


def verdict(ledger: Ledger, menus_asked_for: bool = True) -> tuple[str, str | None]:
    """The status and message of a crawl that nothing stopped."""
    entries = [entry for entry in ledger.stores() if entry.is_mine]
    counts, store_list = _counts(entries), ledger.store_list()
    if drifted := next((entry for entry in entries if entry.has_drifted), None):
        return "drifted", f"At {drifted.slug}, {drifted.store.menu_status_reason}."
    if sum(entry.is_forbidden for entry in entries) == counts["stores_with_menu"] > 1:
        return "blocked", "The site refused every store with a menu."
    if counts["rows_fetched"] == counts["rows_rejected"] > 0:
        return "drifted", f"No menu item could be read: {_reject_reasons(entries).most_common(1)[0][0]}."
    if counts["stores_gone"] >= MANY_GONE and not counts["stores_with_menu"] and not ledger.fact("scope")["stores"]:
        return "drifted", "Every listed store with a menu is gone, so the site's addresses have probably changed."
    gaps = list((ledger.fact("merged") or {}).get("gaps", []))
    if store_list is None or store_list.shortfall:
        gaps.append("The listing is incomplete.")
    unread = counts["stores_pending"] if menus_asked_for else 0
    if short := counts["stores_incomplete"] + counts["stores_failed"] + unread:
        gaps.append(f"Menus that are not whole: {short:,} of {counts['stores_with_menu']:,}.")
    if gaps:
        return "partial", " ".join(gaps)
    return "complete" if menus_asked_for or (
        counts["stores_whole"] and not counts["stores_pending"]
    ) else "listed", None


def _counts(entries: list[StoreEntry]) -> dict[str, int]:
    statuses = Counter(entry.store.menu_status for entry in entries)
    rejected = _reject_reasons(entries).total()
    return {
        "stores_listed": len(entries),
        "stores_with_menu": len(entries) - statuses["no_menu"] - statuses["gone"],
        "stores_without_menu": statuses["no_menu"],
        "stores_gone": statuses["gone"],
        "stores_whole": statuses["complete"],
        "stores_incomplete": statuses["incomplete"],
        "stores_failed": statuses["failed"],
        "stores_pending": statuses["pending"],
        "items_expected": sum(entry.store.items_expected or 0 for entry in entries),
        "items_found": sum(entry.store.items_found or 0 for entry in entries),
        "rows_fetched": sum(entry.rows for entry in entries) + rejected,
        "rows_rejected": rejected,
    }


def _details(ledger: Ledger) -> dict[str, dict[str, int]]:
    wants_all = (ledger.fact("options") or {}).get("details") == "all"
    stages: dict[str, dict[str, int]] = {}
    for stage, outcome, is_needed, number in ledger.detail_counts():
        if outcome or is_needed or wants_all:
            counts = stages.setdefault(stage, dict.fromkeys(("filled", "nothing_new", "missing", "failed", "left"), 0))
            counts[outcome or "left"] += number
    return stages


def _problem(entry: StoreEntry) -> dict[str, Any]:
    store = entry.store
    return {
        "dispensary_id": store.dispensary_id,
        "slug": entry.slug,
        "menu_status": store.menu_status,
        "reason": store.menu_status_reason or "not read yet",
        "items_expected": store.items_expected,
        "items_found": store.items_found,
    }


def _reject_reasons(entries: list[StoreEntry]) -> Counter[str]:
    reasons: Counter[str] = Counter()
    for entry in entries:
        reasons.update(entry.rejected)
    return reasons


def _warnings(entries: list[StoreEntry]) -> list[str]:
    menus = sum(1 for entry in entries if entry.store.items_found)
    absent = Counter(name for entry in entries for name in entry.absent)
    warnings = [
        f"{name} is absent from every item of {absent[name]:,} of {menus:,} menus."
        for name in (*VITAL_COLUMNS, *USUAL_COLUMNS)
        if absent[name] and (name in VITAL_COLUMNS or absent[name] == menus)
    ]
    if (gone := _counts(entries)["stores_gone"]) >= max(MANY_GONE, len(entries) / 5):
        warnings.append(
            f"{gone:,} of {len(entries):,} stores are gone, which is suspiciously many. Check a few by hand."
        )
    if reasons := _reject_reasons(entries):
        commonest = "; ".join(f"{reason} ({number:,})" for reason, number in reasons.most_common(3))
        warnings.append(f"Rows set aside in raw/rejects: {reasons.total():,}. Commonest: {commonest}.")
    notes = Counter(note for entry in entries for note in entry.notes)
    return warnings + [f"At {number:,} of {len(entries):,} stores: {note}." for note, number in notes.most_common(50)]
