"""A user's list of stores beside the replies. It says what they do not: a store's name and place."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from leafly_crawler.errors import InputError
from leafly_crawler.importing.files.inputs import Input
from leafly_crawler.importing.menus.places import region_code
from leafly_crawler.importing.tables.figures import number
from leafly_crawler.importing.tables.headers import likeliest
from leafly_crawler.schema.dispensaries import Dispensary
from leafly_crawler.storage.any_table import read_any_table
from leafly_crawler.storage.delimited import header_key

LARGEST_LIST = 20 * 10**6

_PLACE = ("address", "city", "state", "zip", "latitude", "longitude")
_FACTS = ("dispensary_id", "name", "phone", "license_number", *_PLACE)


def _fact(header: str) -> str | None:
    key = header_key(header)
    column = {"id": "dispensary_id", "province": "state"}.get(key) or likeliest(header)
    return "name" if column == "dispensary_name" else column if column in _FACTS else None


class StoreLists:
    def __init__(self, files: list[Input], encoding: str) -> None:
        """`files` are those that hold no listings."""
        self._stores: dict[str, tuple[Input, dict[str, Any]]] = {}
        for file in (file for file in files if (file.size or 0) <= LARGEST_LIST):
            with suppress(InputError):
                table = read_any_table(file.path, lambda header: bool(_fact(header)), encoding)
                facts = list(map(_fact, table.header))
                if "dispensary_id" in facts and {*_PLACE} & {*facts}:
                    for _, cells in table.rows:
                        row = {fact: cell for fact, cell in zip(facts, cells, strict=False) if fact and cell}
                        self._stores.setdefault(row.pop("dispensary_id", ""), (file, row))

    def completed(self, store: Dispensary, own_id: str | None) -> Dispensary:
        """`own_id` is the store's id without its platform, if no other platform has a store of that id."""
        if not (found := self._stores.get(store.dispensary_id) or (own_id and self._stores.get(own_id))):
            return store
        file, row = found
        file.settle("read", "a list of stores")
        facts = row | {name: number(row[name]).only for name in ("latitude", "longitude") if name in row}
        facts |= {"state": region_code(row["state"]) or row["state"]} if "state" in row else {}
        return replace(store, **{name: value for name, value in facts.items() if getattr(store, name) is None})
