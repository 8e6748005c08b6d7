"""Which of a file's headers is which of our columns."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count

import pyarrow as pa

from leafly_crawler.errors import InputError
from leafly_crawler.schema.columns import NUMBER, TEXT
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.delimited import header_key
from mapreduce_jobs.steps.products import PRODUCTS

MAX_COLUMNS = 2_000

STORE_COLUMNS = {"address": TEXT, "zip": TEXT, "latitude": NUMBER, "longitude": NUMBER, "phone": TEXT}
TYPES: dict[str, pa.DataType] = {column.name: column.type for column in LISTINGS.columns} | STORE_COLUMNS
POTENCIES = ("thc", "thca", "cbd")

# Best first. `id`, `sku` and `type` are left out: they mean different things in different files.
_OTHER_HEADERS = {
    "name": "product_name item_name product_title title product item listing_name menu_item",
    "description": "product_description item_description descriptions desc details text",
    "brand": "brand_name product_brand producer manufacturer",
    "category": "product_category category_name product_type",
    "subcategory": "product_subcategory subtype",
    "price": "list_price regular_price original_price retail_price product_price",
    "sale_price": "discounted_price discount_price special_price",
    "size": "weight net_weight package_size product_size",
    "thc": "thc_content thc_level thc_potency",
    "cbd": "cbd_content cbd_level cbd_potency",
    "is_medical": "medical",
    "strain_name": "strain",
    "review_count": "reviews",
    "image_url": "image",
    "url": "product_url link",
    "fetched_at": "scraped_at date_scraped scrape_date collected_at",
    "dispensary_id": "store_id retailer_id shop_id",
    "dispensary_name": "store_name dispensary store retailer_name retailer shop_name shop",
    "city": "store_city",
    "state": "store_state",
    "address": "store_address street_address",
    "zip": "zip_code postal_code postcode store_zip",
    "latitude": "lat",
    "longitude": "lon lng long",
}
_POTENCY_UNITS = {"percent": "percent", "percentage": "percent", "pct": "percent", "mg": "mg", "mgg": "mg/g"}
_HEADER_UNITS = dict.fromkeys(POTENCIES, _POTENCY_UNITS) | {
    "size": {"g": "g", "grams": "g", "mg": "mg", "oz": "oz", "ml": "ml"},
    "price": {"usd": ""},
    "sale_price": {"usd": ""},
}
_COMPUTED = {header_key(name): name for name in PRODUCTS.names if name not in TYPES}


def _usual_headers() -> dict[str, str]:
    # In one of our own tables `category` is already normalised, and the source's word is beside it.
    usual = {"sourcecategory": "category"}
    for column in TYPES:
        for key in map(header_key, [column, *_OTHER_HEADERS.get(column, "").split()]):
            spellings = [key, *(key + unit for unit in _HEADER_UNITS.get(column, ()))]
            usual |= {spelling: column for spelling in spellings if spelling not in _COMPUTED}
    return usual | {f"percent{column}": column for column in POTENCIES}


_USUAL = _usual_headers()
_RANK = {key: rank for rank, key in enumerate(_USUAL)}


@dataclass(frozen=True)
class Field:
    """One column of a file."""

    header: str
    column: str | None  # the column of ours that it fills
    carried_as: str | None  # the name under which it is passed through as it is
    unit: str = ""  # the unit that its header states


class Headers:
    """The usual headers, and those that the user names with --column."""

    def __init__(self, chosen: dict[str, str]) -> None:
        self.chosen: dict[str, str] = {}
        for name, header in chosen.items():
            if header_key(name) not in _USUAL:
                raise InputError(f"--column {name}={header}: {name} is not one of {', '.join(TYPES)}.")
            self.chosen[_USUAL[header_key(name)]] = header
        self._columns = {key: column for key, column in _USUAL.items() if column not in self.chosen}
        self._columns |= {header_key(header): column for column, header in self.chosen.items() if header_key(header)}
        self._carried_names: dict[str, str] = {}

    def column_of(self, header: str) -> str | None:
        return self._columns.get(header_key(header))

    def is_known(self, header: str) -> bool:
        return len(header) < 200 and (self.column_of(header) is not None or header_key(header) in _USUAL)

    def describes_products(self, headers: Iterable[str]) -> bool:
        return bool({"name", "description"} & set(map(self.column_of, headers)))

    def check_chosen_were_found(self, headers: list[str]) -> None:
        found = set(map(self.column_of, headers))
        for column, header in self.chosen.items():
            if header and column not in found:
                raise InputError(f"--column {column}={header}: no such header. Found: {_listed(headers)}.")

    def fields(self, headers: list[str], source: str) -> list[Field]:
        headers = [header.strip() for header in headers]
        if len(headers) > MAX_COLUMNS:
            raise InputError(f"{source} has over {MAX_COLUMNS:,} columns.")
        if not self.describes_products(headers):
            raise InputError(
                f"{source} has no name or description column. Found: {_listed(headers)}. "
                "Say which it is with --column name=HEADER or --column description=HEADER."
            )
        best = self._best_headers(headers, source)
        taken = {name.casefold() for name in (*PRODUCTS.names, *TYPES, *map(text_column, TYPES))}
        fields = []
        for position, header in enumerate(headers):
            column = self.column_of(header)
            unit = _unit(header, column)
            if column and best[column] == header:
                fields.append(Field(header, column, None, unit))
            else:  # a second potency column, such as "THC mg" beside "THC %", also fills the first one's gaps
                name = self._carried_name(header or f"column_{position + 1}", taken)
                fields.append(Field(header, column if column in POTENCIES and unit else None, name, unit))
        return fields

    def _best_headers(self, headers: list[str], source: str) -> dict[str, str]:
        best: dict[str, str] = {}
        for header in sorted(headers, key=lambda header: _RANK.get(header_key(header), 0)):
            if column := self.column_of(header):
                if column in best and header_key(best[column]) == header_key(header):
                    raise InputError(f"{source} has two columns for {column}: {best[column]}, {header}. Rename one.")
                best.setdefault(column, header)
        return best

    def _carried_name(self, header: str, taken: set[str]) -> str:
        """A name that is free in any letter case, as SQL and Stata need, and is spelt alike for every file."""
        stem = f"{header}_in_file" if header.casefold() in taken else header
        name = next(name for n in count(1) if (name := stem if n == 1 else f"{stem}_{n}").casefold() not in taken)
        taken.add(name.casefold())
        return self._carried_names.setdefault(name.casefold(), name)


def text_column(column: str) -> str:
    """Where the cells that cannot be read as the column's type are kept."""
    return f"{column}_unread"


def _unit(header: str, column: str | None) -> str:
    key = header_key(header)
    units = _HEADER_UNITS.get(column or "", {})
    stated = [unit for unit in units if key.endswith(unit) or key == f"{unit}{column}"]
    # The g that ends "packaging" is no unit.
    return units[max(stated, key=len)] if stated and (column != "size" or key in _USUAL) else ""


def _listed(headers: list[str]) -> str:
    return ", ".join(repr(header[:40]) for header in headers[:30]) or "nothing"
