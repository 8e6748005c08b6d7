"""The map and reduce functions of a chain of stages, on Arrow tables and free of any runner.

A key is "<stream>:<bucket>". The stream "step<N>" holds the rows for step N. The last step sorts every other stream,
or summarises it if it is a slice, and the steps before pass those on unread.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from leafly_crawler.schema.arrays import Codes
from mapreduce_jobs.runtime.engine import buckets
from mapreduce_jobs.runtime.engine.plan import Plan
from mapreduce_jobs.steps.sorting import finished
from mapreduce_jobs.steps.stages import ROWS, STAGES, SUMMARISE, text_key

Batches = Iterator[tuple[str, pa.Table]]

# Rows wait until there are this many bytes, or the batches for each bucket would be tiny and many.
BUFFER_BYTES = 64 << 20
SLICE = "slice."


def shuffles(stages: Sequence[str], ids_are_unique: bool) -> list[list[str]]:
    """The stages of each step but the last."""
    steps: list[list[str]] = []
    for name in stages:
        if name in STAGES:
            # Screening brings equal ids together, and needs no shuffle of its own where there are none.
            if not steps or (STAGES[name].key and not (ids_are_unique and steps[-1] == ["screen"])):
                steps.append([])
            steps[-1].append(name)
    return steps


def _without_dictionaries(rows: pa.Table) -> pa.Table:
    """Each bucket's batch would carry a whole dictionary, and the shuffle grow with the square of the input."""
    plain = [
        column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
        for column in rows.columns
    ]
    return pa.table(plain, rows.column_names)


class Flow:
    def __init__(self, stages: Sequence[str], plan: Plan) -> None:
        self.plan = plan
        self.steps = shuffles(stages, plan.ids_are_unique)
        self.summarises = SUMMARISE in stages
        self.waiting: defaultdict[str, list[pa.Table]] = defaultdict(list)
        self.waiting_bytes = 0

    def start(self, rows: pa.Table) -> Batches:
        return self._hold({self._stream_for(0): rows})

    def reads(self, step: int, key: str) -> bool:
        return step == len(self.steps) or key.startswith(f"step{step}:")

    def reduce(self, step: int, key: str, batches: Iterable[pa.Table]) -> Batches:
        rows = pa.concat_tables(batches, promote_options="default")
        if step == len(self.steps):
            yield from self._finish(key, rows)
            return
        tables = {ROWS: rows}
        for name in self.steps[step]:
            if len(tables[ROWS]):
                tables |= STAGES[name].work(tables[ROWS], self.plan)
        tables[self._stream_for(step + 1)] = tables.pop(ROWS)
        yield from self._hold(tables)

    def flush(self) -> Batches:
        self.waiting_bytes = 0
        while self.waiting:
            stream, tables = self.waiting.popitem()
            rows = pa.concat_tables(tables, promote_options="default")
            tables.clear()
            for name, bucket_of_row, routed in self._routes(stream, rows):
                for bucket, batch in buckets.split(routed, bucket_of_row):
                    yield f"{name}:{bucket:05}", batch

    def _stream_for(self, step: int) -> str:
        return f"step{step}" if step < len(self.steps) else ROWS

    def _hold(self, tables: dict[str, pa.Table]) -> Batches:
        for stream, rows in tables.items():
            if len(rows):
                rows = _without_dictionaries(rows)
                self.waiting[stream].append(rows)
                self.waiting_bytes += sum(c.get_total_buffer_size() for c in rows.columns if c.null_count < len(c))
        if self.waiting_bytes > BUFFER_BYTES:
            yield from self.flush()

    def _routes(self, stream: str, rows: pa.Table) -> Iterator[tuple[str, Codes, pa.Table]]:
        if stream.startswith("step"):
            keys = (STAGES[name].key for name in reversed(self.steps[int(stream.removeprefix("step"))]))
            key = next(filter(None, keys), text_key)
            if key is text_key:  # texts that start alike share sentences and readings, which a task keeps
                yield stream, buckets.by_range(key(rows, self.plan), self.plan.text_boundaries), rows
            else:
                yield stream, buckets.by_hash(key(rows, self.plan), self.plan.buckets), rows
            return
        yield stream, buckets.by_range(rows["listing_id"], self.plan.boundaries), rows
        if stream == ROWS and self.summarises:
            from mapreduce_jobs.steps.summaries.plan import buckets_for, slices

            for name, groups, slim in slices(rows, self.plan.attached):
                yield SLICE + name, buckets.by_hash(groups, buckets_for(name, self.plan.buckets)), slim

    def _finish(self, key: str, rows: pa.Table) -> Batches:
        stream = key.partition(":")[0]
        if not stream.startswith(SLICE):
            yield key, finished(stream, rows)
            return
        from mapreduce_jobs.steps.summaries.plan import summarise

        for name, summary in summarise(stream.removeprefix(SLICE), rows, self.plan.attached).items():
            yield f"{name}:00000", summary
