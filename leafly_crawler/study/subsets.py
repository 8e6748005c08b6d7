"""`leafly subset`: the rows of a run that meet the user's SQL conditions, as the raw/ and manifest of another.

Its raw rows are the parent's finished ones, so processing only summarises them. Reading them again would change
values that depend on rows that are now gone, such as product ids, or on the parent's word lists and corrections.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from leafly_crawler.errors import InputError
from leafly_crawler.schema.arrays import distinct, with_columns
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.evidence import EVIDENCE
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.formats import BATCH_ROWS
from leafly_crawler.storage.manifest import (
    FINDINGS,
    CrawlManifest,
    ParentRecords,
    RunManifest,
    SubsetRecord,
    SubsetStep,
    now,
)
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.atlas import Atlas
from leafly_crawler.study.areas.step import boundaries_path
from leafly_crawler.study.panel.menus import WHOLE
from mapreduce_jobs.api import PRODUCTS

_ROW = "row of the parent"
# The same answer on every machine; then no files, network, extensions or Python objects, and no way to undo that.
_SETTINGS = """
SET TimeZone = 'UTC'; SET threads = 1; SELECT setseed(0);
SET temp_directory = ''; SET enable_external_access = false; SET python_enable_replacements = false;
SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET lock_configuration = true
"""
_EXAMPLE = "A condition is SQL, such as: state = 'NV' AND price < 50 AND list_contains(flavors, 'fruit')"


class Parent:
    def __init__(self, run: Run) -> None:
        self.run, self.manifest = run, run.read_manifest()
        self.products = run.open(PRODUCTS)
        self.stores = run.open(DISPENSARIES).read()

    def atlas(self) -> Atlas | None:
        path = boundaries_path(self.run)
        return Atlas.load(path) if self.manifest.areas and self.run.is_intact(path) else None


def make_subset(parent: Parent, conditions: list[str], run: Run) -> SubsetRecord[Any]:
    """The caller holds the process lock, and processes the run afterwards."""
    is_kept, steps = select(parent, conditions)
    if not is_kept.any():
        flow = "\n".join(flow_lines(parent.products.rows, steps))
        raise InputError(f"No row meets the conditions. Texts must match exactly, capitals included.\n{flow}")
    rows = parent.products.read(["listing_id", "dispensary_id", "platform", "currency", "fetched_at"])
    kept = rows.filter(is_kept)
    stores = parent.stores.filter(pc.is_in(parent.stores["dispensary_id"], kept["dispensary_id"]))
    with run.scratch() as folder:
        draft = Run(folder)
        _write(draft.raw_products, _kept_products(parent, is_kept))
        _write(draft.raw / "evidence", _kept_evidence(parent, set(kept["listing_id"].to_pylist())))
        _write(draft.raw_dispensaries, [_marked(stores, rows["dispensary_id"].filter(~is_kept))])
        run.refuse_if_in_the_way(*(run.raw / part.relative_to(draft.raw) for part in draft.raw.glob("*/*")))
        run.remove(run.manifest_path, *run.written(run.tables))  # an earlier subset's, which may be of another parent
        manifest = _described(parent.manifest, kept, stores)
        manifest.subset = record = _record(parent, steps)
        run.replace_raw(draft.raw, manifest)
    return record


def check_place(parent: Parent, run: Run) -> None:
    if run.path.resolve() == parent.run.path.resolve():
        raise InputError("A subset needs a folder of its own. Choose another --out.")
    if run.is_run() and not run.read_manifest().subset:
        raise InputError(f"{run.path} holds a run that is not a subset, and was left as it is. Choose another --out.")


def flow_lines(rows_in: int, steps: list[SubsetStep]) -> Iterator[str]:
    yield f"{rows_in:>11,} rows"
    for step in steps:
        unknown = f" ({step.rows_unknown:,} of them for a missing value)" if step.rows_unknown else ""
        yield f"{step.rows_removed:>11,} removed by: {step.condition}{unknown}"
    yield f"{steps[-1].rows_kept:>11,} kept"


def _kept_products(parent: Parent, is_kept: np.ndarray) -> Iterator[pa.Table]:
    start = 0
    for rows in parent.products.batches():
        yield rows.filter(is_kept[start : start + len(rows)])
        start += len(rows)


def _kept_evidence(parent: Parent, ids: set[str]) -> Iterator[pa.Table]:
    for rows in parent.run.open(EVIDENCE).batches(rows=4 * BATCH_ROWS):
        values, places = distinct(rows["listing_id"])
        yield rows.filter(np.array([value in ids for value in values.to_pylist()])[places])


def _write(folder: Path, batches: Iterable[pa.Table]) -> None:
    folder.mkdir(parents=True)
    for number, rows in enumerate(filter(len, batches)):
        pq.write_table(rows, folder / f"part-{number:05}.parquet", compression="zstd")


def _marked(stores: pa.Table, losing_rows: pa.ChunkedArray) -> pa.Table:
    is_cut = pc.and_(pc.is_in(stores["dispensary_id"], losing_rows), pc.is_in(stores["menu_status"], pa.array(WHOLE)))
    marks = {"menu_status": "incomplete", "menu_status_reason": "the subset leaves out some of its listings"}
    marked = with_columns(stores, {name: pc.if_else(is_cut, mark, stores[name]) for name, mark in marks.items()})
    return marked.select(DISPENSARIES.names)


def _described(parent: RunManifest, kept: pa.Table, stores: pa.Table) -> RunManifest:
    """The parent's account of how the data were collected, with its tallies of rows made again."""
    manifest = deepcopy(parent)
    for name in FINDINGS:
        setattr(manifest, name, None)
    manifest.counts.rows_fetched, manifest.counts.rows_rejected = len(kept), 0
    if isinstance(manifest, CrawlManifest):
        return manifest
    counts = manifest.counts.with_stores(stores["menu_status"].to_pylist())
    times, ids = pc.min_max(kept["fetched_at"]).as_py(), set(stores["dispensary_id"].to_pylist())
    return replace(
        manifest,
        counts=replace(counts, rows_undated=kept["fetched_at"].null_count),
        platforms=dict(Counter(kept["platform"].to_pylist()).most_common()),
        currencies=dict(Counter(kept["currency"].fill_null("unstated").to_pylist()).most_common()),
        collected_from=times["min"] and times["min"].isoformat(),
        collected_to=times["max"] and times["max"].isoformat(),
        problems=[problem for problem in manifest.problems if problem.dispensary_id in ids],
    )


def _record(parent: Parent, steps: list[SubsetStep]) -> SubsetRecord[Any]:
    manifest, rows_kept = parent.manifest, steps[-1].rows_kept
    if first := manifest.subset:  # a subset of a subset goes on with the first one's flow
        return replace(first, steps=[*first.steps, *steps], rows_kept=rows_kept, made_at=now())
    return SubsetRecord(
        parent=parent.run.path.resolve().name,
        parent_products_sha256=checksum(parent.run.table("products")),
        parent_records=ParentRecords(counts=manifest.counts, **{name: getattr(manifest, name) for name in FINDINGS}),
        rows_in=parent.products.rows,
        steps=steps,
        rows_kept=rows_kept,
        made_at=now(),
    )


def select(parent: Parent, conditions: list[str]) -> tuple[NDArray[np.bool_], list[SubsetStep]]:
    """Each condition sees only the rows that the earlier ones kept."""
    rows, names = _named_columns(parent, " ".join(conditions).casefold())
    steps: list[SubsetStep] = []
    with duckdb.connect() as database:
        database.execute(_SETTINGS)
        database.register("dispensaries", parent.stores)
        for condition in conditions:
            database.register("products", rows)
            holds = _evaluate(database, condition, names)
            kept = rows.filter(holds)
            steps.append(SubsetStep(condition, len(rows) - len(kept), holds.null_count, len(kept)))
            rows = kept
    is_kept = np.zeros(parent.products.rows, bool)
    is_kept[rows[_ROW].to_numpy()] = True
    return is_kept, steps


def _named_columns(parent: Parent, text: str) -> tuple[pa.Table, list[str]]:
    """The columns that the text may name, and the names of all. A store's is NAME, or store_NAME in any case."""
    own = parent.products.schema.names
    taken = {name.casefold() for name in own}
    of_store = {
        alias: name
        for prefix in ("", "store_")
        for name in parent.stores.column_names
        if (alias := prefix + name).casefold() not in taken
    }
    rows = parent.products.read([name for name in own if name.casefold() in text or name == "dispensary_id"])
    store = pc.index_in(rows["dispensary_id"], parent.stores["dispensary_id"])
    for alias in (alias for alias in of_store if alias.casefold() in text):
        rows = rows.append_column(alias, parent.stores[of_store[alias]].take(store))
    # A table's rows may hold their store's facts, such as zip, which the rows of other files beside them lack.
    for name in set(rows.column_names).intersection(parent.stores.column_names) - set(PRODUCTS.names):
        if rows[name].type == parent.stores[name].type:
            rows = with_columns(rows, {name: pc.coalesce(rows[name], parent.stores[name].take(store))})
    return rows.append_column(_ROW, pa.array(np.arange(len(rows)))), [*own, *of_store]


def _evaluate(database: duckdb.DuckDBPyConnection, condition: str, names: list[str]) -> pa.ChunkedArray:
    try:
        products = database.table("products")
        answer = products.select(duckdb.SQLExpression(f'"{_ROW}"'), duckdb.SQLExpression(condition))
        if [str(kind) for kind in answer.types[1:]] != ["BOOLEAN"]:
            raise InputError(f'--where "{condition}" is not true or false of a row. {_EXAMPLE}')
        found = pa.table(answer).rename_columns([_ROW, "holds"])
        is_one_for_each = len(found) == products.shape[0]
    except duckdb.PermissionException:
        raise InputError(f'--where "{condition}": a condition cannot use files or the network.') from None
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        raise InputError(f'--where "{condition}": {_explained(str(error), names)}') from None
    if not is_one_for_each:
        raise InputError(f'--where "{condition}" does not give one answer for each row. {_EXAMPLE}')
    return found.sort_by(_ROW)["holds"]


def _explained(error: str, names: list[str]) -> str:
    missing = re.search(r'(?:Referenced column|does not have a column named) "(.*?)"', error)
    if not missing:
        return f"{error.splitlines()[0].partition('Error: ')[2].rstrip('.!') or error}. {_EXAMPLE}"
    typed, folded = missing[1].casefold(), {name.casefold(): name for name in names}
    likely = [*get_close_matches(typed, folded, 3, 0.7), *(name for name in folded if name.startswith(f"{typed}_"))]
    advice = f"Did you mean {' or '.join(folded[name] for name in list(dict.fromkeys(likely))[:3])}? " if likely else ""
    return f"there is no column {missing[1]}. {advice}If it is a text, put it in single quotes: '{missing[1]}'."
