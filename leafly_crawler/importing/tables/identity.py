"""Ids for imported rows. They depend on what a row holds, never on where it stands."""

import re
from collections.abc import Callable, Iterable
from hashlib import blake2b

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import Columns
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.schema.columns import COUNT, TEXT, WORDS

_STORE = ["dispensary_id", "dispensary_name"]
# What stays the same while a listing's price, stock and potency change.
_LASTING = [*_STORE, *"address city menu_item_id variant_id name variant brand category size is_medical url".split()]
_LASTING_HEADER = re.compile("sku|store|shop|site|location|branch|seller|source|platform|market|region|county", re.I)
_MICROSECONDS_A_DAY = 86_400 * 10**6
_NONE = np.empty(0, np.int64)

Key = Callable[[Columns], np.ndarray]


class ListingIds:
    """A table's own id is kept, unless different listings share it: each then gets a suffix, so that none is lost.

    Other rows get an id made from their cells. A listing that is seen on several days has one id on all of them.
    The work is done on hashes, at a few bytes a row.
    """

    def __init__(self, tables: list[Conversion], note: Callable[[str], None]) -> None:
        self._older_rows = 0
        with_ids = [table for table in tables if table.has("listing_id")]
        # In one dated table, a second row under a store's id is a later sight of the same listing.
        is_history = len(with_ids) == 1 and with_ids[0].has("fetched_at")
        marks = _STORE if is_history else [*_STORE, "name", "size"]
        marks = marks + (["description"] if not any(table.has("name") for table in with_ids) else [])
        self._marks = [mark for mark in marks if all(table.has(mark) for table in with_ids)]
        self._shared = self._shared_ids(with_ids) if with_ids else _NONE
        dated = [table for table in tables if table.has("fetched_at") and table not in with_ids]
        carried = {f.carried_as for table in dated for f in table.staged.types if f.carried_as and not f.column}
        self._lasting = _LASTING + sorted(filter(_LASTING_HEADER.search, carried))
        self._lasting += [] if all(table.has("name") for table in dated) else ["description"]
        self._is_history = bool(dated) and len(np.unique(_gathered(dated, ["fetched_at"], _days))) > 1
        self._followed = self._followed_keys(dated) if self._is_history else _NONE
        if len(self._shared):
            note(
                f"{len(self._shared):,} listing_id values each stand for more than one store, name or size. "
                "Those rows were kept apart by a suffix, as in 17~3fa9c2d1."
            )
        if self._older_rows:
            note(
                f"Some listings have several dates. The newest row of each is used, and {self._older_rows:,} older "
                "rows are set aside in the duplicates table. To follow them, use leafly panel TABLE --by week."
            )

    def of(self, columns: Columns, table: Conversion) -> pa.Array:
        if "listing_id" not in columns:
            ids = _digests(self._whole(columns, table), 10)
            if len(self._followed):
                keys = self._key(columns)
                ids = pc.if_else(pa.array(np.isin(_hashes(keys), self._followed)), _digests(keys, 10), ids)
            return ids
        ids = columns["listing_id"]
        if len(self._shared):
            suffixed = pc.binary_join_element_wise(ids, _digests(_content(columns, self._marks), 4), "~")
            ids = pc.if_else(pa.array(np.isin(_hashes(ids), self._shared)), suffixed, ids)
        return pc.coalesce(ids, _digests(self._whole(columns, table), 10)) if ids.null_count else ids

    def _key(self, columns: Columns) -> pa.Array:
        return _content(columns, self._lasting)

    def _whole(self, columns: Columns, table: Conversion) -> pa.Array:
        date = table.staged.field("fetched_at")
        left_out = ("fetched_at", date and date.carried_as) if self._is_history else ()
        return _content(columns, [name for name in columns if name not in left_out])

    def _shared_ids(self, tables: list[Conversion]) -> np.ndarray:
        """Most tables repeat no id, and are done after one look at the ids."""

        def of_rows_with_ids(only: list[str], key: Key) -> np.ndarray:
            return _gathered(tables, ["listing_id", *only], lambda c: key(c)[np.asarray(c["listing_id"].is_valid())])

        ids = of_rows_with_ids([], lambda columns: _hashes(columns["listing_id"]))
        if not (np.diff(np.sort(ids)) == 0).any():
            return _NONE
        shared = _with_several(ids, of_rows_with_ids(self._marks, lambda c: _hashes(_content(c, self._marks))))
        self._count_older(ids, of_rows_with_ids(["fetched_at"], _days), ~np.isin(ids, shared))
        return shared

    def _followed_keys(self, tables: list[Conversion]) -> np.ndarray:
        """Listings that are seen on several days, and on no day as two different rows."""
        days = _gathered(tables, ["fetched_at"], _days)
        keys = _gathered(tables, self._lasting, lambda columns: _hashes(self._key(columns)))
        if not len(on_several_days := _with_several(keys, days)):
            return _NONE
        wholes = np.concatenate([_hashes(self._whole(c, table)) for table in tables for c in table.batches()])
        clashing = np.unique(keys[np.isin(keys + days, _with_several(keys + days, wholes))])
        if 2 * len(clashing) > len(on_several_days):  # the whole menu was saved twice on some day
            sights = keys + _gathered(tables, ["fetched_at"], _times)
            clashing = keys[np.isin(sights, _with_several(sights, wholes))]
        followed = np.setdiff1d(on_several_days, clashing)
        self._count_older(np.where(np.isin(keys, followed), keys, wholes), days, np.isin(keys, on_several_days))
        return followed

    def _count_older(self, ids: np.ndarray, days: np.ndarray, among: np.ndarray) -> None:
        is_history = among & np.isin(ids, _with_several(ids, days))
        self._older_rows += int(is_history.sum()) - len(np.unique(ids[is_history]))


def _gathered(tables: list[Conversion], only: list[str], key: Key) -> np.ndarray:
    return np.concatenate([key(columns) for table in tables for columns in table.batches(only)])


def _with_several(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    order = keys.argsort()
    keys, values = keys[order], values[order]
    return np.asarray(np.unique(keys[1:][(keys[1:] == keys[:-1]) & (values[1:] != values[:-1])]))


def _days(columns: Columns) -> np.ndarray:
    return np.asarray(_times(columns) // _MICROSECONDS_A_DAY)


def _times(columns: Columns) -> np.ndarray:
    if "fetched_at" not in columns:
        return np.zeros(len(next(iter(columns.values()))), np.int64)
    return np.asarray(columns["fetched_at"].cast(COUNT).fill_null(0))


def _content(columns: Columns, names: Iterable[str]) -> pa.Array:
    """A row as one string. Empty cells and the order of columns make no difference to it."""
    folded = {name.casefold(): columns[name] for name in names if name in columns}
    cells = (pc.binary_join_element_wise(name, as_text(folded[name]), "\x1f") for name in sorted(folded))
    start = pa.repeat("", len(next(iter(columns.values()))))
    return pc.binary_join_element_wise(start, *cells, "\x1e", null_handling="skip")


def as_text(values: pa.Array) -> pa.Array:
    return pc.binary_join(values, ";") if values.type == WORDS else values.cast(TEXT)


def _digests(contents: pa.Array, size: int) -> pa.Array:
    texts: Iterable[bytes] = contents.cast(pa.binary()).to_pylist()
    return pa.array([blake2b(text, digest_size=size).hexdigest() for text in texts], TEXT)


def _hashes(texts: pa.Array) -> np.ndarray:
    return np.fromiter(map(hash, texts.to_pylist()), np.int64, len(texts))
