"""Edibles and drinks whose advertised dose is apparently above a limit."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema import sharing
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column
from mapreduce_jobs.sectors.cannabis.limits import LIMITED_FORMS, Limit, Limits, limit_for
from mapreduce_jobs.stats.groups import Groups, Integers, Mask, encoded, floats, labelled, of_forms, share
from mapreduce_jobs.stats.tables import FORM, summary_table

ABOVE_DOSE_LIMITS = summary_table(
    "above_dose_limits",
    "Edibles and drinks whose advertised THC is apparently above a dose limit. This is no finding about legality.",
    (
        Column("state", TEXT, "The store's state, or unknown.", shared=sharing.AS_IS),
        Column("market", TEXT, "recreational, medical or unknown.", shared=sharing.AS_IS),
        FORM,
        Column(
            "per",
            TEXT,
            "serving or package. Only a serving that the listing states counts as one.",
            shared=sharing.AS_IS,
        ),
        Column("limit_mg", NUMBER, "The limit applied; null where the table of limits has none.", "mg"),
        Column("n", COUNT, "Products with a dose; each gives its highest."),
        Column("n_missing", COUNT, "Products without one."),
        Column("n_excepted", COUNT, "Products of a kind that the limit does not cover; in neither n nor n_missing."),
        Column("n_above", COUNT, "Products apparently above the limit."),
        Column("share_above", NUMBER, "n_above / n.", "0 to 1"),
        Column("n_well_above", COUNT, "Those above it by more than 10%, which a batch's lab result hardly explains."),
        Column("share_well_above", NUMBER, "n_well_above / n.", "0 to 1"),
        Column("as_of", TEXT, "The limit's date.", shared=sharing.AS_IS),
        Column("source", TEXT, "Where the limit comes from.", shared=sharing.AS_IS),
        Column("remarks", TEXT, "The limit's exceptions, and what is unsure about it.", shared=sharing.AS_IS),
        Column(
            "limit_markets",
            TEXT,
            "The markets whose limits were used; of two, the more lenient applies.",
            shared=sharing.AS_IS,
        ),
    ),
    ("state", "market", "form", "per"),
)

_DOSES = {"serving": "thc_mg_serving", "package": "thc_mg_package"}
_GROUPS = ("state", "market", "form")
_CITED = ("as_of", "source", "remarks", "limit_markets")
_LAB_MARGIN = 1.1


def kind_of_edible(products: pa.Table) -> pa.ChunkedArray:
    """The words in which a limit's exceptions are sought. Null for other forms, to keep the shuffle small."""
    words = pc.binary_join_element_wise(products["sub_form"].fill_null(""), products["name"].fill_null(""), " ")
    return pc.if_else(pc.is_in(products["form"], pa.array(LIMITED_FORMS)), words, None)


def above_dose_limits(rows: pa.Table, limits: Limits) -> pa.Table:
    products = Groups(of_forms(rows, LIMITED_FORMS), [*_GROUPS, "product"])
    groups = Groups(products.table(), _GROUPS)
    applied = [limit_for(limits, **group) or Limit() for group in groups.table().to_pylist()]
    excepted = products.count(is_excepted(products.rows, groups.ids[products.ids], applied)) > 0

    tables = []
    for per, column in _DOSES.items():
        doses = np.where(excepted, np.nan, products.quantile(floats(products.rows[column]), 1).round(6))
        limit_mg = np.array([getattr(limit, per) for limit in applied], dtype=np.float64)
        no_limit = np.isnan(limit_mg)
        n = groups.count(~np.isnan(doses))
        counts = {"n": n, "n_missing": groups.count(~excepted) - n, "n_excepted": groups.count(excepted)}
        for name, factor in ("above", 1.0), ("well_above", _LAB_MARGIN):
            above = groups.count(doses > (limit_mg * factor).round(6)[groups.ids])
            counts[f"n_{name}"] = np.ma.array(above, mask=no_limit)
            counts[f"share_{name}"] = np.ma.array(share(above, n), mask=no_limit | (n == 0))
        cited = {name: [getattr(limit, name) for limit in applied] for name in _CITED}
        table = groups.table(limit_mg=limit_mg, **cited, **counts)
        tables.append(ABOVE_DOSE_LIMITS.conform(labelled(table, per=per)))
    return pa.concat_tables(tables)


def is_excepted(rows: pa.Table, group_of_row: Integers, applied: list[Limit]) -> Mask:
    kinds = encoded(rows["kind_of_edible"])
    excepted = np.zeros(len(rows), np.bool_)
    for words in {limit.except_for for limit in applied if limit.except_for}:
        any_word = "|".join(words).replace(" ", r"\W*")
        named = pc.match_substring_regex(kinds.dictionary, rf"(?i)\b(?:{any_word})(?:e?s)?\b").fill_null(False)
        applies = np.array([limit.except_for == words for limit in applied])
        excepted |= applies[group_of_row] & np.asarray(named.take(kinds.indices))
    return excepted
