"""Look at the input and the user's files before any task starts, and write the plan."""

import math
from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.listings import LISTINGS
from mapreduce_jobs.runtime.engine.inputs import open_parquet, read_batches
from mapreduce_jobs.runtime.engine.plan import Plan
from mapreduce_jobs.steps.choosing import ELSEWHERE, usual_sectors
from mapreduce_jobs.steps.stages import text_key
from mapreduce_jobs.steps.survey import COLUMNS as SURVEYED
from mapreduce_jobs.steps.survey import survey

# A reducer holds one bucket in memory, so buckets grow in number with the input and not in size.
BUCKET_ROWS = 36_000
BUCKET_BYTES = 48 << 20
SMALLEST_BUCKET_ROWS = 2_000
ROW_BYTES = 400  # besides its text
SAMPLE_STEP, MOST_SAMPLED = 97, 50_000
MOST_IDS_CHECKED = 5_000_000  # more would not fit in the submitter's memory, and are left to a shuffle

_SAMPLED = Table("", "", tuple(c for c in LISTINGS.columns if c.name in ("listing_id", "name", "description")))


def make_plan(files: list[str], tasks: int, attached: Mapping[str, Path]) -> tuple[Plan, int]:
    """The plan for `tasks` reducers at once, and the number of rows in the files."""
    rows = size = 0
    for name in files:
        metadata = open_parquet(name).metadata
        rows += metadata.num_rows
        size += sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups))
    plan, step = Plan(1, []), max(SAMPLE_STEP, rows // MOST_SAMPLED)
    ids: list[str] = []
    texts: list[str] = []
    every_id: list[pa.Array] = []
    for name in files:
        for batch in map(_SAMPLED.conform, read_batches(name, _SAMPLED.names)):
            sample = batch[::step]
            ids += sample["listing_id"].drop_null().to_pylist()
            texts += text_key(sample, plan).drop_null().to_pylist()
            every_id += batch["listing_id"].chunks if rows <= MOST_IDS_CHECKED else []
    # A file stores a repeated text once, and a bucket holds it for every row.
    size = max(size, rows * sum(map(len, texts)) // max(1, len(texts)))
    tasks = max(1, min(tasks, rows // SMALLEST_BUCKET_ROWS))
    plan.buckets = buckets = tasks * math.ceil(max(1, rows / BUCKET_ROWS, size / BUCKET_BYTES) / tasks)
    plan.boundaries, plan.text_boundaries = _boundaries(ids, buckets), _boundaries(texts, buckets)
    plan.ids_are_unique = pc.count_distinct(pa.chunked_array(every_id, pa.string())).as_py() == rows
    del every_id
    for name, source in attached.items():
        plan.attach(name, source)
    found = survey(batch for name in files for batch in read_batches(name, SURVEYED))
    plan.files |= {name: content.hex() for name, content in found.items()}
    return plan, rows


def _boundaries(sample: list[str], buckets: int) -> list[str]:
    """The keys that cut rows like the sample's into ranges of equal bytes."""
    keys = sorted(sample)
    ends = list(accumulate(ROW_BYTES + len(key) for key in keys))
    return [keys[bisect(ends, ends[-1] * n // buckets)] for n in range(1, buckets) if keys]


def plan_sectors(files: list[str], stated: str | None, words: Path | None) -> dict[str, str]:
    """The sector of each store's rows that do not show their own."""

    def read(columns: list[str]) -> Iterator[pa.Table]:
        return (LISTINGS.conform(rows) for name in files for rows in read_batches(name, columns))

    return {ELSEWHERE: stated} if stated else usual_sectors(read, words)
