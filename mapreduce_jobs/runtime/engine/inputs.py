"""A job's input is lines that each give a Parquet file: its path, its hdfs:// name, or the file itself in base64."""

import os
import shutil
import subprocess
from base64 import b64decode, b64encode
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import LeaflyError
from leafly_crawler.schema.arrays import no_values

BATCH_ROWS = 32_768
EMBEDDED = "base64:"
LONGEST_EMBEDDED_BYTES = 8 << 20


def is_remote(name: str) -> bool:
    return "://" in name and not name.startswith("file://")


def open_parquet(name: str) -> pq.ParquetFile:
    if name.startswith(EMBEDDED):
        return pq.ParquetFile(pa.BufferReader(b64decode(name.removeprefix(EMBEDDED))))
    if not is_remote(name):
        return pq.ParquetFile(name.removeprefix("file://"))
    return pq.ParquetFile(pa.BufferReader(_hadoop_fs("-cat", name)))


def fetch(name: str, folder: Path) -> list[Path]:
    """Copy a remote file or folder, or all that a pattern matches, into an empty folder."""
    _hadoop_fs("-get", name, ".", folder=folder)
    return sorted(folder.glob("[!._]*"))


def read_batches(name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
    """Columns that the file's statistics show to be empty, as most are, are not read."""
    parquet = open_parquet(name)
    schema = pa.schema(field for field in parquet.schema_arrow if columns is None or field.name in columns)
    empty = _empty_columns(parquet.metadata)
    filled = [name for name in schema.names if name not in empty] or schema.names[:1]
    for batch in parquet.iter_batches(BATCH_ROWS, columns=filled, use_threads=False):
        nulls = no_values(len(batch))
        yield pa.table([batch[f.name] if f.name in filled else nulls(f.type) for f in schema], schema=schema)


def _empty_columns(metadata: pq.FileMetaData) -> set[str]:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    chunks = [(group.column(n), group.num_rows) for group in groups for n in range(group.num_columns)]
    filled = {c.path_in_schema for c, rows in chunks if not c.is_stats_set or c.statistics.null_count != rows}
    return {chunk.path_in_schema for chunk, _ in chunks} - filled


def write_input(names: list[str], path: Path, embed: bool) -> None:
    """Write a job's input. With `embed`, local files go in whole, for tasks that could not open them."""
    with path.open("wb") as lines:
        for name in names:
            if embed and not is_remote(name):
                lines.writelines(EMBEDDED.encode() + b64encode(piece) + b"\n" for piece in _pieces(name))
            else:
                lines.write(f"{name}\n".encode())


def _pieces(name: str) -> Iterator[bytes]:
    """A file as Parquet files of a size to suit a line."""
    if Path(name).stat().st_size <= LONGEST_EMBEDDED_BYTES:
        yield Path(name).read_bytes()
        return
    for rows in read_batches(name):
        piece = BytesIO()
        pq.write_table(rows, piece, compression="zstd")
        yield piece.getvalue()


def _hadoop_fs(action: str, name: str, *more: str, folder: Path | None = None) -> bytes:
    hadoop = shutil.which("hadoop") or shutil.which(f"{os.environ.get('HADOOP_HOME', '')}/bin/hadoop")
    if not hadoop:
        raise LeaflyError(f"Reading {name} needs the hadoop command. Put it on PATH, or set HADOOP_HOME.")
    done = subprocess.run([hadoop, "fs", action, name, *more], cwd=folder, capture_output=True, check=False)
    if done.returncode:
        raise LeaflyError(f"Cannot read {name}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout
