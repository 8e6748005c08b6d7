"""What pairs a listing with another and makes their prices alike, as numbers, so that millions fit in memory."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mapreduce_jobs.steps.products import FEATURE_COLUMNS
from mapreduce_jobs.steps.summaries.observations import has_real_price

Keys = dict[str, NDArray[Any]]
Mask = NDArray[np.bool_]
Rows = NDArray[np.intp]

NO_ID = 0
SIZES = ("quantity", "pack_count", *(column.name for column in FEATURE_COLUMNS if column.unit.lower() in ("g", "ml")))
SIZE_TOLERANCE = 0.02  # an eighth is 3.5 g in one text and 3.54 g in another
TERMS = {
    "currency": "the currency changed",
    "tax_basis": "the tax basis changed",
    "is_medical": "it moved between medical and recreational",
}
UNPRICED = "a price is missing or a placeholder"
# Rows this close in time are of one visit, so two alike are two listings and not one seen twice.
ONE_VISIT_MICROSECONDS = 60e6


def keys_of(rows: pa.Table) -> Keys:
    store, wording = rows["dispensary_id"], pc.coalesce(rows["name"], rows["description"])
    option = _joined(rows["size"], rows["variant"], rows["quantity"], rows["is_medical"])
    has_id = pc.or_(rows["menu_item_id"].is_valid(), rows["variant_id"].is_valid()).to_numpy()
    ids = hashed(store, rows["menu_item_id"], pc.coalesce(rows["variant_id"], option))
    return {
        "store": hashed(store),
        "shelf": hashed(store, rows["category"]),
        "id": np.where(has_id, ids, NO_ID),
        "words": hashed(store, pc.utf8_lower(_joined(rows["brand"], wording, option))),
        "name": hashed(pc.utf8_lower(wording)),
        "listing": hashed(rows["listing_id"]),
        "is_priced": has_real_price(rows).to_numpy(),
        **{name: rows[name].cast(pa.float64()).to_numpy() for name in ("price", "sale_price")},
        **{name: rows[name].to_numpy().astype(np.float32) for name in SIZES},
        **{name: _codes(rows[name]) for name in TERMS},
    }


def hashed(*columns: pa.ChunkedArray | pa.Array) -> NDArray[np.int64]:
    """Equal for equal rows within this process. Nothing that is written may depend on the values."""
    texts = _joined(*columns)
    return np.fromiter(map(hash, texts.to_pylist()), np.int64, len(texts))


def mixed(*keys: NDArray[Any]) -> NDArray[np.uint64]:
    columns = pd.DataFrame(dict(enumerate(keys)), copy=False)
    return np.asarray(pd.util.hash_pandas_object(columns, index=False), np.uint64)


def taken(keys: Keys, rows: Rows) -> Keys:
    return {name: values[rows] for name, values in keys.items()}


def latest_sightings(keys: Keys, fetched_at: pa.ChunkedArray) -> Mask:
    times = pd.Series(fetched_at.cast(pa.int64()).to_numpy(), dtype=float)
    listing = mixed(np.where(keys["id"] == NO_ID, keys["words"], keys["id"]), keys["is_medical"])
    return ~(times.groupby(listing).transform("max") - times > ONE_VISIT_MICROSECONDS).to_numpy()


def differs(old: NDArray[Any], new: NDArray[Any]) -> Mask:
    return np.asarray((old != new) & ~(np.isnan(old) & np.isnan(new)))


def is_repriced(old: Keys, new: Keys) -> Mask:
    return differs(old["price"], new["price"]) | differs(old["sale_price"], new["sale_price"])


def changed_terms(old: Keys, new: Keys) -> dict[str, Mask]:
    """For pairs of listings: each way in which the price came to be for something else. Unstated is not changed."""
    resized = [abs(new[name] - old[name]) > SIZE_TOLERANCE * old[name] for name in SIZES]
    changed = {reason: abs(new[name] - old[name]) > 0 for name, reason in TERMS.items()}
    return changed | {"the size changed": np.any(resized, axis=0)}


def first_that_holds(cases: dict[str, Mask]) -> pa.Array:
    """For each row, the label of the first case that is true of it, or null."""
    places = np.select(list(cases.values()), range(len(cases)), -1)
    return pa.array(list(cases), pa.string()).take(pa.array(places, mask=places < 0))


def _joined(*columns: pa.ChunkedArray | pa.Array) -> pa.ChunkedArray | pa.Array:
    return pc.binary_join_element_wise(*(c.cast(pa.string()) for c in columns), "\t", null_handling="replace")


def _codes(column: pa.ChunkedArray) -> NDArray[np.float64]:
    """A number for each value, the same in every run; NaN for null."""
    values = pc.unique(column).drop_null()
    codes = pa.array((hashed(pc.utf8_lower(values.cast(pa.string()))) >> 12).astype(float))
    return np.asarray(codes.take(pc.index_in(column, values)).to_numpy())
