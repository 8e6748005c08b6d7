"""Set aside the rows that cannot be used, and the older copies of a listing."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import distinct
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.rejects import REJECTS
from mapreduce_jobs.steps.tables import content_order

MAX_CHARACTERS = 100_000  # in one text, which bounds the time that the rules can spend on a row


def split_unusable(listings: pa.Table) -> tuple[pa.Table, pa.Table]:
    """The listings with an id and some text, none of it over the limit, and the others as rejects."""
    has_id = _has_text(listings["listing_id"])
    usable = pc.and_(has_id, pc.or_(_has_text(listings["name"]), _has_text(listings["description"])))
    for texts in (column for column in listings.columns if column.type == TEXT and column.nbytes > MAX_CHARACTERS):
        if (pc.max(pc.binary_length(texts)).as_py() or 0) > MAX_CHARACTERS:  # bytes are quicker to count
            usable = pc.and_(usable, pc.fill_null(pc.less_equal(pc.utf8_length(texts), MAX_CHARACTERS), True))
    if usable.combine_chunks().false_count == 0:
        return listings, REJECTS.arrow.empty_table()
    rejects = [
        {
            "stage": "clean",
            "kind": "listing",
            "reason": _reason(row),
            "dispensary_id": row["dispensary_id"],
            "listing_id": row["listing_id"],
            "source": row["url"],
            "record": _as_json(row),
        }
        for row in listings.filter(pc.invert(usable)).to_pylist()
    ]
    return listings.filter(usable), pa.Table.from_pylist(rejects, REJECTS.arrow)


def split_duplicates(rows: pa.Table, key: str) -> tuple[pa.Table, pa.Table]:
    """The newest row for each key, and the others. Their content breaks a tie, so that input order cannot."""
    keys, codes = distinct(rows[key])
    if len(keys) == len(rows):
        return rows, rows.slice(0, 0)
    repeated = np.bincount(codes)[codes] > 1
    copies = rows.filter(repeated)
    ranking = pa.table([codes[repeated], copies["fetched_at"], *copies.columns], ["key", "time", *copies.column_names])
    order = content_order(ranking, "descending").to_numpy()
    is_first = np.diff(codes[repeated][order], prepend=-1) != 0
    return pa.concat_tables([rows.filter(~repeated), copies.take(order[is_first])]), copies.take(order[~is_first])


def _reason(row: dict[str, Any]) -> str:
    for name, value in row.items():
        if isinstance(value, str) and len(value) > MAX_CHARACTERS:
            return f"{name} has over {MAX_CHARACTERS:,} characters"
    return "no name and no description" if (row["listing_id"] or "").strip() else "no listing_id"


def _has_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.fill_null(pc.match_substring_regex(column, r"[^\s\pZ]"), False)


def _as_json(row: dict[str, object]) -> str:
    stated = {name: value for name, value in row.items() if value is not None}
    return json.dumps(stated, default=str, ensure_ascii=False)
