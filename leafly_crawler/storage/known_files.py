"""A run's own files, told by their names, for a folder with no journal: format 1, or a copy without hidden files."""

import json
import re
from contextlib import suppress
from pathlib import Path

from leafly_crawler.storage.journal import CHANGING, UNCHECKED, checksum

_CHANGING = re.compile(r"manifest\.json|archive/\d{8}T\d{6}\.\d{6}-[0-9a-f]{8}\.warc\.gz")
_LEDGER = ("ledger.sqlite", "ledger.sqlite-wal", "ledger.sqlite-shm", "ledger.sqlite-journal")
_FIXED = re.compile(
    r"raw/\w+/(part-\d{5}|[a-z0-9-]*-[0-9a-f]{10}|empty|stores|rejects)\.parquet"
    r"|images/[0-9a-f]{2}/[0-9a-f]{64}\.\w+"
    r"|areas/(boundaries\.parquet|outlines\.geojson)"
)
_FORMAT_1_TABLES = """
products dispensaries evidence rejects duplicates
summary_by_form summary_by_city summary_by_store summary_by_brand summary_by_size
brands price_spread prevalence above_dose_limits
""".split()
_REPORT_MARK = b"leafly-crawler"


def known_files(folder: Path, manifest: dict[str, object]) -> dict[str, str]:
    """Checksums by path within the run."""
    found = dict.fromkeys(_LEDGER if manifest.get("kind") == "crawl" else (), CHANGING)
    for path in (
        path for pattern in ("*", "archive/*", "areas/*", "raw/*/*", "images/*/*") for path in folder.glob(pattern)
    ):
        name = path.relative_to(folder).as_posix()
        if _CHANGING.fullmatch(name):
            found[name] = CHANGING
        elif _FIXED.fullmatch(name):
            found[name] = checksum(path)
        elif name == "report.html" and _REPORT_MARK in path.read_bytes():
            found[name] = UNCHECKED
    made = tables_by_maker(manifest)
    if "process" in manifest:
        made.setdefault("process", dict.fromkeys(_FORMAT_1_TABLES, ""))
    for table, known in (entry for tables in made.values() for entry in tables.items()):
        if (path := folder / "tables" / f"{table}.parquet").is_file():
            found[f"tables/{path.name}"] = known or (checksum(path) if _is_as_we_write(path) else UNCHECKED)
    found |= _kept_inputs(manifest)
    return found | _exports(folder / "exports" / "datapackage.json")


def tables_by_maker(manifest: dict[str, object]) -> dict[str, dict[str, str]]:
    """Each command that writes into tables/ keeps their checksums in its record in the manifest."""
    records = {key: record.get("tables") for key, record in manifest.items() if isinstance(record, dict)}
    return {key: tables for key, tables in records.items() if isinstance(tables, dict)}


def _is_as_we_write(table: Path) -> bool:
    """Format 1 recorded no checksums. Another program that saves a table changes its writer, notes or compression."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        about = pq.read_metadata(table)
    except (pa.ArrowException, OSError):
        return False
    codecs = {about.row_group(group).column(0).compression for group in range(about.num_row_groups)}
    is_by_arrow = about.created_by.startswith("parquet-cpp-arrow")
    return is_by_arrow and list(about.metadata or ()) == [b"ARROW:schema"] and codecs <= {"ZSTD"}


def _kept_inputs(manifest: dict[str, object]) -> dict[str, str]:
    record = manifest.get("process")
    kept = record.get("inputs", {}) if isinstance(record, dict) else {}
    return {f"inputs/{name}": known for name, known in kept.items()}


def _exports(package: Path) -> dict[str, str]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        listed = json.loads(package.read_bytes())["resources"]
        sums = {f"exports/{Path(entry['path']).name}": entry["hash"].removeprefix("sha256:") for entry in listed}
        return sums | {f"exports/{package.name}": UNCHECKED}
    return {}
