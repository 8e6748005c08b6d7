"""Edibles and drinks whose advertised dose is apparently above a limit."""

import numpy as np
import pyarrow as pa

from mapreduce_jobs.steps.summaries.groups import Groups, floats, labelled, of_forms, share
from mapreduce_jobs.steps.summaries.limits import Limit, Limits, limit_for
from mapreduce_jobs.steps.summaries.tables import ABOVE_DOSE_LIMITS

_DOSES = {"serving": "thc_mg_piece", "package": "thc_mg_package"}
_GROUPS = ("state", "market", "form")
_LAB_MARGIN = 1.1


def above_dose_limits(rows: pa.Table, limits: Limits) -> pa.Table:
    products = Groups(of_forms(rows, ("edible", "beverage")), [*_GROUPS, "product"])
    groups = Groups(products.table(), _GROUPS)
    applied = [limit_for(limits, group["state"], group["market"]) or Limit() for group in groups.table().to_pylist()]

    tables = []
    for per, column in _DOSES.items():
        doses = products.quantile(floats(products.rows[column]), 1).round(6)
        limit_mg = np.array([getattr(limit, per) for limit in applied], dtype=np.float64)
        no_limit = np.isnan(limit_mg)
        n = groups.count(~np.isnan(doses))
        counts = {"n": n, "n_missing": groups.count() - n}
        for name, factor in ("above", 1.0), ("well_above", _LAB_MARGIN):
            above = groups.count(doses > (limit_mg * factor).round(6)[groups.ids])
            counts[f"n_{name}"] = np.ma.array(above, mask=no_limit)
            counts[f"share_{name}"] = np.ma.array(share(above, n), mask=no_limit | (n == 0))
        table = groups.table(
            limit_mg=limit_mg,
            as_of=[limit.as_of for limit in applied],
            source=[limit.source for limit in applied],
            **counts,
        )
        tables.append(ABOVE_DOSE_LIMITS.conform(labelled(table, per=per)))
    return pa.concat_tables(tables)
