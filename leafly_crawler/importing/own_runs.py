"""What a run knows of its own tables, exports and archive, which must not be lost when one of them is imported."""

import json
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.importing.files.inputs import Input
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage.run import Run


def runs_of(inputs: list[Input]) -> list[Run]:
    """The runs that wrote any of the files that were read."""
    runs = []
    for folder in _folders(inputs):
        run = Run(folder.parent)
        if folder in (run.tables, run.exports, run.archive, run.raw):
            with suppress(InputError, OSError):
                run.read_manifest()
                runs.append(run)
    return runs


def has_practice_data(inputs: list[Input]) -> bool:
    """A folder of exports that was copied away from its run still says so in its data package."""
    for folder in _folders(inputs):
        with suppress(OSError, ValueError, LookupError, TypeError):
            if json.loads((folder / "datapackage.json").read_bytes())["run"]["synthetic"]:
                return True
    return any(run.read_manifest().get("synthetic") for run in runs_of(inputs))


def _folders(inputs: list[Input]) -> list[Path]:
    used = (file for file in inputs if file.outcome in ("read", "partly_read", "unpacked") and not file.is_unpacked)
    return sorted({folder for file in used for folder in file.path.resolve().parents[:2]})


def as_in_their_run(stores: pa.Table, products: int, runs: list[Run]) -> pa.Table:
    """A table of products does not say which menus are incomplete, or where its stores are. Its run does."""
    if len(runs) != 1:
        return stores
    try:
        known = DISPENSARIES.conform(pq.ParquetFile(runs[0].table(DISPENSARIES.name)).read()).select(DISPENSARIES.names)
    except InputError:
        return stores
    if products != (runs[0].read_manifest().get("process") or {}).get("rows_out"):  # rows were taken out or added
        known = known.filter(pc.not_equal(known["menu_status"], "complete"))
    is_new = pc.invert(pc.is_in(stores["dispensary_id"], known["dispensary_id"]))
    is_present = pc.is_in(known["dispensary_id"], stores["dispensary_id"])
    return pa.concat_tables([stores.filter(is_new), known.filter(is_present)])
