"""report.html: one page, with no scripts and nothing to fetch."""

from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from leafly_crawler.errors import InputError
from leafly_crawler.publish.report import charts, marketing, potency, prices, sample
from leafly_crawler.publish.report.store_map import store_map
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.storage import provenance
from leafly_crawler.storage.run import Run
from mapreduce_jobs.sectors.cannabis.dose_summary import ABOVE_DOSE_LIMITS
from mapreduce_jobs.sectors.cannabis.measures import BY_SIZE
from mapreduce_jobs.steps.products import FLAGS
from mapreduce_jobs.steps.summaries import tables as summaries


def write_report(run: Run) -> Path:
    manifest = run.read_manifest()
    if "process" not in manifest:
        raise InputError(f"{run.path} has not been processed yet. Run: leafly process {run.path}")
    coverage = sample.coverage(run)
    stores = pd.read_parquet(run.table(DISPENSARIES.name))
    stores["has_listings"] = stores["dispensary_id"].isin(coverage.stores)

    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"thousands": charts.count, "counted": charts.counted}
    templates.globals["FEW"] = charts.FEW
    page = templates.get_template("page.html").render(
        manifest=manifest,
        source=provenance.source_of(manifest),
        site=provenance.site_of(manifest),
        date=provenance.date_of(manifest),
        cautions=provenance.cautions(manifest),
        notes=provenance.notes(manifest),
        store_flow=sample.store_flow(stores, manifest),
        row_flow=sample.row_flow(manifest),
        coverage=coverage,
        stores=stores,
        unfinished=_unfinished(stores),
        flags=_flags(manifest["process"].get("flags", {})),
        sections=_sections(run, stores),
    )
    with run.replacing(run.report) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return run.report


def _sections(run: Run, stores: pd.DataFrame) -> dict[str, list[charts.Figure]]:
    by_form, by_size, spread, doses, brands, prevalence = (
        pd.read_parquet(run.table(table.name))
        for table in (
            summaries.BY_FORM,
            BY_SIZE,
            summaries.PRICE_SPREAD,
            ABOVE_DOSE_LIMITS,
            summaries.BRANDS,
            summaries.PREVALENCE,
        )
    )
    sections = {
        "Potency": [potency.thc_percent(by_form), potency.thc_milligrams(by_form), potency.dose_limits(doses)],
        "Prices": [
            prices.price_per_gram(by_size),
            prices.price_per_dose(by_form),
            prices.discounts(by_form),
            prices.spread(spread),
        ],
        "Marketing": [
            marketing.top_brands(brands),
            *(marketing.terms(prevalence, kind) for kind in ("flavors", "claims", "youth_appeal")),
        ],
        "Stores": [store_map(stores)],
    }
    return {title: list(filter(None, figures)) for title, figures in sections.items() if any(figures)}


def _unfinished(stores: pd.DataFrame) -> charts.Grid:
    return charts.grid(
        stores[stores["menu_status"].isin(["incomplete", "failed"])],
        name=("Store", str),
        items_found=("Read", charts.count),
        items_expected=("Expected", charts.count),
        menu_status_reason=("Reason", str),
    )


def _flags(counts: dict[str, int]) -> charts.Grid:
    flags = pd.DataFrame(counts.items(), columns=["flag", "n"]).sort_values("n", ascending=False, kind="stable")
    flags["meaning"] = flags["flag"].map(FLAGS)
    return charts.grid(flags, flag=("Flag", str), n=("Rows", charts.count), meaning=("Meaning", str))
