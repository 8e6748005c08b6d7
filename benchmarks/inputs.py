"""Tables to time the processing on."""

from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.demo import generate_listings
from leafly_crawler.demo.shops import practice_shops
from leafly_crawler.schema.arrays import with_columns

_LETTERS = str.maketrans("0123456789", ascii_lowercase[-10:])
ROW_GROUP_ROWS = 32_768
SHARE_DISTINCT = 0.4
STORES = 1_420


def base_table(path: Path | None, rows: int) -> pa.Table:
    return pq.read_table(path).slice(0, rows) if path else generate_listings(rows, seed=1)


def nicotine_table(path: Path | None, rows: int) -> pa.Table:
    """Vape shops' listings, repeated over as many stores as the main table has, with its share of distinct texts."""
    texts = ["name", "variant", "brand", "category", "description", "price"]
    invented = (row for shop in practice_shops(12, 300) for row in shop.rows())
    listings = (pq.read_table(path) if path else pa.Table.from_pylist(list(invented))).select(texts)
    random = np.random.default_rng(0)
    own = all_distinct(listings.take(random.integers(len(listings), size=round(rows * SHARE_DISTINCT))))
    ids = {"listing_id": np.arange(rows), "store": random.integers(STORES, size=rows)}
    table = own.take(random.permutation(rows) % len(own))
    return with_columns(table, {name: pa.array(values).cast(pa.string()) for name, values in ids.items()})


def write(tables: list[pa.Table], path: Path) -> Path:
    pq.write_table(pa.concat_tables(tables), path, row_group_size=ROW_GROUP_ROWS)
    return path


def all_distinct(table: pa.Table) -> pa.Table:
    """No two rows share a name or a description."""
    return _tagged(
        table, ["name", "description"], pa.array([f"{n}".translate(_LETTERS) for n in np.arange(len(table))])
    )


def copies(table: pa.Table, count: int) -> list[pa.Table]:
    """Copies with ids, stores and texts of their own, so that the share of distinct texts stays the same."""
    names = {"listing_id", "store", "dispensary_id", "name", "description"} & set(table.column_names)
    return [_tagged(table, sorted(names), pa.scalar(f"copy{n}".translate(_LETTERS))) for n in range(count)]


def _tagged(table: pa.Table, names: list[str], tags: pa.Array | pa.Scalar) -> pa.Table:
    return with_columns(table, {n: pc.binary_join_element_wise(table[n].cast(pa.string()), tags, " ") for n in names})
