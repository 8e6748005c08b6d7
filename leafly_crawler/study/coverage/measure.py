"""`leafly coverage` from end to end."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.schema.coverage import COVERAGE_BY_COUNTY, COVERAGE_TABLES, LICENCE_MATCHES
from leafly_crawler.storage.any_table import read_any_table
from leafly_crawler.storage.clock import now
from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.run import Run
from leafly_crawler.study.coverage.comparison import Coverage, compare
from leafly_crawler.study.coverage.headers import header_test
from leafly_crawler.study.coverage.licences import Choices, read_licences
from leafly_crawler.study.coverage.record import Record, rows_digest
from leafly_crawler.study.coverage.selection import keep_active_stores, keep_state
from leafly_crawler.study.coverage.stores import collected_on, read_stores

MAX_BYTES = 100 * 2**20
MAX_ROWS = 100_000


def measure_coverage(run: Run, path: Path, choices: Choices) -> tuple[Record, Coverage]:
    run.read_manifest()
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 2**20} MB, far more than a state's list of licences.")
    table = read_any_table(path, header_test(choices.columns), choices.encoding, choices.sheet)
    if len(table.rows) > MAX_ROWS:
        raise InputError(f"{path} has over {MAX_ROWS:,} rows. Keep those of one state.")
    listed = read_licences(table.header, [cells for _, cells in table.rows], choices)
    with run.locked("process"):
        stores = read_stores(run)
        keep_state(listed, choices.state, {store.site.state for store in stores} - {""})
        keep_active_stores(listed, choices, collected_on(run))
        coverage = compare(stores, listed)
        record = {
            "licences_file": path.name,
            "licences_sha256": checksum(path),
            "sheet": table.sheet,
            "columns": listed.headers,
            "states": listed.states,
            "rows": listed.rows,
            "counted": listed.kept,
            "left_out": listed.left_out,
            **coverage.figures,
            "notes": listed.notes,
            "cautions": coverage.cautions,
            "finished_at": now(),
            "raw_digest": rows_digest(run),
        }
        return _install(run, coverage, record), coverage


def _install(run: Run, coverage: Coverage, record: Record) -> Record:
    with run.scratch() as draft:
        drafts = {}
        for table, rows in ((LICENCE_MATCHES, coverage.rows), (COVERAGE_BY_COUNTY, coverage.counties)):
            if rows:
                path = drafts[run.tables / f"{table.name}.parquet"] = draft / f"{table.name}.parquet"
                made = pa.Table.from_pylist(rows, table.arrow).sort_by([(name, "ascending") for name in table.key])
                pq.write_table(made, path, compression="zstd")
        run.refuse_if_in_the_way(*drafts)
        record = record | {"tables": {path.stem: checksum(path) for path in drafts.values()}}
        # Recorded first: after a kill among the renames, an old table fails its checksum.
        run.update_manifest({"coverage": record})
        run.install(drafts)
    run.remove(*{run.tables / f"{table.name}.parquet" for table in COVERAGE_TABLES} - set(drafts))
    return record
