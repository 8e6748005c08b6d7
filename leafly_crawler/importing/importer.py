"""Users' own tables into a run's raw/, as a crawl would have left it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.importing.output import Parts, Rejects
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.headers import STORE_COLUMNS, Headers
from leafly_crawler.importing.tables.identity import ListingIds, as_text
from leafly_crawler.importing.tables.named_stores import Stores
from leafly_crawler.importing.tables.readers import Reader
from leafly_crawler.importing.tables.staging import Staged, stage
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.clock import now
from leafly_crawler.storage.run import Run
from leafly_crawler.storage.without_pandas import spare_pandas_import


def import_tables(
    files: list[Path],
    run: Run,
    columns: dict[str, str],
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: str | None = None,
) -> None:
    """Write raw/ and the manifest. `columns` maps our names to headers; an empty header leaves ours unfilled."""
    spare_pandas_import()
    _check_paths(files, run)
    headers, started_at = Headers(columns), now()
    warnings: list[str] = []
    with _draft(run) as draft:
        rejects = Rejects(draft.raw_rejects)
        staged = _stage(files, Reader(headers, encoding, sheet, rejects.add, warnings.append), draft.path)
        rejects.close()
        headers.check_chosen_were_found([field.header for table in staged for field in table.types])
        if not any(table.rows for table in staged):
            raise InputError(f"There are no usable rows in {', '.join(map(str, files))}. {rejects.first}".strip())
        if rejects.count:
            warnings.append(f"Rows set aside in the rejects table: {rejects.count:,}. The first is {rejects.first}.")
        tables = [Conversion(table, decimal, warnings.append) for table in staged if table.rows]
        rows, stores = _write(tables, draft, warnings.append)
        options = {"files": list(map(str, files)), "encoding": encoding, "sheet": sheet, "decimal": decimal}
        manifest = {
            "tool_version": version("leafly-crawler"),
            "status": "complete",
            "message": None,
            "synthetic": any(map(_is_synthetic, files)),
            "started_at": started_at,
            "finished_at": now(),
            "options": options | {"columns": columns},
            "counts": {"rows_fetched": rows + rejects.count, "rows_rejected": rejects.count, "stores": stores},
            "headers": {t.name: {f.header: f.carried_as or f.column for f in t.types} for t in staged},
            "problems": [],
            "warnings": warnings,
        }
        run.replace_raw(draft.raw, manifest | {"kind": "import"})


def _check_paths(files: list[Path], run: Run) -> None:
    for file in files:
        if not file.is_file():
            raise InputError(f"{file} is not a file.")
        if any(file.resolve().is_relative_to(folder.resolve()) for folder in (run.raw, run.tables, run.exports)):
            raise InputError(f"Importing {file} into {run.path} would overwrite it. Choose another --out.")
    if run.manifest_path.exists() and (kind := run.read_manifest().get("kind")) != "import":
        raise InputError(f"{run.path} holds a {kind}, which is never overwritten. Choose another --out.")


@contextmanager
def _draft(run: Run) -> Iterator[Run]:
    """A hidden run inside the real one, so that nothing is touched until the import is whole."""
    with run.undone_if_empty(), run.locked("process"), run.scratch() as folder:
        yield Run(folder)


def _stage(files: list[Path], reader: Reader, folder: Path) -> list[Staged]:
    staged: list[Staged] = []
    for file in files:
        try:
            for source in reader.sources(file):
                staged.append(stage(source, folder / f"{len(staged)}.arrow", reader.reject))
        except pa.ArrowException as error:
            raise InputError(f"Cannot read {file}: {error}") from None
    return staged


def _schema(tables: list[Conversion]) -> pa.Schema:
    """A listing's columns, then the files' own. One that files hold in different types becomes text."""
    extras = {name: kind for name, kind in STORE_COLUMNS.items() if any(table.staged.field(name) for table in tables)}
    for table in tables:
        extras |= {name: kind if extras.get(name, kind) == kind else TEXT for name, kind in table.extra_types.items()}
    return pa.schema([*LISTINGS.arrow, *extras.items()])


def _write(tables: list[Conversion], draft: Run, warn: Callable[[str], None]) -> tuple[int, int]:
    schema, ids, stores = _schema(tables), ListingIds(tables, warn), Stores(tables)
    products = Parts(draft.raw_products, schema)
    for columns in (columns for table in tables for columns in table.batches()):
        columns["listing_id"] = ids.of(columns)
        absent = pa.nulls(len(columns["listing_id"]), TEXT)
        columns["dispensary_id"] = stores.ids(columns) or absent
        columns["platform"] = pc.coalesce(columns.get("platform", absent), "table")
        origin = pc.if_else(columns.get("description", absent).is_valid(), "file", absent)
        columns["description_origin"] = pc.coalesce(columns.get("description_origin", absent), origin)
        arrays = [columns[c.name] if c.name in columns else pa.nulls(len(absent), c.type) for c in schema]
        products.add(
            pa.table(
                [a if a.type == c.type else as_text(a) for a, c in zip(arrays, schema, strict=True)], schema=schema
            )
        )
    products.close()
    dispensaries = Parts(draft.raw_dispensaries, DISPENSARIES.arrow)
    dispensaries.add(stores.table())
    dispensaries.close()
    return products.rows, dispensaries.rows


def _is_synthetic(file: Path) -> bool:
    """Practice data stay marked when a run's table or export is imported."""
    source = Run(file.resolve().parent.parent)
    with suppress(InputError):
        return file.resolve().parent in (source.tables, source.exports) and bool(
            source.read_manifest().get("synthetic")
        )
    return False
