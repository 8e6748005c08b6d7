"""Figures on THC. Each function gives None where the run has no data for it."""

import pandas as pd

from leafly_crawler.publish.report import charts
from leafly_crawler.publish.report.charts import Figure, Format, count, counted, decimal, grid, label, share
from mapreduce_jobs.sectors.cannabis.columns import DOSED
from mapreduce_jobs.sectors.cannabis.dose_summary import ABOVE_DOSE_LIMITS
from mapreduce_jobs.sectors.cannabis.measures import INHALED_APART
from mapreduce_jobs.stats.tables import UNKNOWN
from mapreduce_jobs.steps.summaries.tables import BY_FORM

_FORM_ORDER = {form: place for place, form in enumerate(INHALED_APART + DOSED)}


def in_form_order(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sort_values("form", key=lambda forms: forms.map(_FORM_ORDER), kind="stable")


def measured(summary: pd.DataFrame, measure: str) -> pd.DataFrame:
    return in_form_order(summary[summary["measure"] == measure])


def statistics(show: Format) -> dict[str, tuple[str, Format]]:
    """The columns that every table of a measure ends with."""
    headers = {"mean": "Mean", "sd": "SD", "q1": "Q1", "median": "Median", "q3": "Q3"}
    return {"n": ("n", count), "stores": ("Stores", count)} | {name: (text, show) for name, text in headers.items()}


def thc_percent(by_form: pd.DataFrame) -> Figure | None:
    note = "Total THC where it is known, otherwise the THC that the listing states."
    return _thc(measured(by_form, "thc_percent"), "THC by form, inhaled products (%)", note, charts.percent, "{}%")


def thc_milligrams(by_form: pd.DataFrame) -> Figure | None:
    title, note = "THC by form, dosed products (mg a package)", "THC in the whole package."
    return _thc(measured(by_form, "thc_mg_package"), title, note, "{:,.0f} mg".format, "{}")


def _thc(rows: pd.DataFrame, title: str, note: str, show: Format, tick: str) -> Figure | None:
    drawn = rows[rows["n"] > 0]
    if drawn.empty:
        return None
    missing = rows["n_missing"].sum()
    return Figure(
        title,
        f"{note} A product counts once at each store, however many sizes it comes in.",
        counted(rows["n"].sum(), "product") + (f", leaving out {missing:,} with no usable figure" if missing else ""),
        charts.medians(drawn, map(label, drawn["form"]), show, tick),
        grid(rows, form=("Form", label), **statistics(decimal), share_missing=("Missing", share)),
        BY_FORM.name,
    )


def dose_limits(doses: pd.DataFrame) -> Figure | None:
    rows = in_form_order(doses[doses["n"] > 0].sort_values("per", ascending=False))
    limited = rows.dropna(subset="limit_mg")
    if limited.empty:
        return None
    _, drawn = max(limited.groupby(["state", "market"]), key=lambda group: group[1]["n"].sum())
    first = drawn.iloc[0]
    place = "Listings with no state" if first["state"] == UNKNOWN else f"Listings in {first['state']}"
    market = "" if first["market"] == UNKNOWN else f" ({first['market']})"
    cited = ", as of ".join(first[["source", "as_of"]].dropna())
    labels = (f"{label(r['form'])} (limit {r['limit_mg']:g} mg a {r['per']})" for r in drawn.to_dict("records"))
    return Figure(
        "Edibles and drinks apparently above a dose limit",
        f"{place}{market}. The bars count only doses more than 10% above the limit, since some menus give a batch's "
        f"lab result. Menus misstate doses and other rules may apply, so this is no finding about legality. "
        f"Limits: {cited}.",
        ", ".join(
            f"{counted(n, 'product')} with a dose per {per}" for per, n in drawn.groupby("per")["n"].sum().items()
        ),
        charts.shares(labels, drawn["n_well_above"], drawn["n"]),
        grid(
            rows.sort_values(["state", "market"], kind="stable"),
            state=("State", str),
            market=("Market", str),
            form=("Form", label),
            per=("Per", str),
            limit_mg=("Limit, mg", "{:g}".format),
            n=("n", count),
            share_above=("Above", share),
            share_well_above=("By over 10%", share),
        ),
        ABOVE_DOSE_LIMITS.name,
    )
