"""The formats of a folder, and how each becomes the next. No code outside storage/ knows of any but the last."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.listings import LISTINGS

Json = dict[str, Any]

BATCH_ROWS = 32_768
NO_CHECKSUM = ""

_WITH_USERS_COLUMNS = ("listings", "products", "duplicates", "observations")
_STAMP = "leafly_format"  # on a part of raw/ that was migrated, so that a migration that was killed can go on


class Implied(NamedTuple):
    """The value of a column in rows that were written before it existed. Without one, the column is null there."""

    column: str
    value: object
    kind: str | None = None  # only in this kind of folder
    table: str | None = None  # only in this table


@dataclass(frozen=True)
class Migration:
    """What a format has that the one before it lacked."""

    version: int
    columns: tuple[str, ...] = ()  # new in listings or products. A user's column of such a name becomes NAME_in_file.
    implied: tuple[Implied, ...] = ()
    mend_manifest: Callable[[Json], None] = lambda manifest: None


def _to_format_3(manifest: Json) -> None:
    """Before it, tables and keys could be older than the manifest's version. Format 1's tables were not listed."""
    for records in manifest, (manifest.get("subset") or {}).get("parent_records", {}):
        process = records.get("process")
        if process and "tables" not in process:
            process["tables"] = dict.fromkeys(_TABLES_OF_FORMAT_1, NO_CHECKSUM)
            process["tables_format"] = 1
            process["sectors"] = {"cannabis": process["rows_out"]}
        if process and (limits := process.pop("dose_limits", None)):
            process.setdefault("user_tables", {"dose_limits": limits})
        for record in filter(None, map(records.get, ("process", "coverage", "validation", "corrections"))):
            record.setdefault("tables_format", 2)
    if manifest.get("kind") == "panel":
        manifest.setdefault("tables_format", 2)
        for wave in manifest["waves"]:
            wave["platforms"] = wave["platforms"] or ["table"]
    elif "platforms" not in manifest and (counts := manifest.get("counts")):
        platform = "leafly" if manifest["kind"] == "crawl" else "table"
        manifest["platforms"] = {platform: counts["rows_fetched"] - counts["rows_rejected"]}


_TABLES_OF_FORMAT_1 = """
products dispensaries evidence rejects duplicates
summary_by_form summary_by_city summary_by_store summary_by_brand summary_by_size
brands price_spread prevalence above_dose_limits
""".split()
_COLUMNS_OF_FORMAT_2 = """
platform source_file variant sector currency in_stock order_count view_count thc_mg_serving
nicotine_mg_ml nicotine_mg_ml_offered nicotine_mg_piece nicotine_mg_piece_offered nicotine_mg_g nicotine_mg_package
nicotine_type is_synthetic liquid_ml puffs
price_per_ml sale_price_per_ml price_per_100mg_nicotine sale_price_per_100mg_nicotine
""".split()

MIGRATIONS = [
    Migration(
        2,
        columns=tuple(_COLUMNS_OF_FORMAT_2),
        implied=(
            Implied("platform", "leafly", kind="crawl"),
            Implied("currency", "USD", kind="crawl"),
            Implied("platform", "table", kind="import"),
            Implied("sector", "cannabis", table="products"),
        ),
    ),
    Migration(
        3,
        columns=(
            "attributes",
            "shop_kind",
        ),
        implied=(Implied("country", "all"),),
        mend_manifest=_to_format_3,
    ),
]
FIRST_VERSION, FORMAT_VERSION = 1, MIGRATIONS[-1].version


def migrations_since(version: int) -> list[Migration]:
    return [migration for migration in MIGRATIONS if migration.version > version]


def declaration_in(version: int, table: Table) -> Table:
    """The table as a format declared it. A later column's name was then free for a column of the user's."""
    later = _later_columns(table, migrations_since(version))
    return replace(table, columns=tuple(column for column in table.columns if column.name not in later))


def _later_columns(table: Table, migrations: list[Migration]) -> set[str]:
    if table.name not in _WITH_USERS_COLUMNS:
        return set()
    return {name for migration in migrations for name in migration.columns}


@dataclass(frozen=True)
class StoredTable:
    """A Parquet file of any format, read in today's shape: the declared columns in order, and then any others."""

    source: Path | bytes
    table: Table
    version: int  # the format that it was written in
    kind: str  # of its folder: crawl, import or panel

    @property
    def rows(self) -> int:
        return int(self._metadata.num_rows)

    @cached_property
    def schema(self) -> pa.Schema:
        stored = self._metadata.schema.to_arrow_schema()
        types = {column.name: column.type for column in self.table.columns}
        return pa.schema(types | {name: stored.field(old).type for name, old in self._stored_names.items()})

    def read(self, columns: Iterable[str] | None = None) -> pa.Table:
        """All columns, or those of the given ones that are declared or stored."""
        names = self._among(columns)
        with self._open() as file:
            rows = file.read(self._to_read(names), use_threads=isinstance(self.source, Path))
        return self._shaped(rows, names)

    def batches(self, columns: Iterable[str] | None = None, rows: int = BATCH_ROWS) -> Iterator[pa.Table]:
        names = self._among(columns)
        with self._open() as file:
            for batch in file.iter_batches(rows, columns=self._to_read(names)):
                yield self._shaped(batch, names)

    def rewrite(self, path: Path) -> None:
        """Write it in today's format."""
        with pq.ParquetWriter(path, self.schema, compression="zstd", write_statistics=False) as writer:
            writer.write_table(self.read())
            writer.add_key_value_metadata({_STAMP: str(FORMAT_VERSION)})

    def _open(self) -> pq.ParquetFile:
        source = self.source if isinstance(self.source, Path) else pa.BufferReader(self.source)
        return pq.ParquetFile(source, pre_buffer=False)

    @cached_property
    def _metadata(self) -> pq.FileMetaData:
        with self._open() as file:
            return file.metadata

    @cached_property
    def _migrations(self) -> list[Migration]:
        stamp = int((self._metadata.metadata or {}).get(_STAMP.encode(), FIRST_VERSION))
        return migrations_since(max(self.version, stamp))

    @cached_property
    def _stored_names(self) -> dict[str, str]:
        """Each column's name in the file, by its name today."""
        stored = self._metadata.schema.to_arrow_schema().names
        # A crawl has no columns of the user's, so one that is there is ours, whatever the version.
        ours = set() if self.kind == "crawl" else _later_columns(self.table, self._migrations)
        return {_unused(name, stored) if name in ours else name: name for name in stored}

    @cached_property
    def _implied(self) -> dict[str, object]:
        return {
            implied.column: implied.value
            for migration in self._migrations
            for implied in migration.implied
            if implied.kind in (None, self.kind) and implied.table in (None, self.table.name)
        }

    def _among(self, columns: Iterable[str] | None) -> list[str]:
        known: list[str] = self.schema.names
        return known if columns is None else [name for name in dict.fromkeys(columns) if name in known]

    def _to_read(self, names: list[str]) -> list[str]:
        return [self._stored_names[name] for name in names if name in self._stored_names]

    def _shaped(self, rows: pa.Table | pa.RecordBatch, names: list[str]) -> pa.Table:
        def values(name: str) -> pa.Array | pa.ChunkedArray:
            if name in self._stored_names:
                return rows[self._stored_names[name]]
            return pa.repeat(pa.scalar(self._implied.get(name), self.schema.field(name).type), len(rows))

        return pa.table({name: values(name) for name in names})


def _unused(name: str, taken: list[str]) -> str:
    while name in taken:
        name = f"{name}_in_file"
    return name


# A crawl's ledger is never rewritten, so one that was resumed by several releases holds entries of each.


def listings_in_ledger(content: bytes) -> pa.Table:
    return StoredTable(content, LISTINGS, FIRST_VERSION, "crawl").read()


def waits_in_ledger(saved: dict[str, float] | float, site: str) -> dict[str, float]:
    """By address, when its Retry-After is over. Format 1 kept one time, for its one site."""
    return saved if isinstance(saved, dict) else {site: saved}


def exported_resource(entry: Json) -> Json:
    """An entry of datapackage.json. Format 1 described its files in terms that the standard does not have."""
    if "profile" in entry:
        return entry
    return {key: entry[key] for key in entry if key not in ("type", "dialect", "schema")} | {"profile": "data-resource"}
