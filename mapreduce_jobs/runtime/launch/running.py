"""Run a job on any runner, bring its tables back, and check that every row is accounted for."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
from mrjob.step import StepFailedException

from leafly_crawler.errors import LeaflyError
from mapreduce_jobs.runtime.engine.inputs import open_parquet, write_input
from mapreduce_jobs.runtime.engine.job import COUNTERS, ROWS_IN, StagedJob
from mapreduce_jobs.runtime.engine.worker import Worker
from mapreduce_jobs.runtime.launch.collecting import output_of, write_tables
from mapreduce_jobs.runtime.launch.planning import make_plan, plan_sectors
from mapreduce_jobs.steps.stages import ROWS, stages_between, tables_of
from mapreduce_jobs.steps.summaries.tables import ONLY_WHEN_FILLED
from mapreduce_jobs.steps.user_files import CORRECTIONS, WORDS, Given, check_files, files_for_tasks


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True)
class Launch:
    """How to run a job: mrjob's own switches, the user's files, and the sector of rows that show none."""

    switches: list[str]
    cores: int
    words: Path | None = None
    dose_limits: Path | None = None
    sector: str | None = None
    corrections: Path | None = None
    dropped: frozenset[str] = frozenset()  # the options whose files the run is to forget
    started_workers: Sequence[Worker] = ()

    @property
    def given(self) -> Given:
        files = {WORDS: self.words, "dose_limits": self.dose_limits, CORRECTIONS: self.corrections}
        return {name: path for name, path in files.items() if path}

    def check(self) -> None:
        check_files(self.given)


def run_tables(job_class: type[StagedJob], files: list[str], launch: Launch, out: Path) -> dict[str, int]:
    """Write the job's tables into the empty folder `out`. Returns the number of rows in each."""
    stages = stages_between(open_parquet(files[0]).schema_arrow.names if files else [], job_class.LAST_STAGE)
    with ThreadPoolExecutor(1) as beside:  # both readings of the input are Arrow's work, so they can share the wait
        sectors = beside.submit(plan_sectors, files, launch.sector, launch.words) if "clean" in stages else None
        plan, rows_in = make_plan(files, launch.cores, files_for_tasks(launch.given))
        plan.usual_sectors = sectors.result() if sectors else {}
    pa.default_memory_pool().release_unused()  # the tasks need it more
    # The work goes beside the output, because /tmp is often small or held in memory. The plan does not,
    # because mrjob reads a # in its path as syntax.
    with TemporaryDirectory(prefix=".work-", dir=out.resolve()) as folder, TemporaryDirectory() as plain_folder:
        work, plan_path = Path(folder), Path(plain_folder, "plan.json")
        plan.save(plan_path)
        switches = [*launch.switches, "--stages", ",".join(stages) or "none"]
        job = job_class([*switches, "--plan", str(plan_path), str(work / "files.txt")])
        job.started_workers = launch.started_workers
        write_input(files, work / "files.txt", embed=job.on_cluster)
        if not job.on_cluster:
            job.options.local_tmp_dir = job.options.local_tmp_dir or folder
        with _explaining_failure(), job.make_runner() as runner:
            runner.run()
            counted = _counted(runner.counters())
            tables = write_tables(tables_of(stages), output_of(runner, work), out, launch.cores)
    _check_counts(rows_in, counted, {name: table.received for name, table in tables.items()})
    written = {name: table.rows for name, table in tables.items()}
    for name in ONLY_WHEN_FILLED & written.keys():
        if not written[name]:
            (out / f"{name}.parquet").unlink()
            del written[name]
    return written


def _counted(counters_by_step: list[dict[str, dict[str, int]]]) -> Counter[str]:
    return sum((Counter(step.get(COUNTERS, {})) for step in counters_by_step), Counter())


def _check_counts(rows_in: int, counted: Counter[str], received: dict[str, int]) -> None:
    accounted = sum(received.get(name, 0) for name in (ROWS, "rejects", "duplicates"))
    if accounted != rows_in:
        raise LeaflyError(f"{rows_in:,} rows went in and {accounted:,} came out, so no table was replaced.")
    if counted != Counter(received | {ROWS_IN: rows_in}):
        raise LeaflyError(f"The tasks counted {dict(counted)} rows, but {received} came back. No table was replaced.")


@contextmanager
def _explaining_failure() -> Iterator[Any]:
    """mrjob logs a failed task's traceback and raises without it; put the two together."""
    handler = logging.StreamHandler(errors := StringIO())
    handler.setLevel(logging.ERROR)
    logging.getLogger("mrjob").addHandler(handler)
    try:
        yield
    except StepFailedException as failure:
        raise LeaflyError(f"A task failed, so no table was replaced. {failure}\n{errors.getvalue()}") from None
    finally:
        logging.getLogger("mrjob").removeHandler(handler)
