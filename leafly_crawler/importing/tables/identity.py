"""Ids for imported rows. They depend on what a row holds, never on where it stands."""

from collections.abc import Callable, Iterable
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.conversion import Columns, Conversion
from leafly_crawler.schema.columns import TEXT, WORDS

_STORE = ["dispensary_id", "dispensary_name"]


class ListingIds:
    """A table's own id is kept, unless different listings share it: each then gets a suffix, so that none is lost."""

    def __init__(self, tables: list[Conversion], warn: Callable[[str], None]) -> None:
        with_ids = [table for table in tables if table.staged.field("listing_id")]
        # In one dated table, a second row under a store's id is a later sight of the same listing.
        is_history = len(with_ids) == 1 and with_ids[0].staged.field("fetched_at")
        marks = _STORE if is_history else [*_STORE, "name", "size"]
        marks += ["description"] if not any(table.staged.field("name") for table in with_ids) else []
        self._marks = [mark for mark in marks if all(table.staged.field(mark) for table in with_ids)]
        self._shared = self._shared_ids(with_ids) if with_ids else np.empty(0, np.int64)
        if len(self._shared):
            warn(
                f"{len(self._shared):,} listing_id values each stand for more than one store, name or size. "
                "Those rows were kept apart by a suffix, as in 17~3fa9c2d1."
            )

    def of(self, columns: Columns) -> pa.Array:
        if "listing_id" not in columns:
            return _digests(_content(columns), 10)
        ids = columns["listing_id"]
        if len(self._shared):
            suffixed = pc.binary_join_element_wise(ids, _digests(self._content_of_marks(columns), 4), "~")
            ids = pc.if_else(pa.array(np.isin(_hashes(ids), self._shared)), suffixed, ids)
        return pc.coalesce(ids, _digests(_content(columns), 10)) if ids.null_count else ids

    def _content_of_marks(self, columns: Columns) -> pa.Array:
        return _content({mark: columns[mark] for mark in self._marks})

    def _shared_ids(self, tables: list[Conversion]) -> np.ndarray:
        """Works on hashes, at 16 bytes a row. Most tables repeat no id, and are done after one look at the ids."""

        def hashes(only: list[str], of: Callable[[Columns], pa.Array]) -> np.ndarray:
            batches = (columns for table in tables for columns in table.batches(["listing_id", *only]))
            return np.concatenate([_hashes(of(batch).filter(batch["listing_id"].is_valid())) for batch in batches])

        ids = hashes([], lambda columns: columns["listing_id"])
        order = ids.argsort()
        ids = ids[order]
        repeats = ids[1:] == ids[:-1]
        if repeats.any() and self._marks:
            marks = hashes(self._marks, self._content_of_marks)[order]
            return np.unique(ids[1:][repeats & (marks[1:] != marks[:-1])])
        return np.asarray(ids[:0])


def _content(columns: Columns) -> pa.Array:
    """A row as one string. Empty cells and the order of columns make no difference to it."""
    folded = {name.casefold(): values for name, values in columns.items()}
    cells = (pc.binary_join_element_wise(name, as_text(folded[name]), "\x1f") for name in sorted(folded))
    return pc.binary_join_element_wise("", *cells, "\x1e", null_handling="skip")


def as_text(values: pa.Array) -> pa.Array:
    return pc.binary_join(values, ";") if values.type == WORDS else values.cast(TEXT)


def _digests(contents: pa.Array, size: int) -> pa.Array:
    texts: Iterable[bytes] = contents.cast(pa.binary()).to_pylist()
    return pa.array([blake2b(text, digest_size=size).hexdigest() for text in texts], TEXT)


def _hashes(texts: pa.Array) -> np.ndarray:
    return np.fromiter(map(hash, texts.to_pylist()), np.int64, len(texts))
