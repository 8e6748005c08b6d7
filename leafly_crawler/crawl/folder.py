"""A crawl's folder for those who read it."""

from contextlib import ExitStack

from leafly_crawler.crawl.ledger import Ledger, ledger_path, open_ledger
from leafly_crawler.crawl.raw_parts import publish
from leafly_crawler.crawl.tally import tally
from leafly_crawler.errors import InputError
from leafly_crawler.storage.archive import Archive
from leafly_crawler.storage.run import Run


def write_out(run: Run, ledger: Ledger) -> None:
    publish(run, ledger)
    run.update_manifest(tally(ledger))


def close_out(run: Run, ledger: Ledger) -> None:
    """Leave the folder whole and current. For the holder of the crawl's lock, when no more is being fetched."""
    Archive(run).mend(ledger.last_archived(), ledger.log_request)
    write_out(run, ledger)
    ledger.note(is_settled=True)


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
