"""Practice data stay marked as synthetic when a run's table, export or archive is imported."""

import json
from contextlib import suppress
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.importing.files.inputs import Input
from leafly_crawler.storage.run import Run


def has_practice_data(inputs: list[Input]) -> bool:
    used = (file for file in inputs if file.outcome in ("read", "partly_read", "unpacked") and not file.is_unpacked)
    return any(map(_is_marked, {folder for file in used for folder in file.path.resolve().parents[:2]}))


def _is_marked(folder: Path) -> bool:
    run = Run(folder.parent)
    with suppress(InputError, OSError):
        if folder in (run.tables, run.exports, run.archive, run.raw):
            return run.read_manifest().synthetic
    with suppress(OSError, ValueError, LookupError, TypeError):  # exports that were copied away from their run
        return bool(json.loads((folder / "datapackage.json").read_bytes())["run"]["synthetic"])
    return False
