"""A run keeps its corrections as a table, so that every later processing applies them."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.schema.validation import CORRECTIONS
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.manifest import CorrectionsRecord, NamedFile
from leafly_crawler.storage.run import Run
from leafly_crawler.study.corrections.checking import checked
from leafly_crawler.study.corrections.reading import CorrectionsFile
from leafly_crawler.study.validate.listings import MARK, Listings

Row = dict[str, Any]


class Kept:
    """The corrections that the next processing of a run applies. The caller holds the process lock."""

    def __init__(self, run: Run, is_dropped: bool) -> None:
        self.run, self.record = run, run.read_manifest().corrections
        self.path = run.tables / f"{CORRECTIONS.name}.parquet"
        self.lines: list[str] = []
        self.rows: list[Row] = []
        self.files: dict[str, NamedFile] = {}
        if is_dropped:
            self.lines.append(f"Earlier corrections dropped: {self.record.values if self.record else 0:,}.")
        elif self.record:
            if not self.path.is_file() or checksum(self.path) != self.record.tables[CORRECTIONS.name]:
                raise InputError(
                    f"{self.path} is missing or was changed. Give the corrections afresh: "
                    f"leafly process {quoted(run.path)} --drop-corrections --corrections FILE"
                )
            self.rows, self.files = pq.read_table(self.path).to_pylist(), dict(self.record.files)

    def add(self, files: Sequence[CorrectionsFile]) -> None:
        """A file that is given again replaces what it gave before. Of two files' values, the later holds."""
        listings = Listings(self.run)
        for file in files:
            place = os.path.relpath(file.path.resolve(), self.run.path.resolve())
            file_id = blake2b(place.encode(errors="replace"), digest_size=4).hexdigest()
            earlier = {_cell(row) for row in self.rows if row["file_id"] == file_id}
            given = {
                (key, column): dict(
                    zip(CORRECTIONS.names, (key, column, json.dumps(value), file.path.name, file_id, mark), strict=True)
                )
                for key, column, value, mark in checked(file, listings, earlier)
            }
            self.rows = [row for row in self.rows if row["file_id"] != file_id and _cell(row) not in given]
            self.rows += given.values()
            self.files[file_id] = NamedFile(file.path.name, checksum(file.path))
            self.lines += file.notes
            if not given:
                self.lines.append(f"{file.path} holds no correction.")
            if emptied := sum(row["value"] in ("null", "[]") for row in given.values()):
                self.lines.append(f"Values that {file.path} sets to not stated: {emptied:,}.")
            if withdrawn := earlier - given.keys():
                self.lines.append(
                    f"Corrections that are no longer in {file.path}, and were undone: {len(withdrawn):,}."
                )
        self.run.refuse_if_in_the_way(self.path)

    @contextmanager
    def for_tasks(self) -> Iterator[Path | None]:
        values: dict[str, dict[str, Row]] = {}
        for row in self.rows:
            of_listing = values.setdefault(row["listing_id"], {}).setdefault(row["listing_mark"], {})
            of_listing[row["column"]] = json.loads(row["value"])
        with self.run.scratch() as folder:
            (path := folder / "corrections.json").write_text(json.dumps(values), "utf-8")
            yield path if values else None

    def save(self) -> list[str]:
        """Once the tables are made. Returns lines for the user."""
        if not self.rows:
            if self.record:
                self.run.drop(self.record)
            return self.lines
        found = Listings(self.run).find({row["listing_id"] for row in self.rows}, [])
        applied = [row for row in self.rows if found.get(row["listing_id"], {}).get(MARK) == row["listing_mark"]]
        record = CorrectionsRecord(
            values=len(applied),
            listings=len({row["listing_id"] for row in applied}),
            columns=dict(Counter(row["column"] for row in applied).most_common()),
            not_applied=len(self.rows) - len(applied),
            files={key: self.files[key] for key in sorted({row["file_id"] for row in self.rows})},
        )
        self.run.commit(record, {CORRECTIONS.name: CORRECTIONS.of_rows(self.rows)})
        columns = ", ".join(f"{name} {count:,}" for name, count in record.columns.items())
        self.lines.append(f"Corrections applied: {columns or 'none'}. The run keeps them, until --drop-corrections.")
        if record.not_applied:
            self.lines.append(
                f"Corrections not applied, as their listing is gone or has another name: {record.not_applied:,}."
            )
        return self.lines


def _cell(row: Row) -> tuple[str, str]:
    return row["listing_id"], row["column"]
