"""A run's tables from Python."""

import warnings
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.storage.provenance import cautions
from leafly_crawler.storage.run import Run
from mapreduce_jobs.steps.tables import TABLES

if TYPE_CHECKING:
    import pandas as pd


def load_tables(folder: str | PathLike[str], *names: str) -> "dict[str, pd.DataFrame]":
    """A processed run's tables as pandas frames, by name: all of them, or those named.

    Counts are `Int64` and yes-or-no columns `boolean`, so that a missing value does not change a column's type.
    A run that is synthetic or not complete gives a warning.

    >>> products = load_tables("output/demo")["products"]
    """
    import pandas as pd

    run = Run(Path(folder).expanduser())
    if unknown := [name for name in names if name not in TABLES]:
        raise InputError(f"There is no table {unknown[0]}. The tables are {', '.join(TABLES)}.")
    for caution in cautions(run.read_manifest()):
        warnings.warn(caution, stacklevel=2)
    nullable = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    names = names or tuple(name for name in TABLES if name == "products" or run.has_table(name))
    return {name: pq.read_table(run.table(name)).to_pandas(types_mapper=nullable.get) for name in names}
