"""Check raw/ against the journal and the manifest before anything is made from it."""

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.storage.run import Run


def check_raw(run: Run) -> int:
    """The number of listings in raw/, or an error that names what is missing and the command that mends it."""
    run.upgrade()
    manifest = run.read_manifest()
    is_crawl = manifest.get("kind") == "crawl"
    mend = f"Mend it with: leafly replay {quoted(run.path)}" if is_crawl else "Run the command that made it again."
    if not is_crawl and manifest.get("status") == "interrupted":
        raise InputError(f"{run.path} was interrupted while it was being written. {mend}")
    rows = 0
    for part in run.parts(run.raw):
        if not part.exists():
            raise InputError(f"{part} is missing. {mend}")
        try:
            held = pq.read_metadata(part).num_rows if run.is_intact(part) else None
        except (pa.ArrowException, OSError):
            held = None
        if held is None:
            raise InputError(f"{part} is damaged. {mend}")
        rows += held if part.parent == run.raw_products else 0
    counts = manifest.get("counts", {})
    if "rows_fetched" in counts and not run.is_locked("crawl"):  # a running crawl's manifest lags its parts
        if (expected := counts["rows_fetched"] - counts["rows_rejected"]) != rows:
            raise InputError(f"{run.raw_products} holds {rows:,} rows, and the manifest says {expected:,}. {mend}")
        if (counts.get("stores") or counts.get("stores_listed")) and not run.parts(run.raw_dispensaries):
            raise InputError(f"{run.raw_dispensaries} is missing. {mend}")
    return rows
