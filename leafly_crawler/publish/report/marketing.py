"""Figures on brands, flavors and claims. Each function gives None where the run has no data for it."""

import pandas as pd

from leafly_crawler.publish.report import charts
from leafly_crawler.publish.report.charts import Figure, count, counted, grid, label, share
from mapreduce_jobs.steps.summaries.tables import BRANDS, PREVALENCE

BRANDS_DRAWN = 12
TERMS_DRAWN = 15
_KINDS = {
    "flavors": ("Flavors", "give a taste or aroma", "A cultivar's name, such as Lemon Cake, is not a flavor."),
    "claims": (
        "Health claims",
        "say that they help with a condition",
        "An effect alone, such as relaxed, is no claim.",
    ),
    "youth_appeal": ("Terms that may appeal to children", "use such a term", "Only words are read, not packaging."),
}


def top_brands(brands: pd.DataFrame) -> Figure | None:
    if brands.empty:
        return None
    total = brands["products"].sum()
    top = brands.sort_values(["products", "brand"], ascending=[False, True]).head(BRANDS_DRAWN)
    marks = [charts.Mark(name, n, count(n), total) for name, n in zip(top["brand"], top["products"], strict=True)]
    return Figure(
        "Top brands, by products listed",
        "A product counts once at each store. This measures presence on menus, not sales.",
        f"{counted(total, 'product')} of {counted(len(brands), 'brand')}",
        charts.Rows(marks, charts.Axis(max(marks[0].value, 4), "{}"), show_n=False),
        grid(
            top.assign(share=top["products"] / total),
            brand=("Brand", str),
            products=("Products", count),
            share=("Share", share),
            listings=("Listings", count),
            stores=("Stores", count),
        ),
        BRANDS.name,
    )


def terms(prevalence: pd.DataFrame, kind: str) -> Figure | None:
    title, doing, caveat = _KINDS[kind]
    rows = prevalence[(prevalence["kind"] == kind) & (prevalence["form"] == "all")]
    rows = rows.sort_values(["products_with", "term"], ascending=[False, True])
    drawn = rows[rows["term"] != "any"].head(TERMS_DRAWN)
    if drawn.empty:
        return None
    overall = rows[rows["term"] == "any"].iloc[0]
    by_text = (
        f", and {share(overall['share_of_descriptions'])} of distinct descriptions," if overall["descriptions"] else ""
    )
    return Figure(
        f"{title}: share of products",
        f"{share(overall['share_of_products'])} of products{by_text} {doing}. {caveat}",
        f"{counted(overall['products'], 'product')}, with {counted(overall['descriptions'], 'distinct description')}",
        charts.shares(map(label, drawn["term"]), drawn["products_with"], drawn["products"], show_n=False),
        grid(
            rows,
            term=("Class", label),
            products_with=("Products", count),
            share_of_products=("Of products", share),
            share_of_listings=("Of listings", share),
            share_of_descriptions=("Of descriptions", share),
        ),
        PREVALENCE.name,
    )
