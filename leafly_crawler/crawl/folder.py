"""A crawl's folder for those who read it: raw/ and the manifest, as copies of what the ledger holds."""

import hashlib
import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.crawl.details import filled
from leafly_crawler.crawl.ledger import Ledger, ledger_path, open_ledger
from leafly_crawler.crawl.plans import plan_of
from leafly_crawler.crawl.status import tally
from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.rejects import REJECTS
from leafly_crawler.storage.archive import Archive
from leafly_crawler.storage.formats import listings_in_ledger
from leafly_crawler.storage.manifest import CrawlManifest
from leafly_crawler.storage.parts import from_parquet, to_parquet, to_table
from leafly_crawler.storage.run import Run


def write_out(run: Run, ledger: Ledger) -> CrawlManifest:
    _publish(run, ledger)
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


def publish_menu(run: Run, ledger: Ledger, slug: str) -> None:
    if content := ledger.menu(slug).listings:
        rows = listings_in_ledger(content)
        content = to_parquet(filled(rows, ledger) if ledger.stages_with_values() else rows)
        with run.replacing(_part(run, slug)) as draft:
            draft.write_bytes(content)
    ledger.mark_published(slug)


def _publish(run: Run, ledger: Ledger) -> None:
    """Make raw/ say what the ledger says."""
    entries = [entry for entry in ledger.stores() if entry.is_mine]
    wanted = {_part(run, entry.slug): entry.slug for entry in entries if entry.rows}
    current = ledger.published()
    for path, slug in wanted.items():
        if slug not in current or not run.is_intact(path):
            publish_menu(run, ledger, slug)
    run.remove(*set(run.parts(run.raw_products)) - set(wanted))
    if not wanted:
        _write(run, run.raw_products / "empty.parquet", LISTINGS, [])
    stores = to_table(DISPENSARIES, [entry.store for entry in entries])
    _write(run, run.raw_dispensaries / "stores.parquet", DISPENSARIES, [stores])

    def rejects() -> Iterable[pa.Table]:
        if directory := ledger.directory():
            yield to_table(REJECTS, directory.rejects)
        yield from (from_parquet(ledger.menu(entry.slug).rejects) for entry in entries if entry.rejected)

    _write(run, run.raw_rejects / "rejects.parquet", REJECTS, rejects())


def _part(run: Run, slug: str) -> Path:
    readable = "-".join(re.findall("[a-z0-9]+", slug.lower()))[:60]
    return run.raw_products / f"{readable}-{hashlib.sha256(slug.encode()).hexdigest()[:10]}.parquet"


def _write(run: Run, path: Path, table: Table, batches: Iterable[pa.Table]) -> None:
    written = pa.BufferOutputStream()
    with pq.ParquetWriter(written, table.arrow, compression="zstd") as writer:
        for batch in batches:
            writer.write_table(batch)
    content = bytes(written.getvalue())
    if not path.exists() or path.read_bytes() != content:
        with run.replacing(path) as draft:
            draft.write_bytes(content)
