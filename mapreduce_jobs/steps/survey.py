"""What no task can tell from its own rows. It is read from three columns while planning, and sent to every task."""

import json
from collections import Counter
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.columns import Table
from leafly_crawler.schema.listings import LISTINGS
from mapreduce_jobs.sectors.common.measures import Attached

COLUMNS = ["brand", "dispensary_id", "dispensary_name"]
_SURVEYED = Table("surveyed", "", tuple(column for column in LISTINGS.columns if column.name in COLUMNS))
BRANDS = "survey/brands.json"  # the number of listings with each spelling
_STORES = "survey/has_stores"


def survey(batches: Iterable[pa.Table]) -> dict[str, bytes]:
    """Files to attach to the plan, from all the listings of a job."""
    brands: Counter[str] = Counter()
    files = {}
    for rows in map(_SURVEYED.conform, batches):
        brands.update(brand_counts(rows))
        if any(rows[name].null_count < len(rows) for name in ("dispensary_id", "dispensary_name")):
            files[_STORES] = b""
    return files | {BRANDS: json.dumps(brands).encode()}


def brand_counts(rows: pa.Table) -> dict[str, int]:
    spellings, counts = pc.value_counts(rows["brand"].cast(pa.string()).drop_null()).flatten()
    return dict(zip(spellings.to_pylist(), counts.to_pylist(), strict=True))


def has_stores(attached: Attached) -> bool:
    return attached(_STORES) is not None
