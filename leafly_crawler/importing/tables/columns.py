"""The columns that a table can fill."""

from dataclasses import dataclass

import pyarrow as pa

from leafly_crawler.schema.columns import NUMBER, TEXT
from leafly_crawler.schema.listings import LISTINGS

Columns = dict[str, pa.Array]

FLAGS = "import_flags"  # what only a whole column shows; cleaning moves these to `flags`
POTENCIES = ("thc", "thca", "cbd")
PRICES = ("price", "sale_price", "former_price")
STORE_COLUMNS = dict.fromkeys(("address", "zip", "phone", "license_number", "menu_status"), TEXT) | {
    "latitude": NUMBER,
    "longitude": NUMBER,
}
RANGES = {f"{column}_{end}": NUMBER for column in (*POTENCIES, "price") for end in ("low", "high")}
# These only say how to read another column, and reach the output under their own headers.
HELPERS = {"size_unit": TEXT, "price_unit": NUMBER, "former_price": NUMBER}
TYPES: dict[str, pa.DataType] = {c.name: c.type for c in LISTINGS.columns} | STORE_COLUMNS | RANGES | HELPERS


@dataclass(frozen=True)
class Field:
    """One column of a file."""

    header: str
    column: str | None  # the column of ours that it fills
    carried_as: str | None  # the name under which it is passed through as it is
    unit: str = ""  # the unit of its bare figures, by its header or by --unit
    fills_gaps: bool = False  # another field comes first for this column, as "THC %" does before "THC mg"

    @property
    def stored_name(self) -> str:
        return self.carried_as or self.column or ""


def text_column(column: str) -> str:
    """Where the cells that cannot be read as the column's type are kept."""
    return f"{column}_unread"
