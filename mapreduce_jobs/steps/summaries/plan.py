"""The summaries as a MapReduce plan: `slices` maps a batch of products, `summarise` reduces some keys of a slice."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import with_columns
from mapreduce_jobs.sectors.common.measures import Attached, Measures
from mapreduce_jobs.sectors.known import sector_named
from mapreduce_jobs.stats.groups import Groups, encoded, is_given
from mapreduce_jobs.stats.tables import UNKNOWN, groups_of
from mapreduce_jobs.steps.by_sector import split_by_sector
from mapreduce_jobs.steps.summaries.measures import describe, measured_columns
from mapreduce_jobs.steps.summaries.observations import folded, observe
from mapreduce_jobs.steps.summaries.prevalence import prevalence
from mapreduce_jobs.steps.summaries.spread import price_spread
from mapreduce_jobs.steps.summaries.tables import BRANDS, BY_BRAND, BY_CITY, BY_FORM, BY_STORE, PREVALENCE, PRICE_SPREAD

Slices = Iterator[tuple[str, pa.Array, pa.Table]]


def slices(products: pa.Table) -> Slices:
    """Each slice's name, a key for each of its rows, and the rows. Rows with one key must meet in one reducer."""
    for sector, own in split_by_sector(products):
        for name, keys, rows in _slices(own, sector.measures):
            yield f"{sector.name}.{name}", keys, rows


def summarise(name: str, rows: pa.Table, attached: Attached) -> dict[str, pa.Table]:
    """Rows of the summary tables, unsorted, from all the rows of some keys of one slice."""
    sector, _, name = name.partition(".")
    tables = _summarise(name, rows, sector_named(sector).measures, attached)
    return {table: with_columns(part, {"sector": pa.repeat(sector, len(part))}) for table, part in tables.items()}


def _slices(products: pa.Table, measures: Measures) -> Slices:
    rows, measured = observe(products, measures), measured_columns(measures)
    city = pc.binary_join_element_wise(rows["state"].fill_null(""), folded(rows["city"]), "/")
    offered = pc.and_(rows["store"].is_valid(), rows["price"].is_valid())
    plan = {
        "form": (rows["form"], (*measured, *measures.also_reads, "state")),
        "place": (pc.coalesce(city, rows["dispensary_id"]), (*measured, *groups_of(BY_STORE)[:4])),
        "brand": (folded(rows["brand"]), (*measured, "brand")),
        "product": (
            pc.if_else(offered, rows["product_id"], None),
            (*groups_of(PRICE_SPREAD), "store", "price", "name", "brand"),
        ),
        # One key, because a description may be shared by any forms. Its rows are the slimmest.
        "marketing": (
            pa.chunked_array([pa.repeat("all", len(rows))]),
            ("form", "product", "description", *measures.prevalence),
        ),
    }
    for name, (keys, columns) in plan.items():
        if keys.null_count < len(keys):
            yield name, keys.drop_null().combine_chunks(), rows.select(columns).filter(keys.is_valid())


def _summarise(name: str, rows: pa.Table, measures: Measures, attached: Attached) -> dict[str, pa.Table]:
    if name == "form":
        rows = _coded(rows, state=rows["state"].fill_null(UNKNOWN))
        return {BY_FORM.name: describe(rows, BY_FORM, measures)} | measures.summarise(rows, attached)
    if name == "place":
        rows = _coded(rows, city=_commonest_spelling(rows, "city", within=("state",)))
        stores = Groups(rows, ["store", "state", "city"])
        rows = _coded(rows, dispensary_name=pa.chunked_array([stores.commonest("dispensary_name").take(stores.ids)]))
        in_city, at_store = (rows.filter(is_given(rows[column])) for column in ("city", "dispensary_id"))
        return {
            BY_CITY.name: describe(in_city, BY_CITY, measures),
            BY_STORE.name: describe(at_store, BY_STORE, measures),
        }
    if name == "brand":
        rows = _coded(rows, brand=_commonest_spelling(rows, "brand"))
        brands = Groups(rows, ["brand"])
        reach = brands.table(
            products=brands.distinct("product"), listings=brands.count(), stores=brands.distinct("store")
        )
        return {BY_BRAND.name: describe(rows, BY_BRAND, measures), BRANDS.name: BRANDS.conform(reach)}
    if name == "product":
        return {PRICE_SPREAD.name: price_spread(_coded(rows))}
    return {PREVALENCE.name: prevalence(_coded(rows), measures.prevalence)} if measures.prevalence else {}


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
