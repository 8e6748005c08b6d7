"""The summaries as a MapReduce plan: `slices` maps a batch of products, `summarise` reduces some keys of a slice."""

import math
from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from leafly_crawler.schema.arrays import filtered, with_columns
from mapreduce_jobs.sectors.common.measures import Attached, Measures
from mapreduce_jobs.sectors.known import sector_named
from mapreduce_jobs.stats.groups import Groups, encoded, is_given
from mapreduce_jobs.stats.tables import UNKNOWN, groups_of
from mapreduce_jobs.steps.by_sector import split_by_sector
from mapreduce_jobs.steps.summaries import tables
from mapreduce_jobs.steps.summaries.measures import describe, measured_columns
from mapreduce_jobs.steps.summaries.observations import folded, observe
from mapreduce_jobs.steps.summaries.prevalence import added_up, counts_in_stores, counts_in_texts
from mapreduce_jobs.steps.summaries.spread import price_spread
from mapreduce_jobs.steps.survey import has_stores, surveyed_countries

Slices = Iterator[tuple[str, pa.Array, pa.Table]]

_MENUS, _CATALOGUE = "menus", "catalogue"
_SLIM_BUCKETS = 4  # that weigh as much as one of whole rows
_IN_COUNTS = (tables.PREVALENCE.name, tables.CATALOGUE_TWINS[tables.PREVALENCE.name].name)


def slices(products: pa.Table, attached: Attached = lambda name: None) -> Slices:
    """Each slice's name, a key for each of its rows, and the rows. Rows with one key must meet in one reducer."""
    countries = surveyed_countries(attached)
    for sector, own in split_by_sector(products):
        rows = observe(own, sector.measures, countries)
        samples = {_MENUS: rows}
        if rows["store"].null_count and has_stores(attached):
            samples = {_MENUS: rows.filter(rows["store"].is_valid()), _CATALOGUE: rows.filter(rows["store"].is_null())}
        for sample, its_rows in samples.items():
            for name, keys, slim in _slices(its_rows, sector.measures):
                yield f"{sector.name}.{sample}.{name}", keys, slim


def buckets_for(name: str, buckets: int) -> int:
    """Slices are slim, so fewer buckets will do. But forms are few and large, and should seldom share one."""
    return buckets if name.endswith(".form") else math.ceil(buckets / _SLIM_BUCKETS)


def summarise(name: str, rows: pa.Table, attached: Attached) -> dict[str, pa.Table]:
    """Rows of the summary tables, unsorted, from all the rows of some keys of one slice."""
    sector, sample, name = name.split(".")
    made = _summarise(name, rows, sector_named(sector).measures, attached)
    if sample == _CATALOGUE:
        made = {twin.name: made[table] for table, twin in tables.CATALOGUE_TWINS.items() if table in made}
    return {table: with_columns(part, {"sector": pa.repeat(sector, len(part))}) for table, part in made.items()}


def joined(table: str, parts: list[pa.Table]) -> pa.Table:
    """A table, from what all the tasks made of it."""
    rows = pa.concat_tables(parts)
    return added_up(rows) if table in _IN_COUNTS and len(rows) else rows


def _slices(rows: pa.Table, measures: Measures) -> Slices:
    measured = measured_columns(measures)
    city = pc.binary_join_element_wise(rows["state"].fill_null(""), folded(rows["city"]), "/")
    offered = pc.and_(rows["store"].is_valid(), rows["price"].is_valid())
    plan = {
        "form": (rows["form"], (*measured, *measures.also_reads, "state")),
        "place": (pc.coalesce(city, rows["dispensary_id"]), (*measured, *groups_of(tables.BY_STORE)[:4])),
        "brand": (folded(rows["brand"]), (*measured, "brand")),
        "product": (
            pc.if_else(offered, rows["product_id"], None),
            (*groups_of(tables.PRICE_SPREAD), "store", "price", "name", "brand"),
        ),
        "stores": (
            pc.coalesce(rows["store"], rows["product"]),
            ("form", "store", "product", "is_described", *measures.prevalence),
        ),
        "texts": (rows["description"], ("form", "description", *measures.prevalence)),
    }
    for name, (keys, columns) in plan.items():
        if keys.null_count < len(keys):
            yield name, keys.drop_null().combine_chunks(), filtered(rows.select(columns), keys.is_valid())


def _summarise(name: str, rows: pa.Table, measures: Measures, attached: Attached) -> dict[str, pa.Table]:
    if name == "form":
        in_a_state = rows["state"].is_valid()
        rows = _coded(rows, state=rows["state"].fill_null(UNKNOWN))
        return {
            tables.BY_FORM.name: describe(rows, tables.BY_FORM, measures),
            tables.BY_STATE.name: describe(rows.filter(in_a_state), tables.BY_STATE, measures),
        } | measures.summarise(rows, attached)
    if name == "place":
        rows = _coded(rows, city=_commonest_spelling(rows, "city", within=("state",)))
        stores = Groups(rows, ["store", "state", "city"])
        rows = _coded(rows, dispensary_name=pa.chunked_array([stores.commonest("dispensary_name").take(stores.ids)]))
        in_city, at_store = (filtered(rows, is_given(rows[column])) for column in ("city", "dispensary_id"))
        return {
            tables.BY_CITY.name: describe(in_city, tables.BY_CITY, measures),
            tables.BY_STORE.name: describe(at_store, tables.BY_STORE, measures),
        }
    if name == "brand":
        rows = _coded(rows, brand=_commonest_spelling(rows, "brand"))
        brands = Groups(rows, ["brand"])
        reach = brands.table(
            products=brands.distinct("product"), listings=brands.count(), stores=brands.distinct("store")
        )
        return {
            tables.BY_BRAND.name: describe(rows, tables.BY_BRAND, measures),
            tables.BRANDS.name: tables.BRANDS.conform(reach),
        }
    if name == "product":
        return {tables.PRICE_SPREAD.name: price_spread(_coded(rows))}
    count = counts_in_stores if name == "stores" else counts_in_texts
    return {tables.PREVALENCE.name: count(_coded(rows), measures.prevalence)} if measures.prevalence else {}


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
