"""The status of a crawl that nothing stopped."""

from leafly_crawler.crawl.ledger import Ledger
from leafly_crawler.crawl.plan import Plan, Verdict
from leafly_crawler.crawl.tally import counts_of


def verdict(plan: Plan, ledger: Ledger, menus_asked_for: bool = True) -> Verdict:
    entries = [entry for entry in ledger.stores() if entry.is_mine]
    counts, directory = counts_of(entries), ledger.directory()
    if failure := plan.failure(ledger, entries):
        return failure
    gaps = list((ledger.fact("merged") or {}).get("gaps", []))
    if directory is None or directory.shortfall:
        gaps.append("The directory of stores is incomplete.")
    unread = counts.stores_pending if menus_asked_for else 0
    if short := counts.stores_incomplete + counts.stores_failed + unread:
        gaps.append(f"{plan.wording.unfinished} that are not whole: {short:,} of {counts.stores_with_menu:,}.")
    if gaps:
        return "partial", " ".join(gaps)
    is_complete = menus_asked_for or (counts.stores_whole and not counts.stores_pending)
    return "complete" if is_complete else "listed", None
