"""A folder with a manifest and tables, which is a run or a panel: the one way to commit tables, and to open them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock
from msgspec import ValidationError

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import Table
from leafly_crawler.storage.folder import CHANGING, UNCHECKED, Folder, checksum
from leafly_crawler.storage.formats import (
    FORMAT_VERSION,
    NO_CHECKSUM,
    Json,
    StoredTable,
    declaration_in,
    migrations_since,
)
from leafly_crawler.storage.manifest import FINDINGS, Manifest, Record, from_json, now, to_json

MANIFEST = "manifest.json"

_ABSENT_UNTIL_MADE = (*FINDINGS, "subset", "shops")
_REPORT_MARK = b"leafly-crawler"

M = TypeVar("M", bound=Manifest)
R = TypeVar("R", bound=Record)


def kind_of(folder: Path) -> str | None:
    """crawl, import or panel. None for any other folder: other programs write a manifest.json too."""
    with suppress(OSError, ValueError, AttributeError):
        saved = json.loads((folder / MANIFEST).read_bytes())
        if {"format_version", "status"} <= saved.keys():
            return str(saved.get("kind"))
    return None


@dataclass(frozen=True)
class Dataset(Folder, ABC, Generic[M, R]):
    @property
    def manifest_path(self) -> Path:
        return self.path / MANIFEST

    @property
    def tables(self) -> Path:
        return self.path / "tables"

    @property
    def exports(self) -> Path:
        return self.path / "exports"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def read_manifest(self) -> M:
        saved = self._saved()
        try:
            return from_json(saved, self._manifest_type(str(saved.get("kind"))))
        except ValidationError as error:
            raise InputError(f"{self.manifest_path} is damaged: {error}") from None

    def write_manifest(self, manifest: M) -> None:
        """Say afresh how the data were collected. The records of later commands stay, unless it has its own."""
        self.upgrade()
        entries = to_json(manifest) | {"format_version": FORMAT_VERSION}
        not_made = {key for key in _ABSENT_UNTIL_MADE if entries.get(key) is None}
        with self._manifest_lock():
            self._save({key: value for key, value in entries.items() if key not in not_made})

    @contextmanager
    def edit_manifest(self) -> Iterator[M]:
        """Only the keys that the block changes are written, so that a crawl and `process` can each record their own."""
        with self._manifest_lock():
            manifest = self.read_manifest()
            before = to_json(manifest)
            yield manifest
            self._save({key: value for key, value in to_json(manifest).items() if value != before[key]})

    def upgrade(self) -> None:
        """Bring the folder up to today's format. Its tables stay as they were made. It is safe to stop and do again."""
        if self.manifest_path.exists() and self._saved()["format_version"] < FORMAT_VERSION:
            self._upgrade_files()
            with self._manifest_lock():
                self._save(self._saved() | {"format_version": FORMAT_VERSION})

    def commit(
        self, record: R, tables: Mapping[str, pa.Table | Path], files: Mapping[Path, Path] | None = None
    ) -> None:
        """Put tables in place under their record, and remove those that no record lists any more.

        A table is given as its rows or as a draft in a scratch folder. `files` are further drafts, by their places.
        A record that already has tables keeps them. Nothing changes if a file of the user's is in the way.
        """
        with self.scratch() as scratch:
            drafts = {name: _drafted(rows, scratch / name) for name, rows in tables.items()}
            places = {**(files or {}), **{self._place(name): draft for name, draft in drafts.items()}}
            self.refuse_if_in_the_way(*places)
            record.tables |= {name: checksum(draft) for name, draft in drafts.items()}
            record.finished_at = record.finished_at or now()
            # Recorded first: after a kill among the renames, an old table fails its checksum and is not served.
            self._enter(record)
            self.install(places)
        self._remove_unlisted_tables()

    def has_table(self, name: str) -> bool:
        return self._record_of(name) is not None

    def table(self, name: str) -> Path:
        """A table's file, as it was made. Every reader comes here, so that none is given a stale or damaged table."""
        path, record = self._place(name), self._record_of(name)
        again = self._command_for(record)
        if record is None or not path.exists():
            raise InputError(f"{self.path} has no {name} table yet. Make it with: {again}")
        if not self.is_current(record):
            raise InputError(f"The rows of {self.path} have changed since its tables were made. Mend it with: {again}")
        is_whole = is_parquet(path) if record.tables[name] == NO_CHECKSUM else checksum(path) == record.tables[name]
        if not is_whole:
            raise InputError(f"{path} is damaged, or was changed after it was made. Mend it with: {again}")
        return path

    def open(self, table: Table) -> StoredTable:
        """A table in today's shape, whichever release made it."""
        return StoredTable(self.table(table.name), table, self._format_of(table.name), self._manifest.kind)

    def declaration(self, table: Table) -> Table:
        """Those of its columns that were ours when its file was made, for whoever takes the file as it is."""
        return declaration_in(self._format_of(table.name), table)

    def is_current(self, record: Record) -> bool:
        return True

    @abstractmethod
    def _manifest_type(self, kind: str) -> type[M]:
        """Or raise InputError, for a folder of another kind."""

    @abstractmethod
    def _enter(self, record: R) -> None:
        """Write the record into the manifest."""

    @abstractmethod
    def _command_for(self, record: Record | None) -> str:
        """How the user makes the record's tables again."""

    def _upgrade_files(self) -> None:
        """Migrate what is not the manifest."""

    def _place(self, table: str) -> Path:
        return self.tables / f"{table}.parquet"

    def _record_of(self, table: str) -> Record | None:
        return next((record for record in self._manifest.records if table in record.tables), None)

    def _format_of(self, table: str) -> int:
        record = self._record_of(table)
        return record.tables_format if record else FORMAT_VERSION

    def _remove_unlisted_tables(self) -> None:
        listed = {self._place(name) for record in self._manifest.records for name in record.tables}
        self.remove(*{path for path in self.written(self.tables) if path == self._place(path.stem)} - listed)

    @property
    def _manifest(self) -> M:
        """For questions that are asked of every table: it is parsed again only when it has changed. Never edit it."""
        content = self.manifest_path.read_bytes() if self.manifest_path.is_file() else None
        if content not in self._parsed:
            self._parsed.clear()
            self._parsed[content] = self.read_manifest()
        return self._parsed[content]

    @cached_property
    def _parsed(self) -> dict[bytes | None, M]:
        return {}

    def _saved(self) -> Json:
        """The manifest's JSON, with what later formats have added."""
        try:
            saved = json.loads(self.manifest_path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"{self.path} is not a {self.kind}'s folder: it has no {MANIFEST}.") from None
        except ValueError as error:
            raise InputError(f"{self.manifest_path} is damaged: {error}") from None
        if not isinstance(saved, dict) or not isinstance(saved.get("format_version"), int):
            raise InputError(f"{self.manifest_path} is not a leafly-crawler manifest: it has no format_version.")
        if saved["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format version {saved['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade leafly-crawler."
            )
        try:
            for migration in migrations_since(saved["format_version"]):
                migration.mend_manifest(saved)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{self.manifest_path} is damaged: {error!r}") from None
        return saved

    def _manifest_lock(self) -> FileLock:
        self.reserve(self.manifest_path)
        return FileLock(self.path / ".manifest.lock")

    def _save(self, changes: Json) -> None:
        """Every other key stays as it is, known to this release or not."""
        current = json.loads(self.manifest_path.read_bytes()) if self.manifest_path.exists() else {}
        with self.replacing(self.manifest_path) as draft:
            draft.write_text(json.dumps(current | changes, indent=2) + "\n", encoding="utf-8")

    def _recognised(self) -> dict[str, str]:
        return self._known_checksums if kind_of(self.path) else {}

    @cached_property
    def _known_checksums(self) -> dict[str, str]:
        return {self._name(path): known for path, known in self._known_files(self.read_manifest())}

    def _known_files(self, manifest: M) -> Iterable[tuple[Path, str]]:
        """Our files and their checksums, for a folder with no journal: an early one, or a copy without hidden files."""
        yield self.manifest_path, CHANGING
        if self.report.is_file() and _REPORT_MARK in self.report.read_bytes():
            yield self.report, UNCHECKED
        for record in manifest.records:
            for name, known in record.tables.items():
                if (path := self._place(name)).is_file():
                    yield path, _checksum_if_ours(path) if known == NO_CHECKSUM else known
        yield from _exported_files(self.exports / "datapackage.json").items()


def is_parquet(path: Path) -> bool:
    try:
        pq.read_metadata(path)
    except (pa.ArrowException, OSError):
        return False
    return True


def _drafted(table: pa.Table | Path, spare: Path) -> Path:
    if isinstance(table, Path):
        return table
    pq.write_table(table, spare, compression="zstd")
    return spare


def _checksum_if_ours(table: Path) -> str:
    """Another program that saves a table changes its writer, its notes or its compression."""
    if not is_parquet(table):
        return UNCHECKED
    about = pq.read_metadata(table)
    codecs = {about.row_group(group).column(0).compression for group in range(about.num_row_groups)}
    is_by_arrow = about.created_by.startswith("parquet-cpp-arrow")
    is_ours = is_by_arrow and list(about.metadata or ()) == [b"ARROW:schema"] and codecs <= {"ZSTD"}
    return checksum(table) if is_ours else UNCHECKED


def _exported_files(package: Path) -> dict[Path, str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        listed = json.loads(package.read_bytes())["resources"]
        sums = {package.with_name(Path(entry["path"]).name): entry["hash"].removeprefix("sha256:") for entry in listed}
        return sums | {package: UNCHECKED}
    return {}
