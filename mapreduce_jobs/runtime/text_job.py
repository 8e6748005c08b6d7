"""An mrjob job that reads a run's descriptions, or lines of plain text."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
from mrjob.protocol import BytesValueProtocol, StandardJSONProtocol, TextValueProtocol

from leafly_crawler.errors import InputError
from mapreduce_jobs.runtime.engine.base import Job
from mapreduce_jobs.runtime.engine.inputs import is_remote, open_parquet, read_batches, write_input

COMPRESSED = (".gz", ".bz2")

PIECE_BYTES = 1 << 20


class TextJob(Job):
    INPUT_PROTOCOL = BytesValueProtocol
    INTERNAL_PROTOCOL = StandardJSONProtocol
    OUTPUT_PROTOCOL = TextValueProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg(
            "--column", default="description", help="the column of a run to read (default: description)"
        )
        self.add_passthru_arg(
            "--lines", choices=("text", "pieces", "tables"), default="text", help="set by the job, for its tasks"
        )

    def texts(self, line: bytes) -> Iterator[tuple[bytes, str, int]]:
        """What an input line stands for: texts, each with a form and its number of listings. A piece has many lines."""
        if self.options.lines != "tables":
            yield read_piece(line.decode()) if self.options.lines == "pieces" else line, "", 1
            return
        for rows in read_batches(line.decode(), [self.options.column, "form"]):
            forms = rows["form"].to_pylist() if "form" in rows.column_names else [None] * len(rows)
            counted = Counter(zip(rows[self.options.column].to_pylist(), forms, strict=True))
            for (text, form), listings in counted.items():
                if text:
                    yield text.encode(), form or "", listings

    def run_job(self) -> None:
        out = self.options.output_dir
        if out and not is_remote(out) and any(Path(out).glob("*")):
            raise InputError(f"{out} is not empty, and old parts would mix with new. Choose another --output-dir.")
        names = [name for argument in self.options.args or ["-"] for name in _files(argument)]
        tables = [name for name in names if name.endswith(".parquet")]
        if tables and tables != names:
            raise InputError("Give runs and Parquet tables, or text files, but not both at once.")
        for name in names:
            self._check(name)
        with TemporaryDirectory() as folder:
            listed = Path(folder, "input.txt")
            if tables:
                write_input(tables, listed, embed=self.on_cluster)
                kind, inputs = "tables", [str(listed)]
            elif not self.on_cluster and all(Path(n).is_file() and not n.endswith(COMPRESSED) for n in names):
                listed.write_text("".join(f"{piece}\n" for n in names for piece in name_pieces(Path(n))), "ascii")
                kind, inputs = "pieces", [str(listed)]
            else:
                kind, inputs = "text", names
            switches = [argument for argument in self._cl_args if argument not in self.options.args]
            job = type(self)([*switches, "--lines", kind, *inputs]).sandbox(self.stdin, self.stdout, self.stderr)
            Job.run_job(job)

    def _check(self, name: str) -> None:
        if name.endswith(".parquet"):
            try:
                schema = open_parquet(name).schema_arrow
            except pa.ArrowInvalid:
                raise InputError(f"{name} is not a Parquet file.") from None
            if not any(field.name == self.options.column and "string" in str(field.type) for field in schema):
                raise InputError(f"{name} has no text column {self.options.column}. Name one with --column.")
        elif Path(name).is_file() and not name.endswith(COMPRESSED):
            with Path(name).open("rb") as file:
                if b"\0" in file.read(100):
                    raise InputError(f"{name} is not UTF-8 text.")


def _files(argument: str) -> list[str]:
    from leafly_crawler.storage.run import Run  # whose libraries are not on every node

    if argument == "-" or is_remote(argument):
        return [argument]
    path = Path(argument).resolve()
    if not path.exists():
        raise InputError(f"{argument} does not exist.")
    if Run(path).manifest_path.exists():
        return [str(Run(path).table("products"))]
    if (path / "products.parquet").exists():
        return [str(path / "products.parquet")]
    return sorted(str(file) for file in path.rglob("[!._]*") if file.is_file()) if path.is_dir() else [str(path)]


def name_pieces(path: Path) -> Iterator[str]:
    """Tasks read the pieces of a local file for themselves, which spares mrjob's serial copy of it."""
    for start in range(0, path.stat().st_size, PIECE_BYTES):
        yield json.dumps([str(path.resolve()), start, start + PIECE_BYTES])


def read_piece(name: str) -> bytes:
    """The whole lines that begin within the piece."""
    path, start, end = json.loads(name)
    with Path(path).open("rb") as file:
        if start:
            file.seek(start - 1)
            file.readline(end - start + 1)
        if file.tell() >= end:
            return b""
        text = file.read(end - file.tell())
        return text if text.endswith(b"\n") else text + file.readline()
