"""Records that wait on disk, each with the number of its page, until every file has been seen."""

from collections.abc import Iterable, Iterator
from itertools import repeat
from pathlib import Path

import pyarrow as pa

from leafly_crawler.schema.columns import COUNT, Column, Table
from leafly_crawler.storage.parts import to_table

BATCH_ROWS = 4_096


class Spool:
    """`optional` columns are read from the records that have them, and `filled` names those that one filled."""

    def __init__(self, path: Path, table: Table, optional: tuple[Column, ...] = ()) -> None:
        self.filled: set[str] = set()
        self._path, self._table, self._optional = path, table, optional
        self._records: list[object] = []
        self._pages: list[int] = []
        self._writer: pa.RecordBatchStreamWriter | None = None

    def add(self, records: Iterable[object], page: int) -> None:
        self._records += records
        self._pages += repeat(page, len(self._records) - len(self._pages))
        if len(self._records) >= BATCH_ROWS:
            self._flush()

    def close(self) -> None:
        self._flush()
        if self._writer:
            self._writer.close()

    def batches(self) -> Iterator[pa.Table]:
        if self._writer:
            with pa.OSFile(str(self._path)) as file:
                yield from (pa.table(batch) for batch in pa.ipc.open_stream(file))

    def _flush(self) -> None:
        if not self._records:
            return
        rows = to_table(self._table, self._records).append_column("page", pa.array(self._pages, COUNT))
        for column in self._optional:
            values = pa.array([getattr(record, column.name, None) for record in self._records], column.type)
            rows = rows.append_column(column.name, values)
            self.filled |= {column.name} if values.null_count < len(values) else set()
        options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
        self._writer = self._writer or pa.ipc.new_stream(str(self._path), rows.schema, options=options)
        self._writer.write_table(rows)
        self._records, self._pages = [], []
