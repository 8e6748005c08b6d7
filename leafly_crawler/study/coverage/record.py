"""A run's coverage on disk: two tables, and a record in the manifest that says which rows they were made from."""

from typing import Any

from leafly_crawler.schema.coverage import COVERAGE_TABLES
from leafly_crawler.storage.run import Run

Record = dict[str, Any]


def rows_digest(run: Run) -> str | None:
    return run.raw_digest() or (run.read_manifest().get("process") or {}).get("raw_digest")


def current_coverage(run: Run) -> Record | None:
    """The record, unless the run's rows have changed since it was made."""
    record: Record | None = run.read_manifest().get("coverage")
    return record if record and record["raw_digest"] == rows_digest(run) else None


def drop_stale_coverage(run: Run) -> list[str]:
    """Returns lines for the user."""
    if not (record := run.read_manifest().get("coverage")) or current_coverage(run):
        return []
    run.remove(*(run.tables / f"{table.name}.parquet" for table in COVERAGE_TABLES))
    run.update_manifest({"coverage": None})
    return [f"The rows have changed since they were matched to {record['licences_file']}. Run leafly coverage again."]


def coverage_sentence(record: Record) -> str:
    """For a methods paragraph."""
    of_state = f" in {', '.join(record['states'])}" if record["states"] else ""
    return (
        f"Of {record['licences']:,} active store licences{of_state} ({record['licences_file']}), "
        f"{record['licences_matched']:,} ({record['share']:.1%}) were matched to a store in the data"
        f"{'; this is a lower bound, as addresses were lacking' if record['is_lower_bound'] else ''}."
    )
