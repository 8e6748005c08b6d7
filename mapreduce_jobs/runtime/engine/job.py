"""An mrjob job that takes Parquet files of listings through a chain of stages."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar

from mrjob.protocol import TextValueProtocol
from mrjob.step import MRStep

from leafly_crawler.errors import switch_of
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.without_pandas import spare_pandas_import
from mapreduce_jobs.runtime.engine.base import Job
from mapreduce_jobs.runtime.engine.flow import Batches, Flow, JobPlan
from mapreduce_jobs.runtime.engine.inputs import read_batches
from mapreduce_jobs.runtime.engine.wire import COMPACT, BatchProtocol, decode, encode
from mapreduce_jobs.steps.features import load_usual_rules
from mapreduce_jobs.steps.row_sectors import SECTOR_NAMES
from mapreduce_jobs.steps.user_files import KEPT_OPTIONS

Lines = Iterator[tuple[str, bytes]]

COUNTERS = "rows"
ROWS_IN = "in"
BUCKETS_PER_REDUCER = 8  # a container takes longer to start than a bucket takes to reduce


class StagedJob(Job):
    INPUT_PROTOCOL = TextValueProtocol
    INTERNAL_PROTOCOL = OUTPUT_PROTOCOL = BatchProtocol

    RUNNERS: ClassVar = Job.RUNNERS | {"local": "mapreduce_jobs.runtime.engine.local:WarmLocalRunner"}

    LAST_STAGE: str

    started_workers: Sequence[Any] = ()  # for the local runner, which starts any more that it needs
    codec = COMPACT

    @classmethod
    def load_rules(cls) -> None:
        """Import what most tasks will need, as a worker can while it waits for its first."""
        spare_pandas_import()
        load_usual_rules()

    def configure_args(self) -> None:
        super().configure_args()
        add = self.arg_parser.add_argument
        add("--tables", type=Path, help="folder for the Parquet tables (default: --output-dir, else output/JOB)")
        for option, held in KEPT_OPTIONS.items():
            add(switch_of(option), type=Path, help=f"your {held}, in place of the built-in ones")
        add("--sector", choices=SECTOR_NAMES, help="for rows that do not show theirs (default: their store's)")
        self.add_passthru_arg("--stages", help="set by the job, for its tasks")
        self.add_file_arg("--plan", help="set by the job, for its tasks")

    def steps(self) -> list[MRStep]:
        count = len(self.flow.steps) + 1
        reducers = [{"reducer": partial(self.reduce_bucket, n), "reducer_final": self.flush} for n in range(count)]
        return [
            MRStep(mapper=self.read_file, mapper_final=self.flush, **reducers[0]),
            *(MRStep(**r) for r in reducers[1:]),
        ]

    def reducers(self) -> int:
        buckets = self.flow.plan.buckets
        return min(buckets, max(self.options.num_cores or 2, buckets // BUCKETS_PER_REDUCER))

    def task_arguments(self) -> list[str]:
        return ["--stages", self.options.stages, "--plan", self.options.plan]

    def _runner_kwargs(self) -> dict[str, Any]:
        return super()._runner_kwargs() | ({"job": self} if self.options.runner == "local" else {})

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.options.stages.split(","), JobPlan.load(Path(self.options.plan)))

    def read_file(self, _: None, name: str) -> Lines:
        for rows in read_batches(name):
            self.increment_counter(COUNTERS, ROWS_IN, len(rows))
            yield from self._encoded(self.flow.start(LISTINGS.conform(rows)))

    def reduce_bucket(self, step: int, key: str, payloads: Iterable[bytes]) -> Lines:
        if not self.flow.reads(step, key):
            yield from ((key, payload) for payload in payloads)
            return
        for name, table in self.flow.reduce(step, key, map(decode, payloads)):
            if step == len(self.flow.steps):
                self.increment_counter(COUNTERS, name.partition(":")[0], len(table))
            yield name, encode(table, self.codec)

    def flush(self) -> Lines:
        return self._encoded(self.flow.flush())

    def _encoded(self, batches: Batches) -> Lines:
        return ((key, encode(table, self.codec)) for key, table in batches)
