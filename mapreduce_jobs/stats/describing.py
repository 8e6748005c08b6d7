"""The statistics of one measure, for each group of a summary table."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from leafly_crawler.schema.columns import Table
from mapreduce_jobs.stats.groups import Groups, floats, labelled, share
from mapreduce_jobs.stats.tables import groups_of


class Measure(NamedTuple):
    name: str
    unit: str
    forms: tuple[str, ...] = ()  # all, if empty
    is_choice: bool = False  # buyers choose among a product's values, so each counts once; it may be a list


def describe_measure(sample: pa.Table, measure: Measure, table: Table) -> pa.Table:
    groups = Groups(sample, [name for name in groups_of(table) if name != "measure"])
    values = floats(sample[measure.name])
    known = ~np.isnan(values)
    n, missing = groups.count(known), groups.count(~known)
    described = groups.table(
        n=n,
        n_missing=missing,
        share_missing=share(missing, n + missing),
        stores=groups.distinct("store", known),
        **groups.statistics(values),
    )
    return table.conform(labelled(described, measure=measure.name, unit=measure.unit))
