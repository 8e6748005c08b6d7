"""Users' own files into a run's raw/, as a crawl would have left it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from leafly_crawler.errors import InputError, LeaflyError
from leafly_crawler.importing.files.contents import contents_of
from leafly_crawler.importing.files.inputs import Input
from leafly_crawler.importing.files.walk import walk
from leafly_crawler.importing.full_disk import is_failed_write
from leafly_crawler.importing.menus.collecting import Collector
from leafly_crawler.importing.menus.joining import SavedMenus
from leafly_crawler.importing.menus.store_lists import StoreLists
from leafly_crawler.importing.output import Rejects
from leafly_crawler.importing.practice_data import has_practice_data
from leafly_crawler.importing.stated import Stated
from leafly_crawler.importing.tables.reading import Tables
from leafly_crawler.importing.tables.request import TableFile, TableOptions
from leafly_crawler.importing.writing import write
from leafly_crawler.schema.places import STATE_NAMES
from leafly_crawler.sources.public_addresses import public_file_name
from leafly_crawler.storage.dataset import kind_of
from leafly_crawler.storage.manifest import ImportManifest, ImportOptions, InputRecord, now
from leafly_crawler.storage.run import Run
from leafly_crawler.storage.without_pandas import spare_pandas_import

# What a browser saves beside a page, and what people keep beside their data. Any other file is judged by its content.
_NEVER_TABLES = (".md", ".js", ".css", ".py", ".r", ".do", ".ipynb", ".log", ".download", ".svg", ".pdf", ".docx")
_FILES_NAMED = 10


def import_tables(
    files: Sequence[Path],
    run: Run,
    columns: dict[str, str],
    encoding: str = "utf-8",
    sheet: str | None = None,
    decimal: str | None = None,
    units: dict[str, str] | None = None,
    values: dict[str, str] | None = None,
    every_capture: bool = False,
) -> list[str]:
    """Write raw/ and the manifest from tables, saved replies, and folders or archives of them.

    `columns` maps our names to headers, and `values` fills a column where the files do not.
    `every_capture` keeps a store's earlier captures too, for a panel to cut into waves.
    Returns lines that say how the tables were read.
    """
    spare_pandas_import()
    _check_paths(files, run)
    stated, started_at = Stated.of(values or {}), now()
    options = TableOptions(columns, units or {}, encoding, sheet, decimal, frozenset(stated.values))
    names = [public_file_name(str(file)) for file in files]
    with _draft(run) as draft:
        rejects, collected = Rejects(draft.raw_rejects), Collector(draft.path, encoding)
        inputs = [_offer(file, collected) for file in walk(files, draft.path)]
        others = [file for file in inputs if file.outcome is None]
        tables = _read_tables(others, options, draft, rejects)
        # Tables that the user named are all wanted, and an option mends most refusals. Replies come by the hundred.
        if not collected.pages and (refused := [f for f in others if f.is_named and f.outcome == "refused"]):
            raise InputError(refused[0].explanation)
        lists = StoreLists([file for file in others if file.outcome == "skipped" and collected.pages], encoding)
        menus = SavedMenus(collected, lists, stated, every_capture)
        rows = write(tables, menus, stated, rejects, draft)
        if not rows.platforms:
            raise InputError(_why_nothing(names, inputs, rejects))
        manifest = replace(
            rows,
            tool_version=version("leafly-crawler"),
            status="complete",
            synthetic=collected.is_synthetic or has_practice_data(inputs),
            started_at=started_at,
            finished_at=now(),
            options=ImportOptions(
                files=names,
                encoding=encoding,
                sheet=sheet,
                decimal=decimal,
                columns=columns,
                units=options.units,
                set=values or {},
            ),
            warnings=[*_losses(inputs, rejects), *tables.notes, *menus.notes(), *_doubts(rows, stated)],
            headers=tables.headers,
            inputs=[InputRecord(**file.account()) for file in inputs],
        )
        run.replace_raw(draft.raw, manifest)
    return tables.how_read


def _check_paths(files: Sequence[Path], run: Run) -> None:
    for file in files:
        if not file.exists():
            raise InputError(f"{file} does not exist.")
        if any(file.resolve().is_relative_to(folder.resolve()) for folder in (run.raw, run.tables, run.exports)):
            raise InputError(f"Importing {file} into {run.path} would overwrite it. Choose another --out.")
    if (kind := kind_of(run.path)) not in (None, "import"):
        raise InputError(f"{run.path} holds a {kind}, which is never overwritten. Choose another --out.")
    if run.manifest_path.exists():
        run.read_manifest()  # refuses one that is damaged, another program's or a later release's


@contextmanager
def _draft(run: Run) -> Iterator[Run]:
    """A hidden run inside the real one, so that nothing is touched until the import is whole."""
    try:
        with run.undone_if_empty(), run.locked("process"), run.scratch() as folder:
            yield Run(folder)
    except OSError as error:
        if not is_failed_write(error):
            raise
        cause = os.strerror(error.errno or 0)
        raise LeaflyError(f"Cannot write to {run.path}: {cause}. Make room there, or choose another --out.") from None


def _offer(file: Input, collected: Collector) -> Input:
    """Let the platforms' sources have the file. If it is left unsettled, it may be a table."""
    if file.outcome is not None:
        return file
    if file.name.lower().endswith(_NEVER_TABLES) and not file.is_named:
        file.settle("skipped", "it is not a table or a saved reply")
    elif contents := contents_of(file.path):
        collected.read(file, contents)
    if file.outcome is not None:
        file.discard()
    return file


def _read_tables(files: list[Input], options: TableOptions, draft: Run, rejects: Rejects) -> Tables:
    given = [TableFile(file.path, file.name, in_folder=not file.is_named) for file in files]
    tables = Tables(given, options, draft.path, rejects.add)
    for file, account in zip(files, tables.accounts, strict=True):
        file.settle("skipped" if account.outcome == "not_listings" else account.outcome, account.detail)
        file.rows = account.rows
    return tables


def _why_nothing(names: list[str], inputs: list[Input], rejects: Rejects) -> str:
    plain = [file for file in inputs if file.outcome != "unpacked"]
    if len(names) == 1 and inputs[0].outcome == "refused":
        return inputs[0].explanation
    if len(plain) == 1 and plain[0].outcome in ("skipped", "refused"):
        return plain[0].explanation
    lines = [f"There are no usable rows in {', '.join(names)}. {rejects.first}".strip()]
    for file in sorted(plain, key=lambda file: file.outcome == "skipped")[:_FILES_NAMED]:
        is_read = file.outcome == "read"
        lines.append(f"{file.name} was read as {file.detail}, with no products." if is_read else file.explanation)
    return "\n".join(lines)


def _losses(inputs: list[Input], rejects: Rejects) -> Iterator[str]:
    lost = [file for file in inputs if file.outcome in ("refused", "partly_read")]
    lost += [file for file in inputs if file.outcome == "skipped" and file.is_named]
    for file in lost[:_FILES_NAMED]:
        yield f"{'Only partly read' if file.outcome == 'partly_read' else 'Not read'}: {file.explanation}"
    if len(lost) > _FILES_NAMED:
        yield f"{len(lost) - _FILES_NAMED:,} more files were not read whole. manifest.json names them, under inputs."
    if rejects.count:
        yield f"Rows set aside in the rejects table: {rejects.count:,}. The first is {rejects.first}."


def _doubts(rows: ImportManifest, stated: Stated) -> Iterator[str]:
    if (state := stated.values.get("state")) and state not in STATE_NAMES:
        yield f"{state!r} is not a US state, and is kept as it was typed."
    if (unstated := rows.currencies.get("unstated")) and rows.platforms.keys() - {"table"}:
        yield (
            f"{unstated:,} rows do not state their currency. If they share one, add --set currency=USD or the like; "
            "if they do not, put a stores.csv with each store's dispensary_id and state or province beside the files."
        )
