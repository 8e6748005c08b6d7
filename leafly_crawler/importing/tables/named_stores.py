"""The stores that an imported table names."""

from collections import defaultdict

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.importing.tables.conversion import Columns, Conversion
from leafly_crawler.importing.tables.headers import STORE_COLUMNS, TYPES
from leafly_crawler.schema.columns import TEXT
from leafly_crawler.schema.dispensaries import DISPENSARIES

_PLACE = ["address", "city", "state", "zip"]
_FACTS = ["dispensary_id", "dispensary_name", "city", "state", "tax_basis", *STORE_COLUMNS]


class Stores:
    """A store without an id is known by its name, in any case or spacing; a chain's branch, by name and place."""

    def __init__(self, tables: list[Conversion]) -> None:
        with_stores = [t for t in tables if t.staged.field("dispensary_id") or t.staged.field("dispensary_name")]
        self._seen = pa.schema({fact: TYPES[fact] for fact in _FACTS}).empty_table()
        for columns in (columns for table in with_stores for columns in table.batches(_FACTS)):
            self._seen = _distinct(pa.concat_tables([self._seen, pa.table(columns)], promote_options="default"))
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

    def table(self) -> pa.Table:
        """One row a store. Where rows disagree on a fact, the least value is taken, whatever their order."""
        facts = {fact: self._seen[fact].combine_chunks() for fact in _FACTS}
        stores: dict[str, dict[str, object]] = defaultdict(dict)
        rows = pa.table(facts | {"dispensary_id": self.ids(facts)}).sort_by([(fact, "ascending") for fact in _FACTS])
        for row in rows.filter(rows["dispensary_id"].is_valid()).to_pylist():
            row |= {"name": row["dispensary_name"], "menu_status": "imported"}
            store = stores[row["dispensary_id"]]
            store |= {fact: value for fact, value in row.items() if store.get(fact) is None}
        named = [store | {"name": store["name"] or store["dispensary_id"]} for store in stores.values()]
        return pa.Table.from_pylist(named, DISPENSARIES.arrow)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _distinct(rows: pa.Table) -> pa.Table:
    """Not `group_by`, whose module imports pandas."""
    keys = pc.binary_join_element_wise(*(c.cast(TEXT) for c in rows.columns), "\x1f", null_handling="replace")
    return rows.take(pc.index_in(pc.unique(keys), keys))
