"""Which store each row is of, and each row's id. Both depend on what a row holds, never on where it stands."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.file_names import day_in, without_dates
from leafly_crawler.importing.tables.columns import STORE_COLUMNS, TYPES, Columns, is_category, is_strain_type
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.importing.tables.headers import size_in_header
from leafly_crawler.prose import first_of
from leafly_crawler.schema.columns import COUNT, TEXT, WORDS
from leafly_crawler.schema.dispensaries import DISPENSARIES

_Note = Callable[[str], None]

# The names of files and sheets

_ENDINGS = re.compile(r"(?:\.(?:csv|tsv|txt|jsonl?|ndjson|jl|xls[xmb]?|ods|dta|parquet|pq|gz|zip|snappy))+$", re.I)
_PIECE = re.compile(
    r"(?<![a-z])(?:sheet|page|part|chunk|batch|wave|week|table|tab)[-_ ]?\d+(?:-[\da-f-]{8,}\w*)?", re.I
)
_PERIOD = re.compile(
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember)?|oct(?:ober)?|"
    r"nov(?:ember)?|dec(?:ember)?|q[1-4])(?:[-_ ]?\d{2,4})?|20\d\d(?:[-_]\d\d)?",
    re.I,
)


@dataclass
class _Label:
    parts: list[str] = field(default_factory=list)  # those that may name a store
    facts: dict[str, object] = field(default_factory=dict)


def name_after_files(tables: list[Conversion], stated: Collection[str], note: _Note) -> None:
    """Give tables the store, category, size or date in their names. One alone gets only its sheet's size."""
    tables = [table for table in tables if not table.is_own_export]
    labels = {table.name: _label(table) for table in tables}
    if len(labels) < 2:
        for table in tables:
            if "size" not in stated and not table.has("size"):
                table.given |= _size_and_category(table.staged.grid.sheet or "")
        return
    _split_off_categories(list(labels.values()))
    common = set.intersection(*(set(label.parts) for label in labels.values()))
    has_dates = len({label.facts.get("fetched_at") for label in labels.values()} - {None}) > 1
    for table in tables:
        label = labels[table.name]
        facts = dict(label.facts)
        if not (table.has("dispensary_id") or table.has("dispensary_name") or "dispensary_id" in stated):
            facts["dispensary_name"] = "/".join(part for part in label.parts if part not in common)
        if table.has("size"):
            facts.pop("size", None)
        if not has_dates or table.has("fetched_at"):
            facts.pop("fetched_at", None)
        table.given |= {column: value for column, value in facts.items() if value and column not in stated}
    if stores := list(dict.fromkeys(filter(None, (table.given.get("dispensary_name") for table in tables)))):
        note(
            f"Files or sheets with no store column were each taken as a store: {first_of(stores, 5)}. "
            "If they are all one store's, pass --set dispensary_name=NAME."
        )


def _label(table: Conversion) -> _Label:
    parts = [_ENDINGS.sub("", part) for part in re.split(r"[/\\]", table.source_file)]
    label = _Label()
    for part in [*parts, table.staged.grid.sheet or ""]:
        if day := day_in(part):
            label.facts["fetched_at"], part = day, without_dates(part)
        part = _PIECE.sub("", part).strip(" _-.")
        if sized := _size_and_category(part):
            label.facts |= sized
        elif is_category(part):
            label.facts["category"] = part
        elif is_strain_type(part):
            label.facts["strain_type"] = part.lower()
        elif part and not _PERIOD.fullmatch(part):
            label.parts.append(part)
    return label


def _size_and_category(name: str) -> dict[str, str]:
    """As in "8ths", "Half Ounce" and "Flower 7g". A bare "8th" or "1-4" may be a day or pages."""
    words = re.split(r"[\s_]+", name.replace(" - ", " "))
    category = " ".join(filter(is_category, words))
    rest = " ".join(word for word in words if not is_category(word))
    size = size_in_header(re.sub(r"(?i)halves", "half", rest).lower().removesuffix("s"))
    if not size or size == "each" or re.fullmatch(r"(?i)[\d\W]+|8th|g", rest):
        return {}
    return {"size": size, "category": category} if category else {"size": size}


def _split_off_categories(labels: list[_Label]) -> None:
    """north_flower and north_vapes are one store's. With no such pair, "Cloud Vapes" is a store's name."""
    endings = defaultdict(list)
    for label in labels:
        match = re.fullmatch(r"(.+?)[-_ ]+((?:pre[-_ ]?)?[a-z]+)", "".join(label.parts[-1:]), re.I)
        if match and is_category(match[2]):
            endings[match[1]].append((label, match[2]))
    if any(len({category for _, category in found}) > 1 for found in endings.values()):
        for stem, found in endings.items():
            for label, category in found:
                label.parts[-1], label.facts["category"] = stem, category


# Stores

_PLACE = ["address", "city", "state", "zip"]
_STORE_FACTS = ["dispensary_id", "dispensary_name", "city", "state", "tax_basis", *STORE_COLUMNS]
_STORE_MARKS = ("dispensary_name", "address", "city")
_WHOLE = (None, "complete", "imported")

_Marks = dict[str, set[str]]  # the names, addresses and cities that one file gives one store


class NamedStores:
    """A store without an id is known by its name, in any case or spacing; a chain's branch, by name and place."""

    def __init__(self, tables: list[Conversion], note: _Note) -> None:
        _keep_apart([table for table in tables if table.has("dispensary_id") and not table.is_own_export], note)
        self._seen = _store_facts([t for t in tables if t.has("dispensary_id") or t.has("dispensary_name")])
        self._names = pc.unique(self._seen["dispensary_name"]).drop_null().sort()
        first: dict[str, str] = {}
        spelling = {name: first.setdefault(_folded(name), " ".join(name.split())) for name in self._names.to_pylist()}
        self._spellings = pa.array(spelling.values(), TEXT)
        without_id = self._seen.filter(self._seen["dispensary_id"].is_null())
        places: dict[tuple[str, str], set[str]] = defaultdict(set)
        for part in _PLACE:
            for store in without_id.select(["dispensary_name", part]).drop_null().to_pylist():
                places[spelling[store["dispensary_name"]], part].add(_folded(store[part]))
        self._chains = pa.array({name for (name, _), values in places.items() if len(values) > 1}, TEXT)

    def ids(self, columns: Columns) -> pa.Array | None:
        if "dispensary_name" not in columns:
            return columns.get("dispensary_id")
        ids = names = self._spellings.take(pc.index_in(columns["dispensary_name"], self._names))
        if len(self._chains):
            place = [pc.utf8_lower(columns[part]) for part in _PLACE if part in columns]
            branches = pc.binary_join_element_wise(names.fill_null(""), *place, ", ", null_handling="skip")
            ids = pc.if_else(pc.is_in(names, self._chains), branches, names)
        return pc.coalesce(columns.get("dispensary_id", ids), ids)

    def table(self, known: list[dict[str, Any]]) -> pa.Table:
        """One row a store, starting from those `known`.

        Where rows disagree on a fact, the least value is taken, whatever their order. A menu that any row calls cut
        short is so.
        """
        facts = {fact: self._seen[fact].combine_chunks() for fact in _STORE_FACTS}
        rows = pa.table(facts | {"dispensary_id": self.ids(facts), "name": facts["dispensary_name"]})
        rows = rows.filter(rows["dispensary_id"].is_valid()).sort_by([(fact, "ascending") for fact in _STORE_FACTS])
        stores = {store["dispensary_id"]: store for store in known}
        for row in rows.to_pylist():
            store = stores.setdefault(row["dispensary_id"], row)
            if store is not row:
                store |= {fact: value for fact, value in row.items() if store.get(fact) is None}
            if row["menu_status"] not in _WHOLE:
                store["menu_status"] = row["menu_status"]
        for store in stores.values():
            store |= {
                "name": store["name"] or store["dispensary_id"],
                "menu_status": store["menu_status"] or "imported",
            }
        return pa.Table.from_pylist(list(stores.values()), DISPENSARIES.arrow)


def _store_facts(tables: list[Conversion]) -> pa.Table:
    seen, most = pa.schema({fact: TYPES[fact] for fact in _STORE_FACTS}).empty_table(), 2**17
    for columns in _batches(tables, _STORE_FACTS):
        facts = {fact: columns[fact] for fact in _STORE_FACTS if fact in columns}
        if "menu_status_unread" in columns:  # a status that is not understood is no proof of a whole menu
            is_unread = columns["menu_status_unread"].is_valid()
            facts["menu_status"] = pc.if_else(is_unread, "incomplete", facts["menu_status"])
        seen = pa.concat_tables([seen, _distinct(pa.table(facts))], promote_options="default")
        if len(seen) > most:
            seen = _distinct(seen)
            most = max(most, 2 * len(seen))
    return _distinct(seen)


def _keep_apart(tables: list[Conversion], note: _Note) -> None:
    """Two files that each have a store 7 mean two stores, if they describe them differently."""
    if len(tables) < 2:
        return
    described: dict[str, dict[Conversion, _Marks]] = defaultdict(dict)
    for table in tables:
        for store in _store_facts([table]).to_pylist():
            if store["dispensary_id"]:
                marks = described[store["dispensary_id"]].setdefault(table, defaultdict(set))
                for fact in filter(store.get, _STORE_MARKS):
                    marks[fact].add(_folded(store[fact]))
    shared, unsure = [], []
    for store_id, files in described.items():
        is_in_several_files = len({table.source_file for table in files}) > 1
        if any(_differ(*pair) for pair in combinations(files.values(), 2)):
            shared.append(store_id)
            for table, marks in files.items():
                text = "\n".join(min(marks[fact], default="") for fact in _STORE_MARKS)
                table.renamed_stores[store_id] = f"{store_id}~{blake2b(text.encode(), digest_size=4).hexdigest()}"
        elif is_in_several_files and ":" not in store_id and not all(any(each.values()) for each in files.values()):
            unsure.append(store_id)
    if shared:
        note(
            f"{len(shared):,} store ids, such as {shared[0]}, stand for different stores in different files. "
            "Those stores were kept apart by a suffix, as in 7~3fa9c2d1."
        )
    if unsure:
        note(
            f"{len(unsure):,} store ids, such as {min(unsure)}, are in several files with no name or place to compare, "
            "and each was taken as one store. If each file is a store of its own, pass --column dispensary_id="
        )


def _differ(first: _Marks, second: _Marks) -> bool:
    """By the first fact that both give. A store that keeps its address may change its name."""
    if first["address"] & second["address"]:
        return False
    if facts := [fact for fact in ("dispensary_name", "city") if first[fact] and second[fact]]:
        return any(first[fact].isdisjoint(second[fact]) for fact in facts)
    return bool(first["address"] and second["address"])


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _distinct(rows: pa.Table) -> pa.Table:
    """Not `group_by`, whose module imports pandas."""
    filled = [c.cast(TEXT) for c in rows.columns if c.null_count < len(c)] or [rows.column(0).cast(TEXT)]
    keys = pc.binary_join_element_wise(*filled, "\x1f", null_handling="replace")
    return rows.take(pc.index_in(pc.unique(keys), keys))


# Listings

_STORE = ["dispensary_id", "dispensary_name"]
# What stays the same while a listing's price, stock and potency change.
_LASTING = [*_STORE, *"address city menu_item_id variant_id name variant brand category size is_medical url".split()]
_LASTING_HEADER = re.compile("sku|store|shop|site|location|branch|seller|source|platform|market|region|county", re.I)
_MICROSECONDS_A_DAY = 86_400 * 10**6
_NONE = np.empty(0, np.int64)

_Key = Callable[[Columns], np.ndarray]


class ListingIds:
    """A table's own id is kept, unless different listings share it: each then gets a suffix, so that none is lost.

    Other rows get an id made from their cells. A listing that is seen on several days has one id on all of them.
    The work is done on hashes, at a few bytes a row.
    """

    def __init__(self, tables: list[Conversion], note: _Note) -> None:
        with_ids = [table for table in tables if table.has("listing_id")]
        dated = [table for table in tables if table.has("fetched_at") and table not in with_ids]
        self._marks, self._lasting = _telling_columns(with_ids), _lasting_columns(dated)
        self._older_rows = 0
        self._shared = self._shared_ids(with_ids) if with_ids else _NONE
        days = _gathered(dated, ["fetched_at"], _days) if dated else _NONE
        self._is_history = len(np.unique(days)) > 1
        self._followed = self._followed_keys(dated, days) if self._is_history else _NONE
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
                keys = _content(columns, self._lasting)
                ids = pc.if_else(pa.array(np.isin(_hashes(keys), self._followed)), _digests(keys, 10), ids)
            return ids
        ids = columns["listing_id"]
        if len(self._shared):
            suffixed = pc.binary_join_element_wise(ids, _digests(_content(columns, self._marks), 4), "~")
            ids = pc.if_else(pa.array(np.isin(_hashes(ids), self._shared)), suffixed, ids)
        return pc.coalesce(ids, _digests(self._whole(columns, table), 10)) if ids.null_count else ids

    def _whole(self, columns: Columns, table: Conversion) -> pa.Array:
        date = table.staged.field("fetched_at")
        left_out = ("fetched_at", date and date.carried_as) if self._is_history else ()
        cells = {name: values for name, values in columns.items() if name not in (*left_out, "attributes")}
        for name in [name for name in cells if name.casefold() == "attributes_in_file"]:
            cells["attributes"] = cells.pop(name)  # by its own header, so that an id is the same in every release
        return _content(cells, cells)

    def _shared_ids(self, tables: list[Conversion]) -> np.ndarray:
        """Most tables repeat no id, and are done after one look at the ids."""

        def of_rows_with_ids(only: list[str], key: _Key) -> np.ndarray:
            return _gathered(tables, ["listing_id", *only], lambda c: key(c)[np.asarray(c["listing_id"].is_valid())])

        ids = of_rows_with_ids([], lambda columns: _hashes(columns["listing_id"]))
        if not (np.diff(np.sort(ids)) == 0).any():
            return _NONE
        shared = _with_several(ids, of_rows_with_ids(self._marks, lambda c: _hashes(_content(c, self._marks))))
        self._count_older(ids, of_rows_with_ids(["fetched_at"], _days), ~np.isin(ids, shared))
        return shared

    def _followed_keys(self, tables: list[Conversion], days: np.ndarray) -> np.ndarray:
        """Listings that are seen on several days, and on no day as two different rows."""
        keys = _gathered(tables, self._lasting, lambda columns: _hashes(_content(columns, self._lasting)))
        on_several_days = _with_several(keys, days)
        if not len(on_several_days):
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


def _telling_columns(tables: list[Conversion]) -> list[str]:
    """Those in which two rows under one id differ, if they are two listings."""
    # In one dated table, a second row under a store's id is a later sight of the same listing.
    is_history = len(tables) == 1 and tables[0].has("fetched_at")
    marks = [*_STORE] if is_history else [*_STORE, "name", "size"]
    if not any(table.has("name") for table in tables):
        marks.append("description")
    return [mark for mark in marks if all(table.has(mark) for table in tables)]


def _lasting_columns(tables: list[Conversion]) -> list[str]:
    carried = {each.carried_as for table in tables for each in table.staged.types if not each.column}
    lasting = _LASTING + sorted(filter(_LASTING_HEADER.search, carried))
    return lasting if all(table.has("name") for table in tables) else [*lasting, "description"]


def _batches(tables: list[Conversion], only: list[str]) -> Iterator[Columns]:
    return (columns for table in tables for columns in table.batches(only))


def _gathered(tables: list[Conversion], only: list[str], key: _Key) -> np.ndarray:
    return np.concatenate(list(map(key, _batches(tables, only))))


def _with_several(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The keys that have more than one value."""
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
