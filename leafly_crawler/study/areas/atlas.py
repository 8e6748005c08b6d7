"""A set of areas with their ids and names, and which of them holds each store."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import shapely
from numpy.typing import NDArray

from leafly_crawler.errors import InputError
from leafly_crawler.storage.folder import checksum
from leafly_crawler.study.areas.boundaries import read_features

Shapes = NDArray[Any]  # of shapely geometries
Properties = list[dict[str, Any]]

# Best first. The Census Bureau adds the census's year to some, as in GEOID20.
_CENSUS_IDS = (r"geoid\d*", r"(aff)?geo_?id(fq)?\d*", r"zcta5(ce)?\d*")
_OTHER_IDS = (r"\w*fips\w*", "area_?id", "id", "code", r"\w+_?(id|code)", r"(\w+_?)?name\d*", r"\w+")
_NAMES = (r"name\d*", r"namelsad\d*", r"\w*name", "county|label|title")
# A state, county, place, tract or block whose code lost its leading zero by being stored as a number.
_ONE_SHORT = (1, 4, 6, 10, 14)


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
        key, ids = _area_ids(path, properties, id_property)
        shapes = shapely.force_2d(np.array([shape for _, shape in features], dtype=object))
        invalid = ~shapely.is_valid(shapes)
        shapes[invalid] = shapely.make_valid(shapes[invalid], method="structure", keep_collapsed=False)
        parts: dict[str, list[int]] = defaultdict(list)
        for position, area in sorted(enumerate(ids), key=lambda pair: pair[1]):
            parts[area].append(position)
        names = _area_names(properties)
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


def _area_ids(path: Path, properties: Properties, chosen: str | None) -> tuple[str, list[str]]:
    """The property that identifies an area, and its values as text. Features with one id are parts of one area."""
    keys = _keys(properties)
    if chosen:
        if not (candidates := [key for key in keys if key.casefold() == chosen.casefold()]):
            raise InputError(f"--area-id {chosen}: {path} has no such property. It has: {', '.join(keys[:30])}.")
        if not all(ids := _ids(properties, candidates[0])):
            raise InputError(f"--area-id {chosen}: {ids.count(''):,} features of {path} have no value for it.")
        return candidates[0], ids
    for key in _matching(keys, _CENSUS_IDS):
        if all(ids := _ids(properties, key)):
            return key, ids
    parts = [_matching(keys, (rf"{part}\d*",))[:1] for part in ("state(fp)?", "county(fp)?", "tract(ce)?")]
    if parts[0] and parts[1]:
        named = [key for found in parts for key in found]
        codes = [_texts(properties, key) for key in named]
        if all(code.isdigit() for column in codes for code in column):
            ids = ["".join(map(str.zfill, row, (2, 3, 6))) for row in zip(*codes, strict=True)]
            if len(set(ids)) == len(ids):
                return "+".join(named), ids
    for key in _matching(keys, _OTHER_IDS):
        if all(ids := _ids(properties, key)) and len(set(ids)) == len(ids):
            return key, ids
    if keys:
        raise InputError(
            f"No property of {path} tells all its areas apart. It has: {', '.join(keys[:30])}. "
            "Name the one that identifies an area with --area-id."
        )
    return "position in the file", [str(position) for position in range(1, len(properties) + 1)]


def _area_names(properties: Properties) -> list[str]:
    keys = _matching(_keys(properties), _NAMES)
    return _texts(properties, keys[0]) if keys else [""] * len(properties)


def _keys(properties: Properties) -> list[str]:
    return list(dict.fromkeys(key for row in properties for key, value in row.items() if _text(value)))[:500]


def _matching(keys: list[str], patterns: tuple[str, ...]) -> list[str]:
    found = (key for pattern in patterns for key in keys if re.fullmatch(pattern, key[:64], re.IGNORECASE))
    return list(dict.fromkeys(found))


def _ids(properties: Properties, key: str) -> list[str]:
    ids = [re.sub(r"^\d{3}\w{4}US(?=\d)", "", text) for text in _texts(properties, key)]
    if re.search("geoid|fips|zcta", key, re.IGNORECASE) and all(map(str.isdigit, ids)):
        width = max(map(len, ids))
        return [code.zfill(width + 1 if width in _ONE_SHORT else width) for code in ids]
    return ids


def _texts(properties: Properties, key: str) -> list[str]:
    return [_text(row.get(key)) for row in properties]


def _text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value).strip() if isinstance(value, str | int) else ""
