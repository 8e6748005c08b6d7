"""The stages that a listing passes through. Each is one shuffle and a function from a bucket of rows to tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.runtime.engine.plan import Plan
from mapreduce_jobs.steps.cleaning.listings import clean_listings
from mapreduce_jobs.steps.cleaning.screening import split_duplicates, split_unusable

if TYPE_CHECKING:
    from mapreduce_jobs.sectors.cannabis.word_lists import Words

# A stage imports its rules when it runs, since each task runs one stage only.

ROWS = "products"  # the table that goes on to the next stage; any other is finished


@dataclass(frozen=True)
class Stage:
    work: Callable[[pa.Table, Plan], dict[str, pa.Table]]
    # Rows with the same key must be worked on together. None: whatever the stage before brought together will do.
    key: Callable[[pa.Table], pa.Array] | None


def _screen(rows: pa.Table, plan: Plan) -> dict[str, pa.Table]:
    usable, rejects = split_unusable(rows)
    newest, duplicates = split_duplicates(usable, "listing_id")
    return {ROWS: newest, "rejects": rejects, "duplicates": duplicates}


def _clean(rows: pa.Table, plan: Plan) -> dict[str, pa.Table]:
    return {ROWS: clean_listings(rows)}


def _extract(rows: pa.Table, plan: Plan) -> dict[str, pa.Table]:
    from mapreduce_jobs.sectors.cannabis.features import add_features

    products, evidence = add_features(rows, _words(plan.attached("words")))
    return {ROWS: products, "evidence": evidence}


def _match(rows: pa.Table, plan: Plan) -> dict[str, pa.Table]:
    from mapreduce_jobs.steps.matching.products import add_product_ids

    return {ROWS: add_product_ids(rows)}


def _block(rows: pa.Table) -> pa.Array:
    from mapreduce_jobs.steps.matching.blocks import block_keys

    return block_keys(rows)


def text_key(rows: pa.Table) -> pa.Array:
    """Brings equal texts together, so that each is read once."""
    return pc.coalesce(rows["description"], rows["name"])


@cache
def _words(folder: Path | None) -> "Words":
    from mapreduce_jobs.sectors.cannabis.word_lists import load_words

    return load_words(folder)


STAGES = {
    "screen": Stage(_screen, key=lambda rows: rows["listing_id"]),
    "clean": Stage(_clean, key=text_key),
    "features": Stage(_extract, key=None),
    "match": Stage(_match, key=_block),
}
SUMMARISE = "summarise"  # not a stage of the rows: it reads them as they leave the last one
ORDER = (*STAGES, SUMMARISE)


def stages_between(columns: list[str], last: str) -> list[str]:
    """The stages, up to `last`, that a table with these columns has not been through."""
    marks = {"product_id": SUMMARISE, "form": "match", "flags": "features"}
    first = next((stage for column, stage in marks.items() if column in columns), "screen")
    return list(ORDER[ORDER.index(first) : ORDER.index(last) + 1])
