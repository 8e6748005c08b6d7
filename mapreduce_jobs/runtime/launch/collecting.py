"""Turn a job's output lines into Parquet tables."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from mapreduce_jobs.runtime.engine import wire
from mapreduce_jobs.steps.sorting import finished
from mapreduce_jobs.steps.tables import TABLES

ROW_GROUP_ROWS = 65_536
IN_RANGES = ("products", "evidence", "duplicates")  # their buckets arrive sorted; the others are small enough to sort


def spool(lines: Iterable[bytes], folder: Path) -> dict[str, list[Path]]:
    """Put each line in a file, as tasks finish in any order. Returns each table's files in bucket order."""
    files = defaultdict(list)
    for number, line in enumerate(lines):
        key, payload = wire.BatchProtocol().read(line.rstrip())
        name, _, bucket = key.partition(":")
        files[name].append(folder / f"{name}.{bucket}.{number}")
        files[name][-1].write_bytes(payload)
    return {name: sorted(paths) for name, paths in files.items()}


def write_tables(spooled: dict[str, list[Path]], folder: Path, threads: int) -> dict[str, int]:
    """Write each table, empty where it has no files. Returns the number of rows in each."""

    def write(name: str) -> int:
        batches = (wire.decode(path.read_bytes()) for path in spooled[name])
        return write_batches(name, batches if spooled[name] else [TABLES[name].arrow.empty_table()], folder)

    with ThreadPoolExecutor(threads) as pool:
        return dict(zip(spooled, pool.map(write, spooled), strict=True))


def write_batches(name: str, batches: Iterable[pa.Table], folder: Path) -> int:
    groups = _row_groups(batches if name in IN_RANGES else [finished(name, pa.concat_tables(batches))])
    first = next(groups)
    rows = 0
    with pq.ParquetWriter(folder / f"{name}.parquet", first.schema, compression="zstd") as writer:
        for group in chain([first], groups):
            writer.write_table(group)
            rows += len(group)
    return rows


def _row_groups(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """Groups of one size, so that the file's bytes do not depend on how the work was cut up."""
    waiting = None
    for batch in batches:
        waiting = batch if waiting is None else pa.concat_tables([waiting, batch])
        while len(waiting) > ROW_GROUP_ROWS:
            yield waiting.slice(0, ROW_GROUP_ROWS).combine_chunks()
            waiting = waiting.slice(ROW_GROUP_ROWS)
    if waiting is not None:
        yield waiting.combine_chunks()
