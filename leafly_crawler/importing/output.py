"""The parts of raw/ that an import writes."""

import json
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.schema.rejects import REJECTS, Reject

PART_ROWS = 32_768
PART_BYTES = 2**26
KEPT_CHARACTERS = 2_000

_SELDOM_REPEATED = ("listing_id", "name", "description")


class Parts:
    """Each part is written by a second thread while the next is gathered."""

    def __init__(self, folder: Path, schema: pa.Schema) -> None:
        folder.mkdir(parents=True)
        self.rows = 0
        self._folder, self._schema, self._written = folder, schema, 0
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._start_part()

    def add(self, rows: pa.Table) -> None:
        self.rows += len(rows)
        self._waiting.append(rows)
        self._waiting_rows += len(rows)
        self._waiting_bytes += rows.nbytes
        if self._waiting_rows >= PART_ROWS or self._waiting_bytes >= PART_BYTES:
            self._write()

    def close(self) -> None:
        if self._waiting_rows or not self._written:
            self._write()
        self._wait()
        self._writer.shutdown()

    def _wait(self) -> None:
        if self._writing:
            self._writing.result()

    def _start_part(self) -> None:
        self._waiting, self._waiting_rows, self._waiting_bytes = [self._schema.empty_table()], 0, 0

    def _write(self) -> None:
        path = self._folder / f"part-{self._written:05}.parquet"
        repeating = [name for name in self._schema.names if name not in _SELDOM_REPEATED]
        rows = pa.concat_tables(self._waiting)
        empty = [name for name in self._schema.names if rows[name].null_count == len(rows)]  # so readers can skip them
        self._wait()
        self._writing = self._writer.submit(
            pq.write_table, rows, path, write_statistics=empty, use_dictionary=repeating
        )
        self._written += 1
        self._start_part()


class Rejects:
    def __init__(self, folder: Path) -> None:
        self.count = 0
        self.first = ""
        self._parts = Parts(folder, REJECTS.arrow)
        self._waiting: list[dict[str, Any]] = []

    def add(self, source: str, row: int, reason: str, record: object) -> None:
        where = f"{source}, row {row}"
        record = _shortened(record)
        text = json.dumps(record, ensure_ascii=False, default=str)
        own_id = record.get("listing_id") if isinstance(record, dict) else None
        self._waiting.append(asdict(Reject("import", "listing", reason, None, own_id, where, text)))
        self.count += 1
        self.first = self.first or f"{where}: {reason}"
        if len(self._waiting) >= PART_ROWS:
            self._flush()

    def add_table(self, rejects: pa.Table) -> None:
        self._parts.add(rejects.select(REJECTS.names))
        self.count += len(rejects)
        if len(rejects) and not self.first:
            self.first = f"{rejects['source'][0]}: {rejects['reason'][0]}"

    def close(self) -> None:
        self._flush()
        self._parts.close()

    def _flush(self) -> None:
        self._parts.add(pa.Table.from_pylist(self._waiting, REJECTS.arrow))
        self._waiting = []


def _shortened(value: object) -> object:
    match value:
        case str() if len(value) > KEPT_CHARACTERS:
            return value[:KEPT_CHARACTERS] + "…"
        case list():
            return list(map(_shortened, value))
        case dict():
            return {key: _shortened(cell) for key, cell in value.items()}
        case _:
            return value
