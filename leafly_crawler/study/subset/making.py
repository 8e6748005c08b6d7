"""Write a subset's raw/ and manifest.

Its raw rows are the parent's finished ones, so processing only summarises them. Reading them again would change
values that depend on rows that are now gone, such as product ids, or on the parent's word lists and corrections.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.schema.arrays import distinct, with_columns
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.clock import now
from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.run import Manifest, Run
from leafly_crawler.study.compare.menus import WHOLE
from leafly_crawler.study.subset.conditions import Step, select
from leafly_crawler.study.subset.parent import BATCH_ROWS, Parent

# What later commands found of the parent's rows. It is kept apart, since it does not describe the subset's.
_OF_THE_PARENT = ("process", "coverage", "validation", "corrections", "areas")
_STORE_COUNTS = {
    "stores_whole": "complete",
    "stores_incomplete": "incomplete",
    "stores_imported": "imported",
    "stores_without_menu": "no_menu",
    "stores_pending": "pending",
}


def make_subset(parent: Parent, conditions: list[str], run: Run) -> None:
    """The caller holds the process lock, and processes the run afterwards."""
    is_kept, steps = select(parent, conditions)
    if not is_kept.any():
        flow = "\n".join(flow_lines(parent.rows, steps))
        raise InputError(f"No row meets the conditions. Texts must match exactly, capitals included.\n{flow}")
    rows = parent.columns(["listing_id", "dispensary_id", "platform", "currency", "fetched_at"])
    kept = rows.filter(is_kept)
    stores = parent.stores.filter(pc.is_in(parent.stores["dispensary_id"], kept["dispensary_id"]))
    with run.scratch() as folder:
        draft = Run(folder)
        _write(draft.raw_products, _kept_products(parent, is_kept))
        _write(draft.raw / "evidence", _kept_evidence(parent, set(kept["listing_id"].to_pylist())))
        _write(draft.raw_dispensaries, [_marked(stores, rows["dispensary_id"].filter(~is_kept))])
        run.refuse_if_in_the_way(*(run.raw / part.relative_to(draft.raw) for part in draft.raw.glob("*/*")))
        run.remove(run.manifest_path, *run.written(run.tables))  # an earlier subset's, which may be of another parent
        run.replace_raw(draft.raw, _described(parent.manifest, kept, stores) | {"subset": _record(parent, steps)})


def check_place(parent: Parent, run: Run) -> None:
    if run.path.resolve() == parent.run.path.resolve():
        raise InputError("A subset needs a folder of its own. Choose another --out.")
    if run.is_run() and not run.read_manifest().get("subset"):
        raise InputError(f"{run.path} holds a run that is not a subset, and was left as it is. Choose another --out.")


def flow_lines(rows_in: int, steps: list[Step]) -> Iterator[str]:
    yield f"{rows_in:>11,} rows"
    yield from map(str, steps)
    yield f"{steps[-1].rows_kept:>11,} kept"


def _kept_products(parent: Parent, is_kept: np.ndarray) -> Iterator[pa.Table]:
    start = 0
    for rows in parent.batches():
        yield rows.filter(is_kept[start : start + len(rows)])
        start += len(rows)


def _kept_evidence(parent: Parent, ids: set[str]) -> Iterator[pa.Table]:
    with pq.ParquetFile(parent.run.table("evidence")) as file:
        for batch in file.iter_batches(4 * BATCH_ROWS):
            values, places = distinct(batch["listing_id"])
            yield pa.Table.from_batches([batch]).filter(np.array([v in ids for v in values.to_pylist()])[places])


def _write(folder: Path, batches: Iterable[pa.Table]) -> None:
    folder.mkdir(parents=True)
    for number, rows in enumerate(filter(len, batches)):
        pq.write_table(rows, folder / f"part-{number:05}.parquet", compression="zstd")


def _marked(stores: pa.Table, losing_rows: pa.ChunkedArray) -> pa.Table:
    is_cut = pc.and_(pc.is_in(stores["dispensary_id"], losing_rows), pc.is_in(stores["menu_status"], pa.array(WHOLE)))
    marks = {"menu_status": "incomplete", "menu_status_reason": "the subset leaves out some of its listings"}
    marked = with_columns(stores, {name: pc.if_else(is_cut, mark, stores[name]) for name, mark in marks.items()})
    return marked.select(DISPENSARIES.names)


def _described(manifest: Manifest, kept: pa.Table, stores: pa.Table) -> Manifest:
    """The parent's account of how the data were collected, with its tallies of rows made again."""
    described = {key: value for key, value in manifest.items() if key not in (*_OF_THE_PARENT, "format_version")}
    counts = manifest.get("counts", {}) | {"rows_fetched": len(kept), "rows_rejected": 0}
    if manifest.get("kind") != "import":
        return described | {"counts": counts}
    statuses, times = Counter(stores["menu_status"].to_pylist()), pc.min_max(kept["fetched_at"]).as_py()
    counts |= {key: statuses[status] for key, status in _STORE_COUNTS.items()}
    ids = set(stores["dispensary_id"].to_pylist())
    return described | {
        "counts": counts | {"stores": len(stores), "rows_undated": kept["fetched_at"].null_count},
        "platforms": dict(Counter(kept["platform"].to_pylist()).most_common()),
        "currencies": dict(Counter(kept["currency"].fill_null("unstated").to_pylist()).most_common()),
        "collected_from": times["min"] and times["min"].isoformat(),
        "collected_to": times["max"] and times["max"].isoformat(),
        "problems": [problem for problem in manifest.get("problems", []) if problem.get("dispensary_id") in ids],
    }


def _record(parent: Parent, steps: list[Step]) -> Manifest:
    """A subset of a subset goes on with the first one's flow."""
    first = parent.manifest.get("subset") or {
        "parent": parent.run.path.resolve().name,
        "parent_products_sha256": checksum(parent.products),
        "parent_records": {key: parent.manifest.get(key) for key in ("counts", *_OF_THE_PARENT)},
        "rows_in": parent.rows,
        "steps": [],
    }
    flow = [*first["steps"], *(step._asdict() for step in steps)]
    return first | {"steps": flow, "rows_kept": steps[-1].rows_kept, "made_at": now()}
