"""What a ledger adds up to: the crawl's part of the manifest."""

from collections import Counter
from dataclasses import replace
from importlib.metadata import version

from leafly_crawler.crawl.entries import StoreEntry
from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.crawl.plan import Plan
from leafly_crawler.storage.manifest import CrawlCounts, CrawlManifest, PageCounts, Problem, from_json

# Facts that the manifest repeats as they are. With the archive, they are enough to rebuild a lost ledger.
SHOWN_FACTS = (
    *("status", "message", "synthetic", "started_at", "finished_at"),
    *("options", "scope", "team", "merged", "detail_notes"),
)

# One menu without one of these is odd. Small stores do lack a plan's usual columns, so only a whole crawl without is.
VITAL_COLUMNS = ("name", "price", "category")
MANY_GONE = 5


def tally(plan: Plan, ledger: Ledger) -> CrawlManifest:
    entries = [entry for entry in ledger.stores() if entry.is_mine]
    directory = ledger.directory()
    warnings = [*(directory.notes if directory else []), *_warnings(entries)]
    if directory and directory.shortfall:
        warnings.insert(0, f"The directory of stores is incomplete: {directory.shortfall}.")
    facts = {name: fact for name in SHOWN_FACTS if (fact := ledger.fact(name)) is not None}
    return replace(
        from_json(facts, CrawlManifest),
        tool_version=version("leafly-crawler"),
        counts=replace(counts_of(entries), requests=ledger.request_count()),
        platforms=_platforms(plan, entries),
        shops=plan.shop_records(entries),
        details=_details(ledger),
        listing_complete=directory is not None and directory.shortfall is None,
        problems=[_problem(entry) for entry in entries if entry.is_troubled or entry.store.menu_status == "pending"],
        warnings=warnings,
    )


def counts_of(entries: list[StoreEntry]) -> CrawlCounts:
    statuses = Counter(entry.store.menu_status for entry in entries)
    rejected = reject_reasons(entries).total()
    return CrawlCounts(
        stores_listed=len(entries),
        stores_with_menu=len(entries) - statuses["no_menu"] - statuses["gone"],
        stores_without_menu=statuses["no_menu"],
        stores_gone=statuses["gone"],
        stores_whole=statuses["complete"],
        stores_incomplete=statuses["incomplete"],
        stores_failed=statuses["failed"],
        stores_pending=statuses["pending"],
        items_expected=sum(entry.store.items_expected or 0 for entry in entries),
        items_found=sum(entry.store.items_found or 0 for entry in entries),
        rows_fetched=sum(entry.rows for entry in entries) + rejected,
        rows_rejected=rejected,
    )


def _platforms(plan: Plan, entries: list[StoreEntry]) -> dict[str, int]:
    rows: Counter[str] = Counter()
    for entry in entries:
        if entry.rows:
            rows[plan.platform_of(entry.store)] += entry.rows
    return dict(rows.most_common())


def _details(ledger: Ledger) -> dict[str, PageCounts]:
    wants_all = (ledger.fact("options") or {}).get("details") == "all"
    stages: dict[str, Counter[str]] = {}
    for stage, outcome, is_needed, number in ledger.detail_counts():
        if outcome or is_needed or wants_all:
            stages.setdefault(stage, Counter())[outcome or "left"] += number
    return {stage: PageCounts(**outcomes) for stage, outcomes in stages.items()}


def _problem(entry: StoreEntry) -> Problem:
    store = entry.store
    unread = f"the site says {entry.doubt}, which is still to be confirmed" if entry.doubt else "not read yet"
    return Problem(
        dispensary_id=store.dispensary_id,
        slug=entry.slug,
        menu_status=store.menu_status,
        reason=store.menu_status_reason or unread,
        items_expected=store.items_expected,
        items_found=store.items_found,
    )


def reject_reasons(entries: list[StoreEntry]) -> Counter[str]:
    reasons: Counter[str] = Counter()
    for entry in entries:
        reasons.update(entry.rejected)
    return reasons


def _warnings(entries: list[StoreEntry]) -> list[str]:
    menus = sum(1 for entry in entries if entry.store.items_found)
    absent = Counter(name for entry in entries for name in entry.absent)
    warnings = [
        f"{name} is absent from every item of {absent[name]:,} of {menus:,} menus."
        for name in absent
        if name in VITAL_COLUMNS or absent[name] == menus
    ]
    if (gone := counts_of(entries).stores_gone) >= max(MANY_GONE, len(entries) / 5):
        warnings.append(
            f"{gone:,} of {len(entries):,} stores are gone, which is suspiciously many. Check a few by hand."
        )
    if reasons := reject_reasons(entries):
        commonest = "; ".join(f"{reason} ({number:,})" for reason, number in reasons.most_common(3))
        warnings.append(f"Rows put in raw/rejects: {reasons.total():,}. Commonest: {commonest}.")
    notes = Counter(note for entry in entries for note in entry.notes)
    return warnings + [f"At {number:,} of {len(entries):,} stores: {note}." for note, number in notes.most_common(50)]
