"""The step after processing that puts each store in its area. The run keeps the boundaries for the next time."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from leafly_crawler.storage.manifest import AreasRecord, from_json
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.outlines import outlines_path, write_outlines
from leafly_crawler.study.areas.tables import AREAS, BY_AREA, count_by_area, summarise_by_area
from mapreduce_jobs.api import PRODUCTS

if TYPE_CHECKING:
    from leafly_crawler.study.areas.atlas import Atlas


def boundaries_path(run: Run) -> Path:
    return run.path / "areas" / "boundaries.parquet"


def drop_areas(run: Run) -> None:
    """From a run whose tables were just made."""
    _record(run, None)
    run.remove(outlines_path(run), boundaries_path(run))


def add_areas(run: Run, atlas: "Atlas | None") -> list[str]:
    """To tables that were just made: the given areas, or else those that the run has. Returns lines for the user."""
    earlier, kept = run.read_manifest().areas, boundaries_path(run)
    if not (atlas or earlier):
        return []
    from leafly_crawler.study.areas.atlas import Atlas

    run.remove(outlines_path(run))
    if atlas:
        with run.replacing(kept) as draft:
            atlas.save(draft)
        _record(run, _source(atlas))
    elif run.is_intact(kept):
        atlas = Atlas.load(kept)
    else:
        _record(run, None)
        return [f"The new tables have no areas, as {kept} is missing or changed. Give --areas again to add them."]
    return _lines(_place(run, atlas))


def _record(run: Run, record: AreasRecord | None) -> None:
    with run.edit_manifest() as manifest:
        manifest.areas = record


def _source(atlas: "Atlas") -> AreasRecord:
    return from_json(atlas.source, AreasRecord)


def _place(run: Run, atlas: "Atlas") -> AreasRecord:
    from leafly_crawler.study.areas.atlas import store_points

    stores, products = pq.ParquetFile(run.table("dispensaries")).read(), run.open(PRODUCTS)
    points = store_points(stores)
    areas, in_several = atlas.place(points)
    for name, values in (("area_id", atlas.ids), ("area_name", atlas.names)):
        stores = stores.append_column(name, pa.array(values, pa.string()).take(pa.array(areas, pa.int64())))
    tables = {
        "dispensaries": stores,
        AREAS.name: count_by_area(atlas.ids, atlas.names, products, stores),
        BY_AREA.name: summarise_by_area(products, stores),
    }
    positioned = [point is not None for point in points]
    record = replace(
        _source(atlas),
        areas=len(atlas.ids),
        areas_with_stores=len(set(areas) - {None}),
        stores=len(stores),
        stores_placed=len(areas) - areas.count(None),
        stores_without_position=positioned.count(False),
        stores_in_several=in_several,
    )
    with run.scratch() as draft:
        write_outlines(atlas, points[[area is not None for area in areas]], draft / "outlines")
        run.commit(run.processing(), tables, {outlines_path(run): draft / "outlines"})
    _record(run, record)
    return record


def _lines(record: AreasRecord) -> list[str]:
    lines = [
        f"Areas: {record.stores_placed:,} of {record.stores:,} stores lie in {record.areas_with_stores:,} of the "
        f"{record.areas:,} areas of {record.file}; area_id is its {record.id_property}. "
        "The run keeps them, until --drop-areas."
    ]
    outside = record.stores - record.stores_placed - record.stores_without_position
    for count, remark in (
        (record.stores_without_position, "Stores with no latitude and longitude, and so no area"),
        (outside, "Stores outside every area"),
        (record.stores_in_several, "Stores on a border or in overlapping areas, each put in the smallest"),
    ):
        if count:
            lines.append(f"{remark}: {count:,}.")
    return lines
