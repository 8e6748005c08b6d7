"""The summaries as a MapReduce plan: `slices` maps a batch of products, `summarise` reduces some keys of a slice."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from mapreduce_jobs.steps.summaries.doses import above_dose_limits
from mapreduce_jobs.steps.summaries.groups import Groups, encoded, is_given
from mapreduce_jobs.steps.summaries.limits import load_limits
from mapreduce_jobs.steps.summaries.measures import MEASURED, describe, describe_sizes
from mapreduce_jobs.steps.summaries.observations import UNKNOWN, folded, observe
from mapreduce_jobs.steps.summaries.prevalence import FORMS_BY_KIND, prevalence
from mapreduce_jobs.steps.summaries.spread import price_spread
from mapreduce_jobs.steps.summaries.tables import (
    ABOVE_DOSE_LIMITS,
    BRANDS,
    BY_BRAND,
    BY_CITY,
    BY_FORM,
    BY_SIZE,
    BY_STORE,
    PREVALENCE,
    PRICE_SPREAD,
)


def slices(products: pa.Table) -> Iterator[tuple[str, pa.Array, pa.Table]]:
    """Each slice's name, a key for each of its rows, and the rows. Rows with one key must meet in one reducer."""
    rows = observe(products)
    city = pc.binary_join_element_wise(rows["state"].fill_null(""), folded(rows["city"]), "/")
    offered = pc.and_(rows["store"].is_valid(), rows["price"].is_valid())
    plan = {
        "form": (rows["form"], (*MEASURED, "net_g", "state")),
        "place": (pc.coalesce(city, rows["dispensary_id"]), (*MEASURED, *BY_STORE.key[:4])),
        "brand": (folded(rows["brand"]), (*MEASURED, "brand")),
        "product": (
            pc.if_else(offered, rows["product_id"], None),
            (*PRICE_SPREAD.key, "store", "price", "name", "brand"),
        ),
        # One key, because a description may be shared by any forms. Its rows are the slimmest.
        "marketing": (
            pa.chunked_array([pa.repeat("all", len(rows))]),
            ("form", "product", "description", *FORMS_BY_KIND),
        ),
    }
    for name, (keys, columns) in plan.items():
        if keys.null_count < len(keys):
            yield name, keys.drop_null().combine_chunks(), rows.select(columns).filter(keys.is_valid())


def summarise(name: str, rows: pa.Table, dose_limits: Path | None) -> dict[str, pa.Table]:
    """Rows of the summary tables, unsorted, from all the rows of some keys of one slice."""
    if name == "form":
        rows = _coded(rows, state=rows["state"].fill_null(UNKNOWN))
        return {
            BY_FORM.name: describe(rows, BY_FORM),
            BY_SIZE.name: describe_sizes(rows),
            ABOVE_DOSE_LIMITS.name: above_dose_limits(rows, load_limits(dose_limits)),
        }
    if name == "place":
        rows = _coded(rows, city=_commonest_spelling(rows, "city", within=("state",)))
        stores = Groups(rows, ["store", "state", "city"])
        rows = _coded(rows, dispensary_name=pa.chunked_array([stores.commonest("dispensary_name").take(stores.ids)]))
        in_city, at_store = (rows.filter(is_given(rows[column])) for column in ("city", "dispensary_id"))
        return {BY_CITY.name: describe(in_city, BY_CITY), BY_STORE.name: describe(at_store, BY_STORE)}
    if name == "brand":
        rows = _coded(rows, brand=_commonest_spelling(rows, "brand"))
        brands = Groups(rows, ["brand"])
        reach = brands.table(
            products=brands.distinct("product"), listings=brands.count(), stores=brands.distinct("store")
        )
        return {BY_BRAND.name: describe(rows, BY_BRAND), BRANDS.name: BRANDS.conform(reach)}
    if name == "product":
        return {PRICE_SPREAD.name: price_spread(_coded(rows))}
    return {PREVALENCE.name: prevalence(_coded(rows))}


def _coded(rows: pa.Table, **replaced: pa.ChunkedArray) -> pa.Table:
    """Hash each text and id once, for the many groupings that follow."""
    columns = dict(zip(rows.column_names, rows.columns, strict=True)) | replaced
    return pa.table({name: encoded(c) if c.type in (pa.string(), pa.int64()) else c for name, c in columns.items()})


def _commonest_spelling(rows: pa.Table, name: str, within: tuple[str, ...] = ()) -> pa.ChunkedArray:
    key = folded(rows[name])
    spellings = (
        rows.select(within).append_column("key", key).append_column(name, pc.if_else(key.is_valid(), rows[name], None))
    )
    groups = Groups(spellings, [*within, "key"])
    return pa.chunked_array([groups.commonest(name).take(groups.ids)])
