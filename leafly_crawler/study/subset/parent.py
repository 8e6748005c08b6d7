"""The run that a subset is taken from, with its products in today's format."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.migration import with_added_columns
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.atlas import Atlas
from leafly_crawler.study.areas.placing import boundaries_path
from mapreduce_jobs.steps.by_sector import sector_names
from mapreduce_jobs.steps.products import PRODUCTS

BATCH_ROWS = 32_768


class Parent:
    def __init__(self, run: Run) -> None:
        self.run, self.manifest = run, run.read_manifest()
        self.products = run.table("products")
        self.stores = DISPENSARIES.conform(pq.read_table(run.table("dispensaries")))
        self.rows: int = pq.read_metadata(self.products).num_rows
        self._empty = self._current(pq.read_schema(self.products).empty_table())
        self.names: list[str] = self._empty.column_names

    def batches(self) -> Iterator[pa.Table]:
        with pq.ParquetFile(self.products) as file:
            for batch in file.iter_batches(BATCH_ROWS):
                yield self._current(pa.Table.from_batches([batch]))

    def columns(self, names: list[str]) -> pa.Table:
        return pa.concat_tables([self._empty.select(names), *(rows.select(names) for rows in self.batches())])

    def atlas(self) -> Atlas | None:
        path = boundaries_path(self.run)
        return Atlas.load(path) if self.manifest.get("areas") and self.run.is_intact(path) else None

    def _current(self, rows: pa.Table) -> pa.Table:
        rows = PRODUCTS.conform(with_added_columns(rows, self.manifest.get("kind", "import")))
        return with_columns(rows, {"sector": sector_names(rows)})
