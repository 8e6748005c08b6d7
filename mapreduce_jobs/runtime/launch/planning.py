"""Look at the input and the user's files before any task starts, and write the plan."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.listings import LISTINGS
from mapreduce_jobs.runtime.engine.inputs import open_parquet, read_batches
from mapreduce_jobs.runtime.engine.plan import Plan
from mapreduce_jobs.steps.choosing import ELSEWHERE, usual_sectors
from mapreduce_jobs.steps.survey import COLUMNS as SURVEYED
from mapreduce_jobs.steps.survey import survey

# A reducer holds one bucket in memory, so buckets grow in number with the input and not in size.
BUCKET_ROWS = 36_000
BUCKET_BYTES = 48 << 20
SMALLEST_BUCKET_ROWS = 2_000
SAMPLE_STEP = 97
MOST_IDS_CHECKED = 5_000_000  # more would not fit in the submitter's memory, and are left to a shuffle


def make_plan(files: list[str], tasks: int, attached: Mapping[str, Path]) -> tuple[Plan, int]:
    """The plan for `tasks` reducers at once, and the number of rows in the files."""
    rows = size = 0
    sample, every_id = [], []
    for name in files:
        parquet = open_parquet(name)
        rows += parquet.metadata.num_rows
        size += sum(parquet.metadata.row_group(n).total_byte_size for n in range(parquet.num_row_groups))
        for batch in parquet.iter_batches(columns=["listing_id"]):
            sample.append(batch["listing_id"][::SAMPLE_STEP].cast(pa.string()))
            every_id += [batch["listing_id"].cast(pa.string())] if rows <= MOST_IDS_CHECKED else []
    tasks = max(1, min(tasks, rows // SMALLEST_BUCKET_ROWS))
    buckets = tasks * math.ceil(max(1, rows / BUCKET_ROWS, size / BUCKET_BYTES) / tasks)
    ids = pc.drop_null(pa.chunked_array(sample, pa.string())).sort()
    plan = Plan(buckets, [ids[len(ids) * n // buckets].as_py() for n in range(1, buckets) if len(ids)])
    plan.ids_are_unique = pc.count_distinct(pa.chunked_array(every_id, pa.string())).as_py() == rows
    del every_id
    pa.default_memory_pool().release_unused()  # the tasks need it more
    for name, source in attached.items():
        plan.attach(name, source)
    found = survey(batch for name in files for batch in read_batches(name, SURVEYED))
    plan.files |= {name: content.hex() for name, content in found.items()}
    return plan, rows


def plan_sectors(files: list[str], stated: str | None, words: Path | None) -> dict[str, str]:
    """The sector of each store's rows that do not show their own."""

    def read(columns: list[str]) -> Iterator[pa.Table]:
        return (LISTINGS.conform(rows) for name in files for rows in read_batches(name, columns))

    return {ELSEWHERE: stated} if stated else usual_sectors(read, words)
