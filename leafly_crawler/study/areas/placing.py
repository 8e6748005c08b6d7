"""The step after processing that puts each store in its area. The run keeps the boundaries for the next time."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.storage.journal import checksum
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.outlines import outlines_path, write_outlines
from leafly_crawler.study.areas.summary import summarise_by_area
from leafly_crawler.study.areas.tables import AREA_TABLES, AREAS, BY_AREA

if TYPE_CHECKING:
    from leafly_crawler.study.areas.atlas import Atlas


def boundaries_path(run: Run) -> Path:
    return run.path / "areas" / "boundaries.parquet"


def drop_areas(run: Run) -> None:
    """From a run whose tables were just made."""
    run.remove(*(run.tables / f"{table.name}.parquet" for table in AREA_TABLES), outlines_path(run))
    run.update_manifest({"areas": None})
    run.remove(boundaries_path(run))


def add_areas(run: Run, atlas: "Atlas | None") -> list[str]:
    """To tables that were just made: the given areas, or else those that the run has. Returns lines for the user."""
    earlier, kept = run.read_manifest().get("areas"), boundaries_path(run)
    if not (atlas or earlier):
        return []
    from leafly_crawler.study.areas.atlas import Atlas

    run.remove(*(run.tables / f"{table.name}.parquet" for table in AREA_TABLES), outlines_path(run))
    if atlas:
        with run.replacing(kept) as draft:
            atlas.save(draft)
        run.update_manifest({"areas": atlas.source})
    elif run.is_intact(kept):
        atlas = Atlas.load(kept)
    else:
        run.update_manifest({"areas": None})
        return [f"The new tables have no areas, as {kept} is missing or changed. Give --areas again to add them."]
    return _lines(_place(run, atlas))


def _place(run: Run, atlas: "Atlas") -> dict[str, Any]:
    from leafly_crawler.study.areas.atlas import store_points

    stores, products = pq.ParquetFile(run.table("dispensaries")).read(), run.table("products")
    points = store_points(stores)
    areas, in_several = atlas.place(points)
    for name, values in (("area_id", atlas.ids), ("area_name", atlas.names)):
        stores = stores.append_column(name, pa.array(values, pa.string()).take(pa.array(areas, pa.int64())))
    tables = {
        "dispensaries": stores,
        AREAS.name: _counts(atlas, stores, products),
        BY_AREA.name: summarise_by_area(products, stores),
    }
    positioned = [point is not None for point in points]
    record = atlas.source | {
        "areas": len(atlas.ids),
        "areas_with_stores": len(set(areas) - {None}),
        "stores": len(stores),
        "stores_placed": len(areas) - areas.count(None),
        "stores_without_position": positioned.count(False),
        "stores_in_several": in_several,
    }
    with run.scratch() as draft:
        drafts = {run.tables / f"{name}.parquet": draft / f"{name}.parquet" for name in tables}
        for path in drafts.values():
            pq.write_table(tables[path.stem], path, compression="zstd")
        write_outlines(atlas, points[[area is not None for area in areas]], outlines := draft / "outlines")
        run.refuse_if_in_the_way(*drafts, outlines_path(run))
        process = run.read_manifest()["process"]
        process["tables"] |= {path.stem: checksum(path) for path in drafts.values()}
        run.update_manifest({"process": process, "areas": record})
        run.install(drafts | {outlines_path(run): outlines})
    return record


def _counts(atlas: "Atlas", stores: pa.Table, products: Path) -> pa.Table:
    listed = pc.value_counts(pq.ParquetFile(products).read(["dispensary_id"])[0]).to_pylist()
    listings = {entry["values"]: entry["counts"] for entry in listed}
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("stores", "stores_with_listings", "listings")}
    for store, area in zip(stores["dispensary_id"].to_pylist(), stores["area_id"].to_pylist(), strict=True):
        counts["stores"][area] += 1
        counts["stores_with_listings"][area] += store in listings
        counts["listings"][area] += listings.get(store, 0)
    columns = {name: [count[area] for area in atlas.ids] for name, count in counts.items()}
    return pa.table({"area_id": atlas.ids, "area_name": atlas.names} | columns, schema=AREAS.arrow)


def _lines(record: dict[str, Any]) -> list[str]:
    lines = [
        "Areas: {stores_placed:,} of {stores:,} stores lie in {areas_with_stores:,} of the {areas:,} areas of {file}; "
        "area_id is its {id_property}. The run keeps them, until --drop-areas.".format(**record)
    ]
    outside = record["stores"] - record["stores_placed"] - record["stores_without_position"]
    for count, remark in (
        (record["stores_without_position"], "Stores with no latitude and longitude, and so no area"),
        (outside, "Stores outside every area"),
        (record["stores_in_several"], "Stores on a border or in overlapping areas, each put in the smallest"),
    ):
        lines += [f"{remark}: {count:,}."] if count else []
    return lines
