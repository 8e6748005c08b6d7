"""Edibles and drinks whose advertised dose is apparently above a limit."""

import numpy as np
import pyarrow as pa

from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column
from mapreduce_jobs.sectors.cannabis.limits import Limit, Limits, limit_for
from mapreduce_jobs.stats.groups import Groups, floats, labelled, of_forms, share
from mapreduce_jobs.stats.tables import FORM, summary_table

ABOVE_DOSE_LIMITS = summary_table(
    "above_dose_limits",
    "Edibles and drinks whose advertised THC is apparently above a dose limit. This is no finding about legality.",
    (
        Column("state", TEXT, "The store's state, or unknown."),
        Column("market", TEXT, "recreational, medical or unknown."),
        FORM,
        Column("per", TEXT, "serving or package."),
        Column("limit_mg", NUMBER, "The limit applied; null where the table of limits has none.", "mg"),
        Column("n", COUNT, "Products with a dose; each gives its highest."),
        Column("n_missing", COUNT, "Products without one."),
        Column("n_above", COUNT, "Products apparently above the limit."),
        Column("share_above", NUMBER, "n_above / n.", "0 to 1"),
        Column("n_well_above", COUNT, "Those above it by more than 10%, which a batch's lab result hardly explains."),
        Column("share_well_above", NUMBER, "n_well_above / n.", "0 to 1"),
        Column("as_of", TEXT, "The limit's date."),
        Column("source", TEXT, "Where the limit comes from."),
    ),
    ("state", "market", "form", "per"),
)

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
