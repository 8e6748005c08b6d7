"""`--set`: what the user states, for the rows whose files do not."""

import math
import re
from collections.abc import Callable, Collection
from contextlib import suppress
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
from leafly_crawler.tabular.cells import timestamp

_OTHER_NAMES = {"market": "is_medical", "date": "fetched_at", "store": "dispensary_name"}
_STORE_FACTS = ("address", "zip", "latitude", "longitude", "time_zone", "license_type", "license_number", "menu_status")
_OUR_OWN = ("listing_id", "menu_item_id", "variant_id", "platform", "source_file", "image_path", "attributes")
_YES_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MARKETS = {"medical": True, "recreational": False, "med": True, "rec": False, "adult-use": False} | _YES_NO

_Form = tuple[Callable[[str], Any], str]  # a parser, which gives None or raises ValueError; and what it wants


def _finite(text: str) -> float | None:
    return float(text) if math.isfinite(float(text)) else None


def _currency(text: str) -> str | None:
    return text.upper() if re.fullmatch("[A-Za-z]{3}", text) else None


def _one_of(words: Collection[str]) -> _Form:
    return lambda text: text.lower() if text.lower() in words else None, " or ".join(words)


_FORMS_BY_TYPE: dict[pa.DataType, _Form] = {
    TEXT: (lambda text: text.encode().decode() or None, "text"),
    NUMBER: (_finite, "a number, such as 3.5"),
    COUNT: (lambda text: pa.scalar(int(text), COUNT).as_py(), "a whole number"),
    YES_NO: (lambda text: _YES_NO.get(text.lower()), "true or false"),
    TIME: (timestamp, "a date with its year first, such as 2024-05-01"),
}
_FORMS: dict[str, _Form] = {
    **{
        column.name: _FORMS_BY_TYPE[column.type]
        for column in (*LISTINGS.columns, *(column for column in DISPENSARIES.columns if column.name in _STORE_FACTS))
        if column.type in _FORMS_BY_TYPE and column.name not in _OUR_OWN
    },
    "is_medical": (lambda text: _MARKETS.get(text.lower()), "medical or recreational"),
    "currency": (_currency, "a three-letter code, such as USD or CAD"),
    "menu_status": _one_of(("complete", "incomplete")),
    "tax_basis": _one_of(("included", "excluded")),
}


class StatedValues:
    def __init__(self, typed: dict[str, str], sectors: Collection[str]) -> None:
        forms = _FORMS | {"sector": _one_of(sectors)}
        columns = {name: _column(name) for name in typed}
        self.values = {column: _value(name, typed[name].strip(), forms[column]) for name, column in columns.items()}
        if state := self.values.get("state"):
            self.values["state"] = state_code(state) or state

    @property
    def store(self) -> str | None:
        """The id of the store of the rows that have none."""
        return self.values.get("dispensary_id") or self.values.get("dispensary_name")

    def listings(self, rows: pa.Table) -> pa.Table:
        filled = _filled(rows, self.values | {"dispensary_id": self.store})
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
    if _OTHER_NAMES.get(column, column) in _FORMS:
        return _OTHER_NAMES.get(column, column)
    likely = get_close_matches(column, [*_FORMS, *_OTHER_NAMES], 1)
    advice = f"Did you mean {likely[0]}?" if likely else "The usual ones are state, date, currency, market and store."
    raise InputError(f"--set cannot state {name!r}. {advice}")


def _value(name: str, text: str, form: _Form) -> Any:
    parse, wanted = form
    with suppress(ValueError, OverflowError):
        if (value := parse(text)) is not None:
            return value
    raise InputError(f"--set {name}={text}: the value must be {wanted}.")
