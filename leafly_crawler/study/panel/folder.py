"""A panel's folder. It is read as a run's is, but its tables lie at the top."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.panel import OBSERVATIONS, PANEL_TABLES
from leafly_crawler.schema.rejects import REJECTS
from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.known_files import known_files
from leafly_crawler.storage.run import Manifest, Run

TABLES = PANEL_TABLES | {REJECTS.name: REJECTS}  # a panel of runs has no rejects: each run keeps its own


@dataclass(frozen=True)
class Panel(Run):
    kind: str = "panel"

    @property
    def tables(self) -> Path:
        return self.path

    def is_panel(self) -> bool:
        return self.is_run() and json.loads(self.manifest_path.read_bytes()).get("kind") == self.kind

    def has_table(self, name: str) -> bool:
        return name in self._checksums()

    def table(self, name: str) -> Path:
        path, checksums = self.path / f"{name}.parquet", self._checksums()
        if name not in checksums:
            raise InputError(f"The panel {self.path} has no {name} table. It has {', '.join(checksums)}.")
        if not path.is_file() or checksum(path) != checksums[name]:
            raise InputError(f"{path} is missing, damaged or changed. Run the `leafly panel` command again.")
        return path

    def declared(self, name: str) -> Table:
        """The table's columns with their meanings. Any other column of its file is an imported table's own."""
        import pyarrow.parquet as pq

        from mapreduce_jobs.steps.products import PRODUCTS

        if name != OBSERVATIONS.name:
            return TABLES[name]
        carried = set(pq.read_schema(self.table(name)).names) - set(OBSERVATIONS.names)
        return replace(
            OBSERVATIONS, columns=(*OBSERVATIONS.columns, *(c for c in PRODUCTS.columns if c.name in carried))
        )

    def replace_tables(self, drafts: Path, manifest: Manifest) -> None:
        """Make the Parquet files of a scratch folder the panel's tables."""
        made = {name: draft for name in TABLES if (draft := drafts / f"{name}.parquet").exists()}
        places = {self.path / draft.name: draft for draft in made.values()}
        self.refuse_if_in_the_way(*places)
        # Recorded first: after a kill among the renames, an old table fails its checksum and is not served.
        self.update_manifest(manifest | {"kind": self.kind, "tables": {n: checksum(d) for n, d in made.items()}})
        self.install(places)
        self.remove(*{self.path / f"{name}.parquet" for name in TABLES} - set(places))

    def _checksums(self) -> dict[str, str]:
        if (manifest := self.read_manifest()).get("kind") != self.kind:
            raise InputError(f"{self.path} is not a panel's folder. `leafly panel` makes one.")
        return dict(manifest["tables"])

    def _recognised(self) -> dict[str, str]:
        if not self.is_panel():
            return {}
        tables = {f"{name}.parquet": known for name, known in self._checksums().items()}
        return known_files(self.path, self.read_manifest()) | tables
