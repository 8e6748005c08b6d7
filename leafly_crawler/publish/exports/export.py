"""A run's tables into RUN/exports/, a file a table, with a codebook and a datapackage.json."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.publish.exports import package
from leafly_crawler.publish.exports.csv_file import csv_names, write_csv
from leafly_crawler.publish.exports.dta_file import stata_names, write_dta
from leafly_crawler.publish.exports.flat import FlatTable, codebook, open_flat
from leafly_crawler.publish.exports.xlsx_file import write_xlsx
from leafly_crawler.schema.columns import Table
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.tables import TABLES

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


def export_run(run: Run, kind: str) -> Export:
    """No file in exports/ is replaced until all are written. Other formats' files, and the user's own, stay."""
    if kind not in FORMATS:
        raise InputError(f"{kind} is not one of the formats {', '.join(FORMATS)}.")
    manifest, write = run.read_manifest(), FORMATS[kind][0]
    run.table("products")
    flats = [open_flat(run.table(name)) for name in TABLES if run.has_table(name)]
    flats.append(codebook([_as_exported(flat.table, kind) for flat in flats]))
    with run.locked("export"), run.scratch() as draft:
        paths = [draft / f"{flat.table.name}.{kind}" for flat in flats]
        places = {run.exports / path.name: path for path in (*paths, draft / package.NAME)}
        run.refuse_if_in_the_way(*places)
        notes = [note for flat, path in zip(flats, paths, strict=True) for note in write(flat, path)]
        written = [
            package.resource(_as_exported(flat.table, kind), path, manifest)
            for flat, path in zip(flats, paths, strict=True)
        ]
        kept = [entry for entry in package.earlier_resources(run.exports) if entry.get("format") != kind]
        (draft / package.NAME).write_text(package.package_json(kept + written, manifest), encoding="utf-8")
        run.install(places)
        run.remove(*{path for path in run.written(run.exports) if path.suffix == f".{kind}"} - set(places))
    stale = {entry.get("format") for entry in kept if entry.get("processed_at") != written[0]["processed_at"]}
    notes += [f"The {other} files are from earlier tables. Export them again." for other in sorted(map(str, stale))]
    return Export({run.exports / path.name: flat.rows for flat, path in zip(flats, paths, strict=True)}, notes)


def _as_exported(table: Table, kind: str) -> Table:
    names = FORMATS[kind][1](table.names)
    return replace(table, columns=tuple(replace(c, name=name) for c, name in zip(table.columns, names, strict=True)))
