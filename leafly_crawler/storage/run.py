"""A run's folder and its manifest."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock

from leafly_crawler.errors import InputError, quoted
from leafly_crawler.storage.folder import Folder
from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.known_files import known_files, tables_by_maker

FORMAT_VERSION = 2

EXIT_CODES = {"complete": 0, "listed": 0, "failed": 1, "partial": 3, "blocked": 4, "drifted": 5, "interrupted": 130}

Manifest = dict[str, Any]


@dataclass(frozen=True)
class Run(Folder):
    kind: str = "run"

    @property
    def manifest_path(self) -> Path:
        return self.path / "manifest.json"

    @property
    def raw(self) -> Path:
        return self.path / "raw"

    @property
    def raw_products(self) -> Path:
        return self.raw / "products"

    @property
    def raw_dispensaries(self) -> Path:
        return self.raw / "dispensaries"

    @property
    def raw_rejects(self) -> Path:
        return self.raw / "rejects"

    @property
    def archive(self) -> Path:
        return self.path / "archive"

    @property
    def inputs(self) -> Path:
        return self.path / "inputs"

    @property
    def tables(self) -> Path:
        return self.path / "tables"

    @property
    def exports(self) -> Path:
        return self.path / "exports"

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def parts(self, folder: Path) -> list[Path]:
        """The Parquet parts of a folder of raw/. A file that the user put there is not one."""
        return list(self.written(folder))

    def raw_digest(self) -> str | None:
        """Names the exact contents of raw/; None where a run was copied without it."""
        parts = [(path.relative_to(self.raw).as_posix(), known) for path, known in self.written(self.raw).items()]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest() if parts else None

    def table(self, name: str) -> Path:
        """A finished table's file. Every reader comes here, so that none is given a stale or damaged table."""
        path, (maker, record) = self.tables / f"{name}.parquet", self._record_of(name)
        again = f"leafly process {quoted(self.path)}" if maker == "process" else f"the same {maker} command again"
        if not path.exists():
            raise InputError(f"{self.path} has no {name} table yet. Make it with: {again}")
        if self._is_stale(record):
            raise InputError(f"The rows of {self.path} have changed since its tables were made. Mend it with: {again}")
        if (recorded := record.get("tables", {}).get(name)) and recorded != checksum(path):
            raise InputError(f"{path} is damaged, or was changed after it was made. Mend it with: {again}")
        if not recorded and not _is_parquet(path):
            raise InputError(f"{path} is damaged. Mend it with: {again}")
        return path

    def has_table(self, name: str) -> bool:
        """A run has the tables of its sectors and release, and those that later commands made from its present rows."""
        maker, record = self._record_of(name)
        if "tables" not in record:  # format 1 kept no list
            return self.tables / f"{name}.parquet" in self.written(self.tables)
        return name in record["tables"] and (maker == "process" or not self._is_stale(record))

    def _record_of(self, table: str) -> tuple[str, Manifest]:
        """The key and value in the manifest that say how the table was made."""
        manifest = self.read_manifest()
        maker = next((key for key, made in tables_by_maker(manifest).items() if table in made), "process")
        return maker, manifest.get(maker) or {}

    def _is_stale(self, record: Manifest) -> bool:
        return bool(record.get("raw_digest")) and self.raw_digest() not in (None, record["raw_digest"])

    def is_run(self) -> bool:
        """Other programs write a manifest.json too."""
        try:
            return {"format_version", "status"} <= set(json.loads(self.manifest_path.read_bytes()).keys())
        except (OSError, ValueError, AttributeError):
            return False

    def read_manifest(self) -> Manifest:
        try:
            manifest = json.loads(self.manifest_path.read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            raise InputError(f"{self.path} is not a run's folder: it has no manifest.json.") from None
        except ValueError as error:
            raise InputError(f"{self.manifest_path} is damaged: {error}") from None
        if not isinstance(manifest, dict) or not isinstance(manifest.get("format_version"), int):
            raise InputError(f"{self.manifest_path} is not a leafly-crawler manifest: it has no format_version.")
        if manifest["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"{self.path} has format version {manifest['format_version']}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade leafly-crawler."
            )
        return manifest

    def update_manifest(self, changes: Manifest) -> None:
        """Set top-level keys and keep the rest, so that a crawl and `process` can each record their own."""
        self.reserve(self.manifest_path)
        with FileLock(self.path / ".manifest.lock"):
            current = self.read_manifest() if self.manifest_path.exists() else {"format_version": FORMAT_VERSION}
            with self.replacing(self.manifest_path) as draft:
                draft.write_text(json.dumps(current | changes, indent=2) + "\n", encoding="utf-8")

    def replace_raw(self, draft: Path, manifest: Manifest) -> None:
        """Make the parts under `draft`, in a scratch folder, the whole of raw/. The caller holds the process lock."""
        if "subset" not in manifest:
            self.refuse_if_a_subset()
        parts = {self.raw / part.relative_to(draft): part for part in sorted(draft.glob("*/*.parquet"))}
        self.upgrade()
        self.refuse_if_in_the_way(*parts)
        # Marked first, so that a kill among the parts leaves a folder that says so.
        self.update_manifest(manifest | {"status": "interrupted", "message": "Run the same command again."})
        self.install(parts)
        self.remove(*set(self.parts(self.raw)) - set(parts))
        self.update_manifest(manifest)

    def refuse_if_a_subset(self) -> None:
        if self.is_run() and (subset := self.read_manifest().get("subset")):
            raise InputError(f"{self.path} holds a subset of {subset['parent']}, which only `leafly subset` remakes.")

    def upgrade(self) -> None:
        """Migrate an earlier format, before raw/ is read or changed. It is safe to stop and do again."""
        if not self.manifest_path.exists() or (manifest := self.read_manifest())["format_version"] == FORMAT_VERSION:
            return
        from leafly_crawler.storage.migration import with_added_columns
        from leafly_crawler.storage.parts import from_parquet, to_parquet

        self.claim()
        for part in filter(_is_parquet, self.parts(self.raw_products)):
            with self.replacing(part) as draft:
                rows = with_added_columns(from_parquet(part.read_bytes()), manifest.get("kind", "import"))
                draft.write_bytes(to_parquet(rows) or part.read_bytes())
        changes: Manifest = {"format_version": FORMAT_VERSION}
        if record := manifest.get("process"):  # from now on, a change to raw/ shows these tables to be stale
            changes["process"] = record | {"raw_digest": self.raw_digest()}
        self.update_manifest(changes)

    def _recognised(self) -> dict[str, str]:
        return self._known_files if self.is_run() else {}

    @cached_property
    def _known_files(self) -> dict[str, str]:
        return known_files(self.path, self.read_manifest())


def _is_parquet(path: Path) -> bool:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        pq.read_metadata(path)
    except (pa.ArrowException, OSError):
        return False
    return True
