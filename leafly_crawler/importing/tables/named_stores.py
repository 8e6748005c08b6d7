"""The stores that an imported table names."""

from collections import defaultdict
from collections.abc import Callable
from hashlib import blake2b
from itertools import combinations
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.columns import STORE_COLUMNS, TYPES, Columns
from leafly_crawler.importing.tables.conversion import Conversion
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.dispensaries import DISPENSARIES

_PLACE = ["address", "city", "state", "zip"]
_FACTS = ["dispensary_id", "dispensary_name", "city", "state", "tax_basis", *STORE_COLUMNS]
_WHOLE = (None, "complete", "imported")

Marks = dict[str, set[str]]  # the names, addresses and cities that one file gives one store


class Stores:
    """A store without an id is known by its name, in any case or spacing; a chain's branch, by name and place."""

    def __init__(self, tables: list[Conversion], note: Callable[[str], None]) -> None:
        _keep_apart([table for table in tables if table.has("dispensary_id") and not table.is_own_export], note)
        self._seen = _facts([table for table in tables if table.has("dispensary_id") or table.has("dispensary_name")])
        self._names = pc.unique(self._seen["dispensary_name"]).drop_null().sort()
        first: dict[str, str] = {}
        spelling = {name: first.setdefault(_folded(name), " ".join(name.split())) for name in self._names.to_pylist()}
        self._spellings = pa.array(spelling.values(), TEXT)
        places: dict[tuple[str, str], set[str]] = defaultdict(set)
        for store in self._seen.filter(self._seen["dispensary_id"].is_null()).to_pylist():
            for part in _PLACE:
                if store[part] and store["dispensary_name"]:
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
        facts = {fact: self._seen[fact].combine_chunks() for fact in _FACTS}
        stores: dict[str, dict[str, Any]] = defaultdict(dict, {store["dispensary_id"]: store for store in known})
        rows = pa.table(facts | {"dispensary_id": self.ids(facts)}).sort_by([(fact, "ascending") for fact in _FACTS])
        for row in rows.filter(rows["dispensary_id"].is_valid()).to_pylist():
            row["name"] = row["dispensary_name"]
            store = stores[row["dispensary_id"]]
            store |= {fact: value for fact, value in row.items() if store.get(fact) is None}
            store["menu_status"] = store["menu_status"] if row["menu_status"] in _WHOLE else row["menu_status"]
        named = [
            store | {"name": store["name"] or store["dispensary_id"], "menu_status": store["menu_status"] or "imported"}
            for store in stores.values()
        ]
        return pa.Table.from_pylist(named, DISPENSARIES.arrow)


def _facts(tables: list[Conversion]) -> pa.Table:
    seen, most = pa.schema({fact: TYPES[fact] for fact in _FACTS}).empty_table(), 2**17
    for columns in (columns for table in tables for columns in table.batches(_FACTS)):
        facts = {fact: columns[fact] for fact in _FACTS if fact in columns}
        if "menu_status_unread" in columns:  # a status that is not understood is no proof of a whole menu
            facts["menu_status"] = pc.if_else(
                columns["menu_status_unread"].is_valid(), "incomplete", facts["menu_status"]
            )
        seen = pa.concat_tables([seen, _distinct(pa.table(facts))], promote_options="default")
        if len(seen) > most:
            seen = _distinct(seen)
            most = max(most, 2 * len(seen))
    return _distinct(seen)


def _keep_apart(tables: list[Conversion], note: Callable[[str], None]) -> None:
    """Two files that each have a store 7 mean two stores, if they describe them differently."""
    described: dict[str, dict[Conversion, Marks]] = defaultdict(dict)
    for table in tables if len(tables) > 1 else ():
        for store in _facts([table]).to_pylist():
            marks = described[store["dispensary_id"]].setdefault(table, defaultdict(set))
            for fact in filter(store.get, ("dispensary_name", "address", "city")):
                marks[fact].add(_folded(store[fact]))
    shared = [each for each, files in described.items() if each and any(map(_differ, combinations(files.values(), 2)))]
    for store_id in shared:
        for table, marks in described[store_id].items():
            text = "\n".join(min(marks[fact], default="") for fact in ("dispensary_name", "address", "city"))
            table.renamed_stores[store_id] = f"{store_id}~{blake2b(text.encode(), digest_size=4).hexdigest()}"
    if shared:
        note(
            f"{len(shared):,} store ids, such as {shared[0]}, stand for different stores in different files. "
            "Those stores were kept apart by a suffix, as in 7~3fa9c2d1."
        )
    unsure = {
        each
        for each, files in described.items()
        if len({table.source_file for table in files}) > 1 and not all(any(m.values()) for m in files.values())
    }
    if unsure := {each for each in unsure - {*shared} if each and ":" not in each}:
        note(
            f"{len(unsure):,} store ids, such as {min(unsure)}, are in several files with no name or place to compare, "
            "and each was taken as one store. If each file is a store of its own, pass --column dispensary_id="
        )


def _differ(pair: tuple[Marks, Marks]) -> bool:
    """By the first fact that both give. A store that keeps its address may change its name."""
    first, second = pair
    if first["address"] & second["address"]:
        return False
    facts = [fact for fact in ("dispensary_name", "city") if first[fact] and second[fact]]
    return (
        any(not first[fact] & second[fact] for fact in facts) if facts else bool(first["address"] and second["address"])
    )


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _distinct(rows: pa.Table) -> pa.Table:
    """Not `group_by`, whose module imports pandas."""
    filled = [c.cast(TEXT) for c in rows.columns if c.null_count < len(c)] or [rows.column(0).cast(TEXT)]
    keys = pc.binary_join_element_wise(*filled, "\x1f", null_handling="replace")
    return rows.take(pc.index_in(pc.unique(keys), keys))
