"""A run's validation on disk: three tables, and a record that says which rows and rules were measured."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.schema.validation import VALIDATION_TABLES
from leafly_crawler.storage.clock import now
from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.run import Run
from leafly_crawler.study.coverage.record import rows_digest

Record = dict[str, Any]
_CODERS = {1: "One coder", 2: "Two coders", 3: "Three coders"}
_MEASURED = (
    "rules_version",
    "words_digest",
    "sector_option",
)  # what decides the rules' answers, of the record of processing


def install(run: Run, record: Record, rows: Mapping[str, list[Record]]) -> Record:
    with run.scratch() as folder:
        drafts = {run.tables / f"{table.name}.parquet": folder / table.name for table in VALIDATION_TABLES}
        for table in VALIDATION_TABLES:
            made = pa.Table.from_pylist(rows[table.name], table.arrow)
            order = [(name, "ascending") for name in table.key]
            pq.write_table(made.sort_by(order), folder / table.name, compression="zstd")
        run.refuse_if_in_the_way(*drafts)
        sums = {path.stem: checksum(draft) for path, draft in drafts.items()}
        record = record | _subject(run) | {"finished_at": now(), "tables": sums}
        # Recorded first: after a kill among the renames, an old table fails its checksum.
        run.update_manifest({"validation": record})
        run.install(drafts)
    return record


def current_validation(run: Run) -> Record | None:
    """The record, unless the run's rows or rules have changed since. Corrections change neither."""
    record: Record | None = run.read_manifest().get("validation")
    return record if record and all(record.get(key) == value for key, value in _subject(run).items()) else None


def drop_stale_validation(run: Run) -> list[str]:
    """Returns lines for the user."""
    if not run.read_manifest().get("validation") or current_validation(run):
        return []
    run.remove(*(run.tables / f"{table.name}.parquet" for table in VALIDATION_TABLES))
    run.update_manifest({"validation": None})
    return ["The rows or rules have changed since they were validated. Give the sheets to leafly validate again."]


def validation_sentence(record: Record) -> str:
    """For a methods paragraph."""
    coders, fields = len(record["coders"]), record["fields"]
    sample = (
        f"a random sample of {record['listings']:,} of {record['population']:,} listings, stratified by product form "
        f"(seed {', '.join(map(str, record['seeds']))}), on sheets that did not show the rules' answers"
        if record["seeds"]
        else f"{record['listings']:,} listings of the researchers' own choosing"
    )
    sentences = [f"{_CODERS.get(coders, f'A team of {coders}')} coded {sample}."]
    if kappas := {name: row["kappa"] for name, row in fields.items() if row.get("kappa") is not None}:
        low, high = min(kappas.values()), max(kappas.values())
        span = (
            f"was {low:.2f}"
            if low == high
            else f"ran from {low:.2f} ({min(kappas, key=kappas.__getitem__)}) to {high:.2f}"
        )
        sentences.append(f"Of these, {record['listings_coded_twice']:,} were coded more than once, and kappa {span}.")
    else:
        sentences.append("Agreement between coders was not measured.")
    if settled := record["settled"]:
        sentences.append(f"The researchers settled {settled:,} of the answers afterwards.")
    if tied := record["tied"]:
        sentences.append(f"The coders were tied on {tied:,} of the answers, and there each counted equally.")
    scores = [
        f"{name} {as_percent(row, 'precision')} and {as_percent(row, 'recall')}"
        for name, row in fields.items()
        if row["by_rules"] or row["by_coders"]
    ]
    sentences.append(
        f"The {'weighted' if record['seeds'] else 'unweighted'} precision and recall of the rules (version "
        f"{record['rules_version']}, before any correction), with 95% intervals, were: {'; '.join(scores)}."
    )
    return " ".join(sentences + record["cautions"])


def as_percent(row: Record, name: str) -> str:
    if row.get(name) is None:
        return "undefined"
    value, low, high = (100 * row[key] for key in (name, f"{name}_low", f"{name}_high"))
    return f"{value:.1f}% ({low:.1f} to {high:.1f})"


def _subject(run: Run) -> Record:
    process = run.read_manifest().get("process") or {}
    return {key: process.get(key) for key in _MEASURED} | {"raw_digest": rows_digest(run)}
