"""A crawl's folder for those who read it."""

from contextlib import ExitStack

from leafly_crawler.crawl.ledger import Ledger, ledger_path, open_ledger
from leafly_crawler.crawl.plans import plan_of
from leafly_crawler.crawl.raw_parts import publish
from leafly_crawler.crawl.tally import tally
from leafly_crawler.errors import InputError
from leafly_crawler.storage.archive import Archive
from leafly_crawler.storage.manifest import CrawlManifest
from leafly_crawler.storage.run import Run


def write_out(run: Run, ledger: Ledger) -> CrawlManifest:
    publish(run, ledger)
    manifest = tally(plan_of(ledger), ledger)
    run.write_manifest(manifest)
    return manifest


def close_out(run: Run, ledger: Ledger) -> CrawlManifest:
    """Leave the folder whole and current. For the holder of the crawl's lock, when no more is being fetched."""
    Archive(run).mend(ledger.last_archived(), ledger.log_request)
    manifest = write_out(run, ledger)
    ledger.note(is_settled=True)
    return manifest


def settle(run: Run) -> None:
    """Bring raw/, the archive and the manifest up to date after a kill. A running crawl sees to them itself."""
    if not ledger_path(run).exists():
        return
    with ExitStack() as held:
        try:
            held.enter_context(run.locked("crawl"))
        except InputError:
            return
        run.upgrade()
        ledger = held.enter_context(open_ledger(run))
        if ledger.fact("scope") and not ledger.fact("is_settled"):
            close_out(run, ledger)
