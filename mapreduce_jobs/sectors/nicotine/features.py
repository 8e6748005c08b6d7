"""Add the nicotine features to a table of cleaned listings."""

import numpy as np
import pyarrow as pa

from mapreduce_jobs.sectors.common.found import Found
from mapreduce_jobs.sectors.common.spreading import spread
from mapreduce_jobs.sectors.common.words import Words
from mapreduce_jobs.sectors.nicotine.columns import FEATURE_COLUMNS

RULES_VERSION = "0"  # raise it with any change that can alter a value

_TYPES = {column.name: column.type for column in FEATURE_COLUMNS}


def add_features(listings: pa.Table, words: Words) -> tuple[pa.Table, pa.Table]:
    """The listings with their features, and the evidence for each value."""
    found = Found()
    found.values["form"] = "other"
    return spread(listings, [found], np.zeros(len(listings), np.int64), _TYPES, {})
