"""A set of areas, and which of them holds each store."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from numpy.typing import NDArray

from leafly_crawler.storage.folder import checksum
from leafly_crawler.study.areas.boundaries import read_features
from leafly_crawler.study.areas.naming import area_ids, area_names

Shapes = NDArray[Any]  # of shapely geometries


class Placing(NamedTuple):
    areas: list[int | None]  # for each point
    in_several: int


@dataclass(frozen=True)
class Atlas:
    source: dict[str, str]  # the file's name and checksum, and the property that gave the ids
    ids: list[str]  # in order
    names: list[str | None]
    shapes: Shapes

    @classmethod
    def from_file(cls, path: Path, id_property: str | None = None) -> "Atlas":
        features = read_features(path)
        properties = [properties for properties, _ in features]
        key, ids = area_ids(path, properties, id_property)
        shapes = shapely.force_2d(np.array([shape for _, shape in features], dtype=object))
        invalid = ~shapely.is_valid(shapes)
        shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure", keep_collapsed=False)
        parts: dict[str, list[int]] = defaultdict(list)
        for position, area in sorted(enumerate(ids), key=lambda pair: pair[1]):
            parts[area].append(position)
        names = area_names(properties)
        return cls(
            {"file": path.name, "sha256": checksum(path), "id_property": key},
            list(parts),
            [names[own[0]] or None if len({names[n] for n in own}) == 1 else None for own in parts.values()],
            np.array([shapely.union_all(shapes[own]) if own[1:] else shapes[own[0]] for own in parts.values()]),
        )

    @classmethod
    def load(cls, path: Path) -> "Atlas":
        table = pq.ParquetFile(path).read()
        source = {key.decode(): value.decode() for key, value in table.schema.metadata.items()}
        shapes = shapely.from_wkb(table["geometry"].to_pylist())
        return cls(source, table["area_id"].to_pylist(), table["area_name"].to_pylist(), shapes)

    def save(self, path: Path) -> None:
        columns = {"area_id": self.ids, "area_name": self.names, "geometry": shapely.to_wkb(self.shapes)}
        pq.write_table(pa.table(columns, metadata=self.source), path, compression="zstd")

    def place(self, points: Shapes) -> Placing:
        """A point on a border, or where areas overlap, goes to the smallest of them."""
        holders, held = shapely.STRtree(points).query(self.shapes, predicate="intersects")
        largest_first = np.lexsort((-holders, -shapely.area(self.shapes)[holders]))
        areas = dict(zip(held[largest_first].tolist(), holders[largest_first].tolist(), strict=True))
        return Placing([areas.get(point) for point in range(len(points))], int((np.bincount(held) > 1).sum()))


def store_points(stores: pa.Table) -> Shapes:
    """None for a store without a position. 0, 0 stands for unknown."""
    north, east = (stores[name].to_numpy() for name in ("latitude", "longitude"))
    known = (np.abs(north) <= 90) & (np.abs(east) <= 180) & ((north != 0) | (east != 0))
    points = np.full(len(stores), None, dtype=object)
    points[known] = shapely.points(east[known], north[known])
    return points
