"""A store or category that is written only on the first row of its group, as a pivot table leaves it."""

import pyarrow as pa
import pyarrow.compute as pc


def is_grouped(values: pa.Array) -> bool:
    """It starts filled and is mostly empty, and its several values each stand once. Gaps would not look so."""
    filled = values.drop_null()
    is_sparse = 2 <= len(filled) <= values.null_count
    return is_sparse and values[0].is_valid and len(pc.unique(filled)) == len(filled)


def filled_down(values: pa.Array, above: pa.Array) -> pa.Array:
    """`above` is the previous batch, filled."""
    return pc.fill_null_forward(pa.concat_arrays([above[-1:], values]))[-len(values) :]
