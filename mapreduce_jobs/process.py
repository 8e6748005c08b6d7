"""`leafly process`: a run's raw/ through every stage as one job, into its tables/."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.rejects import REJECTS
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.manifest import ProcessRecord
from leafly_crawler.storage.run import Run
from leafly_crawler.storage.without_pandas import spare_pandas_import
from mapreduce_jobs.aggregate import Aggregate
from mapreduce_jobs.runtime.engine.base import LOCAL_TASK_ENVIRONMENT
from mapreduce_jobs.runtime.engine.worker import Worker
from mapreduce_jobs.runtime.launch.collecting import write_batches
from mapreduce_jobs.runtime.launch.kept_files import OwnFiles, given_files, kept_files, place_of
from mapreduce_jobs.runtime.launch.running import Launch, run_tables
from mapreduce_jobs.runtime.launch.subsets import parents_processing, write_inherited_tables
from mapreduce_jobs.steps.cleaning.places import clean_stores
from mapreduce_jobs.steps.cleaning.screening import split_duplicates
from mapreduce_jobs.steps.features import rules_version
from mapreduce_jobs.steps.run_sectors import sectors_of, tables_that_apply
from mapreduce_jobs.steps.user_files import WORDS, words_digest

# Below this, starting a process for each task takes longer than the work.
INLINE_ROWS = 5_000
BY_STORE = "auto"  # the --sector that undoes an earlier one


@contextmanager
def with_started_workers(launch: Launch) -> Iterator[Launch]:
    """Start the local runner's processes ahead of the job, so that they load while this one does other work."""
    with ExitStack() as running:
        workers = []
        for _ in range(launch.cores):
            workers.append(Worker(Aggregate, LOCAL_TASK_ENVIRONMENT))
            running.callback(workers[-1].stop)
        yield replace(launch, started_workers=workers)


def process_run(run: Run, runner: str | None, launch: Launch) -> ProcessRecord:
    """Replace the run's tables. Returns what the manifest now says under `process`."""
    spare_pandas_import()
    rows = run.check_raw()
    manifest, raw_digest = run.read_manifest(), run.raw_digest()
    parent = parents_processing(manifest, launch)
    files = [str(part.resolve()) for part in run.parts(run.raw_products)]
    runner = runner or ("inline" if rows <= INLINE_ROWS else "local")
    if runner != "inline":
        print(f"Processing {rows:,} rows with the {runner} runner.", file=sys.stderr)
    launch = replace(launch, switches=["-r", runner, "--num-cores", str(launch.cores), *launch.switches])
    sector = launch.sector or (manifest.process.sector_option if manifest.process else None)
    launch = replace(launch, sector=None if sector == BY_STORE else sector)
    own = _own_files(run, launch, ["dose_limits"] if parent else [WORDS, "dose_limits"])
    with run.scratch() as draft:
        for files_of_option in own.values():
            files_of_option.copy(draft / "inputs")
        copies = {option: draft / "inputs" / place_of(option) for option in own}
        launch = replace(launch, words=copies.get(WORDS), dose_limits=copies.get("dose_limits"))
        written = run_tables(Aggregate, files, launch, draft)
        if parent:
            written |= write_inherited_tables(run, draft)
        earlier = run.read_raw(REJECTS)
        rejects = pa.concat_tables([earlier, pq.ParquetFile(draft / "rejects.parquet").read()])
        write_batches("rejects", [rejects], draft)
        stores, _ = split_duplicates(clean_stores(run.read_raw(DISPENSARIES)), "dispensary_id")
        write_batches("dispensaries", [stores], draft)
        rejected = written["rejects"] + len(earlier.filter(pc.equal(earlier["kind"], "listing")))
        products = pq.ParquetFile(draft / "products.parquet").read(["sector", "flags"])
        sectors = _counts(products["sector"])
        present = sectors_of(sectors)
        record = ProcessRecord(
            rows_in=written["products"] + rejected + written["duplicates"],  # run_tables checked it against raw/
            rows_out=written["products"],
            rejected=rejected,
            duplicates=written["duplicates"],
            sectors=sectors,
            sector_option=launch.sector,
            flags=_counts(pc.list_flatten(products["flags"])),
            source_status=manifest.status,
            runner=runner,
            rules_version=rules_version(present),
            words=own[WORDS].origin if WORDS in own else None,
            words_digest=words_digest(launch.words, present),
            dose_limits=own["dose_limits"].origin if "dose_limits" in own else None,
            inputs={place: checksum(draft / "inputs" / place) for each in own.values() for place in each.files},
            raw_digest=raw_digest,
        )
        if parent:
            record.rules_version, record.sector_option = parent.rules_version, parent.sector_option
            record.words, record.words_digest = parent.words, parent.words_digest
        names = tables_that_apply(sorted(path.stem for path in draft.glob("*.parquet")), present)
        inputs = {run.inputs / place: draft / "inputs" / place for place in record.inputs}
        run.commit(record, {name: draft / f"{name}.parquet" for name in names}, inputs)
    run.remove(*set(run.written(run.inputs)) - set(inputs))
    return record


def _own_files(run: Run, launch: Launch, options: list[str]) -> dict[str, OwnFiles]:
    """For each option, the files that are given now, or else those that the run keeps."""
    found = {}
    for option in options:
        if option in launch.given:
            found[option] = given_files(option, launch.given[option])
        elif option not in launch.dropped and (kept := kept_files(run, option)):
            found[option] = kept
    return {option: own for option, own in found.items() if own.files}


def _counts(values: pa.ChunkedArray) -> dict[str, int]:
    return dict(sorted((entry["values"], entry["counts"]) for entry in pc.value_counts(values).to_pylist()))
