"""Figures on prices. Terms of sale are never pooled: a chart draws the commonest, and its table has them all."""

import pandas as pd

from leafly_crawler.publish.report import charts
from leafly_crawler.publish.report.charts import Figure, Format, count, counted, dollars, grid, label, percent, share
from leafly_crawler.publish.report.potency import in_form_order, measured, statistics
from mapreduce_jobs.sectors.cannabis.columns import DOSED
from mapreduce_jobs.sectors.cannabis.measures import BY_SIZE, INHALED_APART
from mapreduce_jobs.steps.summaries.tables import BY_FORM, PRICE_SPREAD

SIZES_DRAWN = 6
_TERMS = ["tax_basis", "market"]
_GROUP_COLUMNS: dict[str, tuple[str, Format]] = {
    "form": ("Form", label),
    "tax_basis": ("Tax", str),
    "market": ("Market", str),
}
_TAX = {"included": "tax included", "excluded": "before tax", "unknown": "tax basis not stated"}
_MARKET = {"unknown": "medical or recreational not stated"}


def price_per_gram(by_size: pd.DataFrame) -> Figure | None:
    rows = by_size[by_size["n"] > 0]
    if rows.empty:
        return None
    drawn, terms = _commonest_terms(rows)
    drawn = drawn.sort_values(["n", "net_g"], ascending=[False, True]).groupby("form").head(SIZES_DRAWN)
    # Beside well-stocked sizes, a rare one is noise that would set the scale.
    beside_most = drawn["n"] / drawn.groupby("form")["n"].transform("max")
    is_rare = (beside_most < 0.02) | ((beside_most < 0.2) & (drawn["n"] < charts.FEW))
    drawn = in_form_order(drawn[~is_rare].sort_values("net_g"))
    panels = {
        label(str(form)): charts.medians(sizes, (f"{grams:g}" for grams in sizes["net_g"]), dollars, "${}")
        for form, sizes in drawn.groupby("form", sort=False)
    }
    shown = rows.merge(drawn[["form", "net_g"]])
    return Figure(
        "Price per gram against package size",
        f"List prices for the commonest sizes of each form. Each panel has its own scale. {terms}",
        f"{drawn['n'].sum():,} of {counted(rows['n'].sum(), 'listing')} with a price and a weight",
        charts.Panels(panels),
        grid(in_form_order(shown), **_GROUP_COLUMNS, net_g=("Size, g", "{:g}".format), **statistics(dollars)),
        BY_SIZE.name,
    )


def price_per_dose(by_form: pd.DataFrame) -> Figure | None:
    rows = measured(by_form, "price_per_5mg_thc").query("n > 0")
    if rows.empty:
        return None
    drawn, terms = _commonest_terms(rows)
    return Figure(
        "Price per dose (5 mg of THC)",
        f"List prices. {terms}",
        counted(drawn["n"].sum(), "listing"),
        charts.medians(drawn, map(label, drawn["form"]), dollars, "${}"),
        grid(rows, **_GROUP_COLUMNS, **statistics(dollars), share_missing=("Missing", share)),
        BY_FORM.name,
    )


def discounts(by_form: pd.DataFrame) -> Figure | None:
    rows = measured(by_form[by_form["form"].isin(INHALED_APART + DOSED)], "on_sale").query("n > 0")
    if rows.empty:
        return None
    depths = measured(by_form, "discount_percent").set_index(["form", *_TERMS])["median"].rename("depth")
    rows = rows.join(depths, on=["form", *_TERMS])
    drawn, terms = _commonest_terms(rows)
    return Figure(
        "Share of listings on sale",
        f"Unconditional discounts only, whose depth is in the table. {terms}",
        counted(drawn["n"].sum(), "listing"),
        charts.shares(map(label, drawn["form"]), drawn["mean"] * drawn["n"], drawn["n"]),
        grid(rows, **_GROUP_COLUMNS, n=("n", count), mean=("On sale", share), depth=("Median discount", percent)),
        BY_FORM.name,
    )


def spread(products: pd.DataFrame) -> Figure | None:
    products = products[products["form"].isin(INHALED_APART + DOSED)]
    if products.empty:
        return None
    gap = products["max_over_min"] - 1
    gaps = products.assign(gap=gap.where(gap > 0)).groupby(["form", *_TERMS])["gap"]
    rows = in_form_order(gaps.agg(n="size", differ="count", median="median").reset_index())
    drawn, terms = _commonest_terms(rows)
    return Figure(
        "Share of products whose list price differs between stores",
        f"Branches of a chain count as stores. The table's gap is the highest price above the lowest. {terms}",
        f"{counted(drawn['n'].sum(), 'product')} matched at two or more stores",
        charts.shares(map(label, drawn["form"]), drawn["differ"], drawn["n"]),
        grid(rows, **_GROUP_COLUMNS, n=("n", count), differ=("Differ", count), median=("Their median gap", share)),
        PRICE_SPREAD.name,
    )


def _commonest_terms(rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The rows with the commonest tax basis and market, and a sentence that names them."""
    _, drawn = max(rows.groupby(_TERMS), key=lambda group: group[1]["n"].sum())
    tax, market = drawn[_TERMS].iloc[0]
    terms = f"{_TAX.get(tax, f'tax {tax}')}, {_MARKET.get(market, market)}"
    return drawn, f"Drawn: {terms}; the table has the rest." if len(drawn) < len(rows) else f"{terms.capitalize()}."
