"""The tables of a run or a panel into its exports/, a file a table, with a codebook and a datapackage.json."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.publish.codes import Codes
from leafly_crawler.publish.exports import package
from leafly_crawler.publish.exports.csv_file import csv_names, write_csv
from leafly_crawler.publish.exports.dta_file import stata_names, write_dta
from leafly_crawler.publish.exports.flat import FlatTable, codebook, open_flat
from leafly_crawler.publish.exports.indicators import with_indicators
from leafly_crawler.publish.exports.shareable import without_stores_text
from leafly_crawler.publish.exports.xlsx_file import write_xlsx
from leafly_crawler.publish.results import Results, open_results
from leafly_crawler.schema.columns import Table
from leafly_crawler.storage.folder import Folder
from leafly_crawler.storage.run import Run
from leafly_crawler.study.panel.folder import Panel
from mapreduce_jobs.steps.run_sectors import columns_that_apply, sectors_of

Writer = Callable[[FlatTable, Path], list[str]]  # returns notes for the user
Namer = Callable[[list[str]], list[str]]  # the columns' names as the format allows them

FORMATS: dict[str, tuple[Writer, Namer]] = {
    "csv": (write_csv, csv_names),
    "xlsx": (write_xlsx, list),
    "dta": (write_dta, stata_names),
}


@dataclass(frozen=True)
class Export:
    rows: dict[Path, int]
    notes: list[str]


def export_run(run: Folder, kind: str, *, shareable: bool = False) -> Export:
    """No file in exports/ is replaced until all are written. The user's own files stay."""
    if kind not in FORMATS:
        raise InputError(f"{kind} is not one of the formats {', '.join(FORMATS)}.")
    results = open_results(run.path)
    folder, manifest = results.folder, results.folder.read_manifest()
    flats = [_flat(results, name, kind) for name in results.tables]
    key_id = None
    if shareable:
        codes = Codes(folder)
        flats, key_id = [without_stores_text(flat, codes) for flat in flats], codes.of("")
    flats.append(codebook([_as_exported(flat.table, kind) for flat in flats]))
    with folder.locked("export"), folder.scratch() as draft:
        drafts = {draft / f"{flat.table.name}.{kind}": flat for flat in flats}
        places = {folder.exports / path.name: path for path in (*drafts, draft / package.NAME)}
        folder.refuse_if_in_the_way(*places)
        notes = [note for path, flat in drafts.items() for note in FORMATS[kind][0](flat, path)]
        written = [package.resource(_as_exported(f.table, kind), p, manifest, key_id) for p, f in drafts.items()]
        others = [entry for entry in package.earlier_resources(folder.exports) if entry.get("format") != kind]
        # A folder that is to be shared must not hold, in another format, the stores' text or other codes.
        kept = [entry for entry in others if entry.get("key_id") == key_id or not shareable]
        (draft / package.NAME).write_text(package.package_json(kept + written, manifest), encoding="utf-8")
        folder.install(places)
        folder.remove(*set(folder.written(folder.exports)) - set(places) - {folder.exports / e["path"] for e in kept})
    for other in _formats([entry for entry in others if entry not in kept]):
        notes.append(f"The earlier {other} files held the stores' text or other codes, so they were removed.")
    for other in _formats([entry for entry in kept if entry.get("processed_at") != written[0]["processed_at"]]):
        notes.append(f"The {other} files are from earlier tables. Export them again.")
    if shareable and (own := {path.name for path in folder.exports.glob("[!.]*")} - _names(folder)):
        notes.append(f"Check your own files in {folder.exports} before you share it: {', '.join(sorted(own))}.")
    return Export({folder.exports / path.name: flat.rows for path, flat in drafts.items()}, notes)


def _flat(results: Results, name: str, kind: str) -> FlatTable:
    flat = open_flat(results.folder.table(name), results.tables[name])
    sectors = sectors_of(results.folder.read_manifest().sectors) if isinstance(results.folder, Run) else []
    if name == "products":
        flat = flat.only([*columns_that_apply(flat.table.names, sectors), *flat.users_columns])
    if kind == "dta":
        flat = with_indicators(flat, sectors if name == "products" else [])
    return flat


def _as_exported(table: Table, kind: str) -> Table:
    names = FORMATS[kind][1](table.names)
    return replace(table, columns=tuple(replace(c, name=name) for c, name in zip(table.columns, names, strict=True)))


def _formats(resources: list[package.Resource]) -> list[str]:
    return sorted({str(entry.get("format")) for entry in resources})


def _names(folder: Run | Panel) -> set[str]:
    return {path.name for path in folder.written(folder.exports)}
