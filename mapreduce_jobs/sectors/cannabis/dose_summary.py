"""Edibles and drinks whose advertised dose is apparently above a limit."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema import sharing
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.columns import COUNT, NUMBER, TEXT, Column
from mapreduce_jobs.sectors.cannabis.limits import DOSE_LIMITS, LIMITED_FORMS, Limit, limit_for, load_limits
from mapreduce_jobs.sectors.common.measures import Sample, Summary
from mapreduce_jobs.stats.groups import (
    Mask,
    aggregated,
    floats,
    labelled,
    looked_up,
    numbered,
    of_forms,
    with_numbers,
)
from mapreduce_jobs.stats.shares import shares
from mapreduce_jobs.stats.tables import FORM, STATE_OR_UNKNOWN, UNKNOWN, interval_of, summary_table

DOSES = {"package": "thc_mg_package", "serving": "thc_mg_serving"}
_GROUPS = ["state", "market", "form"]
_CITED = ("as_of", "source", "remarks", "limit_markets")
_ENDS = ("", "_low", "_high")
_FACTORS = {"above": 1.0, "well_above": 1.1}  # of the limit; a batch's lab result hardly explains the second


def kind_of_edible(products: pa.Table) -> pa.ChunkedArray:
    """The words in which a limit's exceptions are sought. Null for other forms, to keep the shuffle small."""
    words = pc.binary_join_element_wise(products["sub_form"].fill_null(""), products["name"].fill_null(""), " ")
    return pc.if_else(pc.is_in(products["form"], pa.array(LIMITED_FORMS)), words, None)


def is_excepted(kinds: pa.ChunkedArray, except_for: str | None) -> Mask:
    """`except_for` is as in the table: words of letters and digits, with semicolons between."""
    if not except_for:
        return np.zeros(len(kinds), np.bool_)
    any_word = except_for.replace("; ", "|").replace(" ", r"\W*")
    return np.asarray(pc.match_substring_regex(kinds, rf"(?i)\b(?:{any_word})(?:e?s)?\b").fill_null(False))


def _above_dose_limits(sample: Sample) -> pa.Table:
    rows = of_forms(sample.rows, LIMITED_FORMS, [*_GROUPS, "store", "product", "kind_of_edible", *DOSES.values()])
    if not rows:
        return rows
    rows = with_columns(rows, {"state": rows["state"].fill_null(UNKNOWN)})
    groups, group = numbered(rows, _GROUPS)
    limits = load_limits(sample.attached(DOSE_LIMITS))
    applied = [limit_for(limits, **key) or Limit() for key in groups.to_pylist()]
    cited = {name: [getattr(limit, name) for limit in applied] for name in _CITED}
    cited["except_for"] = ["; ".join(limit.except_for) or None for limit in applied]
    groups = with_columns(groups, {name: pa.array(texts, TEXT) for name, texts in cited.items()})

    excepted = np.zeros(len(rows), np.bool_)
    for place, words in enumerate(cited["except_for"]):
        excepted[group == place] = is_excepted(rows["kind_of_edible"].filter(group == place), words)
    rows = with_columns(rows, {"group": pa.array(group), "is_excepted": pa.array(excepted)})
    highest = {per: (column, "max") for per, column in DOSES.items()}
    products = aggregated(rows, ["group", "store", "product"], is_excepted=("is_excepted", "any"), **highest)
    return pa.concat_tables(
        _compared(products, with_numbers(groups, limit_mg=np.array([getattr(own, per) for own in applied], float)), per)
        for per in DOSES
    )


def _compared(products: pa.Table, groups: pa.Table, per: str) -> pa.Table:
    numbers = pa.table({"group": np.arange(len(groups))})
    doses = np.where(products["is_excepted"], np.nan, floats(products[per]).round(6))
    limit_mg = floats(groups["limit_mg"])[products["group"]]
    found: dict[str, pa.ChunkedArray] = {}
    for name, factor in _FACTORS.items():
        is_above = pa.array(doses > (limit_mg * factor).round(6), mask=np.isnan(doses))
        above = looked_up(numbers, shares(products.append_column(name, is_above), ["group"], name), ["group"])
        counts = {f"n_{name}": above["n_yes"]} | {f"share_{name}{end}": above[f"share{end}"] for end in _ENDS}
        found |= {column: pc.if_else(groups["limit_mg"].is_valid(), values, None) for column, values in counts.items()}
    excepted = looked_up(numbers, aggregated(products, ["group"], n=("is_excepted", "sum")), ["group"])["n"].cast(COUNT)
    found |= {"n": above["n"], "n_excepted": excepted, "stores": above["stores"]}
    found["n_missing"] = pc.subtract(above["n_unknown"], excepted)
    return labelled(with_columns(groups, found), per=per)


_KEY = (
    STATE_OR_UNKNOWN,
    Column("market", TEXT, "recreational, medical or unknown.", shared=sharing.AS_IS),
    FORM,
    Column(
        "per", TEXT, "serving or package. Only a serving that the listing states counts as one.", shared=sharing.AS_IS
    ),
)
_TABLE = summary_table(
    "above_dose_limits",
    "Edibles and drinks whose advertised THC is apparently above a dose limit. This is no finding about legality.",
    _KEY,
    (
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
    (
        Column("except_for", TEXT, "Words that put a product in n_excepted.", shared=sharing.AS_IS),
        Column("stores", COUNT, "Distinct stores behind n."),
        *interval_of("share_above", "share_above", "0 to 1"),
        *interval_of("share_well_above", "share_well_above", "0 to 1"),
    ),
)
ABOVE_DOSE_LIMITS = Summary(_TABLE, {"form": _above_dose_limits}, user_table=DOSE_LIMITS)
