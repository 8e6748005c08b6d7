"""`leafly coverage` from end to end."""

from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.schema.coverage import COVERAGE_BY_COUNTY, LICENCE_MATCHES
from leafly_crawler.storage.any_table import read_any_table
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.manifest import CoverageRecord
from leafly_crawler.storage.run import Run
from leafly_crawler.study.coverage.comparison import Coverage, compare
from leafly_crawler.study.coverage.headers import header_test
from leafly_crawler.study.coverage.licences import Choices, read_licences
from leafly_crawler.study.coverage.selection import keep_active_stores, keep_state
from leafly_crawler.study.coverage.stores import collected_on, read_stores

MAX_BYTES = 100 * 2**20
MAX_ROWS = 100_000


def measure_coverage(run: Run, path: Path, choices: Choices) -> tuple[CoverageRecord, Coverage]:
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
        record = CoverageRecord(
            licences_file=path.name,
            licences_sha256=checksum(path),
            sheet=table.sheet,
            columns=listed.headers,
            states=listed.states,
            rows=listed.rows,
            counted=listed.kept,
            left_out=listed.left_out,
            **coverage.figures,
            notes=listed.notes,
            cautions=coverage.cautions,
        )
        made = {LICENCE_MATCHES: coverage.rows, COVERAGE_BY_COUNTY: coverage.counties}
        run.commit(record, {table.name: table.of_rows(rows) for table, rows in made.items() if rows})
    return record, coverage
