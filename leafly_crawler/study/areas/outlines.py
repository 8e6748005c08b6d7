"""Simplified outlines of the areas around a run's stores, for a map."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from leafly_crawler.storage.run import Run

if TYPE_CHECKING:
    from leafly_crawler.study.areas.atlas import Atlas, Shapes

DETAIL = 1_500  # steps across the map


class Outline(NamedTuple):
    area_id: str
    name: str | None
    rings: list[list[tuple[float, float]]]  # longitude, latitude; holes among them, so fill by the even-odd rule


def outlines_path(run: Run) -> Path:
    return run.path / "areas" / "outlines.geojson"


def read_outlines(run: Run) -> list[Outline]:
    """Empty for a run without areas."""
    if not run.has_table("areas") or not run.is_intact(path := outlines_path(run)):
        return []
    return [
        Outline(
            feature["properties"]["area_id"],
            feature["properties"]["area_name"],
            [[(x, y) for x, y in ring] for polygon in feature["geometry"]["coordinates"] for ring in polygon],
        )
        for feature in json.loads(path.read_bytes())["features"]
    ]


def write_outlines(atlas: "Atlas", points: "Shapes", path: Path) -> None:
    """Of the areas that reach into the rectangle around the points, with a margin."""
    import shapely

    features = []
    if len(points):
        west, south, east, north = shapely.total_bounds(points)
        margin = max(east - west, north - south, 0.1) / 2
        frame = shapely.box(west - margin, south - margin, east + margin, north + margin)
        for area in shapely.intersects(frame, atlas.shapes).nonzero()[0]:
            simple = shapely.simplify(atlas.shapes[area], 2 * margin / DETAIL)
            polygons = [
                [shapely.get_coordinates(ring).round(5).tolist() for ring in shapely.get_rings(polygon)]
                for polygon in shapely.get_parts(shapely.get_parts(shapely.orient_polygons(simple)))
                if polygon.geom_type == "Polygon"
            ]
            features.append(
                {
                    "type": "Feature",
                    "properties": {"area_id": atlas.ids[area], "area_name": atlas.names[area]},
                    "geometry": {"type": "MultiPolygon", "coordinates": polygons},
                }
            )
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":")), "utf-8")
