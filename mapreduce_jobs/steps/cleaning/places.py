"""Clean the columns that describe a store, in its own row and in its listings."""

import pyarrow as pa

from leafly_crawler.schema.arrays import map_distinct, with_columns
from leafly_crawler.schema.places import state_code
from mapreduce_jobs.steps.cleaning.text import plain_column


def clean_stores(stores: pa.Table) -> pa.Table:
    return with_columns(
        stores, {name: plain_column(stores[name]) for name in ("name", "address")} | clean_place(stores)
    )


def clean_place(rows: pa.Table) -> dict[str, pa.Array]:
    return {
        "city": plain_column(rows["city"]),
        "state": map_distinct(rows["state"], lambda state: state_code(state) or state.strip() or None),
    }
