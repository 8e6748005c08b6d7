"""`--set`: what the user states, for the rows whose files do not."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from difflib import get_close_matches
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.errors import InputError
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, TIME, YES_NO
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.schema.places import state_code

_OTHER_NAMES = {"market": "is_medical", "date": "fetched_at", "store": "dispensary_name"}
_STORE_FACTS = ("address", "zip", "latitude", "longitude", "time_zone", "license_type", "license_number", "menu_status")
_OUR_OWN = ("listing_id", "menu_item_id", "variant_id", "platform", "source_file", "image_path")
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_CHOICES: dict[str, dict[str, Any]] = {
    "is_medical": {"medical": True, "recreational": False, "med": True, "rec": False, "adult-use": False} | _YES_NO,
    "sector": {"cannabis": "cannabis", "nicotine": "nicotine"},
    "menu_status": {"complete": "complete", "incomplete": "incomplete"},
    "tax_basis": {"included": "included", "excluded": "excluded"},
}


def _time(text: str) -> datetime:
    time = datetime.fromisoformat(text)
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def _number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError
    return value


_PARSERS: dict[pa.DataType, tuple[Callable[[str], Any], str]] = {
    TEXT: (lambda text: text.encode().decode(), "text"),
    NUMBER: (_number, "a number, such as 3.5"),
    COUNT: (lambda text: pa.scalar(int(text), COUNT).as_py(), "a whole number"),
    YES_NO: (lambda text: _YES_NO[text.lower()], "true or false"),
    TIME: (_time, "a date with its year first, such as 2024-05-01"),
}
_TYPES = {
    column.name: column.type
    for column in (*LISTINGS.columns, *(column for column in DISPENSARIES.columns if column.name in _STORE_FACTS))
    if column.type in _PARSERS and column.name not in _OUR_OWN
}


@dataclass(frozen=True)
class Stated:
    values: dict[str, Any]

    @classmethod
    def of(cls, typed: dict[str, str]) -> "Stated":
        columns = {name: _column(name) for name in typed}
        return cls({column: _value(column, name, typed[name].strip()) for name, column in columns.items()})

    @property
    def store(self) -> str | None:
        """The id of the store of the rows that have none."""
        return self.values.get("dispensary_id") or self.values.get("dispensary_name")

    def listings(self, rows: pa.Table) -> pa.Table:
        filled = _filled(rows, self.values | ({"dispensary_id": self.store} if self.store else {}))
        if "menu_status" not in self.values:
            return filled
        # A store's own row says what its menu is. Only the rows without a store need it beside them.
        status = pc.if_else(filled["dispensary_id"].is_null(), filled["menu_status"], rows["menu_status"])
        return with_columns(filled, {"menu_status": status})

    def stores(self, rows: pa.Table) -> pa.Table:
        if status := self.values.get("menu_status"):
            is_unknown = pc.equal(rows["menu_status"], "imported")
            rows = with_columns(rows, {"menu_status": pc.if_else(is_unknown, status, rows["menu_status"])})
        facts = {name: self.values.get(name) for name in ("city", "state", "tax_basis", "fetched_at", *_STORE_FACTS)}
        return _filled(rows, facts | {"name": self.values.get("dispensary_name")})


def _filled(rows: pa.Table, values: dict[str, Any]) -> pa.Table:
    stated = {name: value for name, value in values.items() if value is not None and name in rows.column_names}
    return with_columns(rows, {name: pc.fill_null(rows[name], value) for name, value in stated.items()})


def _column(name: str) -> str:
    column = name.strip().lower()
    if _OTHER_NAMES.get(column, column) in _TYPES:
        return _OTHER_NAMES.get(column, column)
    likely = get_close_matches(column, [*_TYPES, *_OTHER_NAMES], 1)
    advice = f"Did you mean {likely[0]}?" if likely else "The usual ones are state, date, currency, market and store."
    raise InputError(f"--set cannot state {name!r}. {advice}")


def _value(column: str, name: str, text: str) -> Any:
    parse, wanted = _PARSERS[_TYPES[column]]
    try:
        if choices := _CHOICES.get(column):
            wanted = " or ".join(list(choices)[:2])
            return choices[text.lower()]
        if column == "currency":
            wanted = "a three-letter code, such as USD or CAD"
            return re.findall(r"\A[A-Z]{3}\Z", text.upper())[0]
        if text:
            return (column == "state" and state_code(text)) or parse(text)
    except (ValueError, LookupError, OverflowError):
        pass
    raise InputError(f"--set {name}={text}: the value must be {wanted}.")
