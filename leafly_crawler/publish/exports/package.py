"""datapackage.json: the exported files in the Frictionless standard's terms."""

import json
from pathlib import Path
from typing import Any

from leafly_crawler.publish.exports.flat import type_name
from leafly_crawler.schema.columns import Column, Table
from leafly_crawler.storage.folder import checksum
from leafly_crawler.storage.formats import exported_resource
from leafly_crawler.storage.manifest import Manifest

NAME = "datapackage.json"

Resource = dict[str, Any]

_MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "dta": "application/x-stata-dta",
}


def resource(table: Table, path: Path, manifest: Manifest, key_id: str | None) -> Resource:
    """A shareable file has a `key_id`, which is the same in files whose codes agree."""
    kind = path.suffix[1:]
    described: Resource = {
        "name": table.name if kind == "csv" else f"{table.name}-{kind}",
        "path": path.name,
        "description": table.meaning,
        "format": kind,
        "mediatype": _MEDIA_TYPES[kind],
        "bytes": path.stat().st_size,
        "hash": f"sha256:{checksum(path)}",
        "processed_at": manifest.records[0].finished_at,
        "shareable": key_id is not None,
        "key_id": key_id,
    }
    if kind != "csv":  # the codebook describes these; the standard's readers take neither Stata nor further sheets
        return described | {"profile": "data-resource"}
    dialect = {"delimiter": ",", "doubleQuote": True, "skipInitialSpace": False}
    schema = {"fields": list(map(_field, table.columns))}
    return described | {"profile": "tabular-data-resource", "encoding": "utf-8", "dialect": dialect, "schema": schema}


def earlier_resources(folder: Path) -> list[Resource]:
    """What the folder's package lists and the folder still holds."""
    try:
        listed = json.loads((folder / NAME).read_bytes())["resources"]
        return [exported_resource(entry) for entry in listed if (folder / entry["path"]).is_file()]
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        return []


def package_json(resources: list[Resource], manifest: Manifest) -> str:
    package = {
        "profile": "data-package",
        "name": "dispensary-menus",
        "title": "Menus and shop catalogues" + " (synthetic practice data)" * manifest.synthetic,
        "description": "Advertised offers from the menus of stores that choose to list, prepared by leafly-crawler.",
        "run": {key: getattr(manifest, key) for key in ("tool_version", "kind", "status", "synthetic", "finished_at")},
        "resources": sorted(resources, key=lambda entry: entry["path"]),
    }
    return json.dumps(package, indent=2) + "\n"


def _field(column: Column) -> dict[str, str]:
    field = {"name": column.name, "type": type_name(column.type), "description": column.meaning}
    return field | {"unit": column.unit} if column.unit else field
