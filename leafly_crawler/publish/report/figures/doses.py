"""Edibles and drinks whose advertised dose is apparently above their state's limit."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.publish.report.charts.shapes import Mark, Rows
from leafly_crawler.publish.report.figures.estimates import form_cell, interval_note, sentences, share_mark, share_row
from leafly_crawler.publish.report.intervals import Share, by_store, share_of
from leafly_crawler.publish.report.measures import words_for
from leafly_crawler.publish.report.numbers import amount, counted, listed, share
from leafly_crawler.publish.report.parts import Behind, Figure, Row
from leafly_crawler.publish.report.sample import Sample, Values
from leafly_crawler.publish.report.wording import label, plain, state_name
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.storage.run import Run
from mapreduce_jobs.runtime.launch.kept_files import kept_table
from mapreduce_jobs.sectors.cannabis.dose_summary import ABOVE_DOSE_LIMITS, above_dose_limits, is_excepted
from mapreduce_jobs.sectors.cannabis.limits import LIMITED_FORMS, Limit, Limits, limit_for, load_limits
from mapreduce_jobs.stats.groups import Groups, floats
from mapreduce_jobs.stats.tables import UNKNOWN

Record = dict[str, Any]

_DOSES = {"package": "thc_mg_package", "serving": "thc_mg_serving"}
_MARKETS = {"recreational": "rec.", "medical": "med.", UNKNOWN: ""}


class Doses(NamedTuple):
    """The run's own comparisons, and the limits from which they were made, if those are still at hand."""

    compared: list[Record]
    limits: Limits


def read_doses(run: Run, rows: pa.Table) -> Doses:
    try:
        limits = load_limits(kept_table(run, "dose_limits"))
    except (InputError, OSError):
        limits = {}
    if not run.has_table(ABOVE_DOSE_LIMITS.name):
        return Doses([], limits)
    table = pq.read_table(run.table(ABOVE_DOSE_LIMITS.name))
    # Earlier rules held listings of unknown market, or of no state, to a limit that may not be theirs.
    if not run.processing().has_todays_format:
        table = above_dose_limits(with_columns(rows, {"state": rows["state"].fill_null(UNKNOWN)}), limits)
    order = [("per", "ascending"), ("form", "descending"), ("state", "ascending"), ("market", "descending")]
    return Doses(table.filter(pc.greater(table["n"], 0)).sort_by(order).to_pylist(), limits)


def dose_limits(sample: Sample, doses: Doses) -> Figure | None:
    products = dict(_products(sample))
    own = [each for each in doses.compared if (each["state"], each["market"], each["form"]) in products]
    limited = [each for each in own if each["limit_mg"] is not None]
    if not limited:
        return None
    rows, panels = [], dict[str, list[Mark]]()
    parts: list[Share] = []
    for each in limited:
        part, row = _compared(sample, each, products[each["state"], each["market"], each["form"]], doses.limits)
        name = f"{each['state']} {_MARKETS[each['market']]}".strip() + f", {amount(each['limit_mg'])} mg"
        panels.setdefault(f"{label(each['form'])}, per {each['per']}", []).append(share_mark(name, part, row.behind))
        rows.append(row)
        parts.append(part)
    unlimited = sum(each["n"] for each in own if each["limit_mg"] is None and each["per"] == "package")
    n = {per: sum(each["n"] for each in limited if each["per"] == per) for per in _DOSES}
    cited = dict.fromkeys(
        f"{each['state']}: {', as of '.join(filter(None, [each['source'], each['as_of']]))}." for each in limited
    )
    return Figure(
        "Edibles and drinks apparently above a dose limit",
        sentences(
            "Menus misstate doses and other rules may apply, so this is no finding about legality. Only a serving that "
            "a listing states counts as one. A batch's lab result hardly explains a dose over 10% above the limit.",
            "A listing of no stated market counts only if it is above every limit that is known for its state."
            * any(each["market"] == UNKNOWN for each in limited),
            f"No limit applies, or none is known, for another {counted(unlimited, 'product')}." * bool(unlimited),
            interval_note(parts),
        ),
        listed(f"{counted(number, 'product')} with a dose per {per}" for per, number in n.items() if number),
        rows,
        Rows(panels, "Share of products above the limit (%)", shares_scale=True),
        footnote=sentences(
            "Limits.", *cited, *dict.fromkeys(f"{e['state']}: {e['remarks']}" for e in limited if e["remarks"])
        ),
    )


def _products(sample: Sample) -> Iterator[tuple[tuple[str, str, str], np.ndarray]]:
    at = np.flatnonzero(sample.of_forms(LIMITED_FORMS))
    groups = Groups(sample.rows.select(["state", "market", "form"]).take(at), ["state", "market", "form"])
    for number, key in enumerate(groups.table().to_pylist()):
        yield (key["state"] or UNKNOWN, key["market"], key["form"]), at[groups.ids == number]


def _compared(sample: Sample, record: Record, at: np.ndarray, limits: Limits) -> tuple[Share, Row]:
    state, market, form, per, limit_mg = (record[name] for name in ("state", "market", "form", "per", "limit_mg"))
    rows = sample.rows.select(["product", "kind_of_edible", _DOSES[per]]).take(at)
    products, stated = Groups(rows, ["product"]), floats(rows[_DOSES[per]])
    limit = limit_for(limits, state, market, form) or Limit()
    excepted = products.count(is_excepted(rows, np.zeros(len(rows), np.int64), [limit])) > 0
    highest, member = products.quantile(stated, 1), products.member.copy()
    member[products.ids[stated == highest[products.ids]]] = np.flatnonzero(stated == highest[products.ids])
    units = Values(at[member], np.where(excepted, np.nan, highest.round(6))).known()
    above = units.take(units.values > limit_mg)
    part = share_of(by_store(sample.store[above.at]), by_store(sample.store[units.at]))
    if (part.hits, part.n) != (record["n_above"], record["n"]):  # the file of limits has changed or gone
        part = Share(record["n_above"], record["n"], part.stores)
    place = state_name(state) if state != UNKNOWN else "No state"
    groups = sample.pick.for_values(*above, lambda mg: f"{amount(mg)} mg", at[:0])
    behind = Behind(
        f"Above {amount(limit_mg)} mg a {per}: {plain(form)}, {place}",
        f"{part.hits:,} of {counted(part.n, 'product')} with a dose per {per}.",
        [*groups, sample.pick.drawn("Within the limit", units.at[units.values <= limit_mg], fewer=True)],
        words_for("thc_mg_package").columns,
    )
    names = {"State": place, "Market": market.replace(UNKNOWN, "not stated"), **form_cell(form)}
    row = share_row(names | {"Limit": f"{amount(limit_mg)} mg a {per}"}, part, ("Above", "Products"), behind, form)
    row.cells["Over 10% above"] = share(record["share_well_above"])
    cited = {"Source": record["source"], "As of": record["as_of"], "Remarks": record["remarks"]}
    row.numbers = {**(row.numbers or {}), "Over 10% above": record["n_well_above"], **cited}
    return part, row
