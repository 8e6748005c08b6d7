"""A subset's raw rows are its parent's finished ones. Processing only summarises them, and keeps their evidence."""

from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Manifest, Run
from mapreduce_jobs.runtime.launch.collecting import write_batches
from mapreduce_jobs.runtime.launch.running import Launch
from mapreduce_jobs.steps.tables import TABLES
from mapreduce_jobs.steps.user_files import WORDS, words_digest


def inherited_rules(manifest: Manifest, launch: Launch) -> dict[str, Any]:
    """What the record of processing must say of the rules that read a subset's rows; nothing for another run."""
    if not (subset := manifest.get("subset")):
        return {}
    parent = subset["parent_records"]["process"] or {}
    has_other_words = launch.words and words_digest(launch.words) != parent.get("words_digest")
    if has_other_words or WORDS in launch.dropped or launch.sector not in (None, parent.get("sector_option")):
        raise InputError(
            f"A subset keeps its parent's values. Process {subset['parent']} with these options, "
            "and make the subset again."
        )
    return {key: parent.get(key) for key in ("rules_version", "words", "words_digest", "sector_option")}


def write_inherited_tables(run: Run, draft: Path) -> dict[str, int]:
    """The tables of the stages that a subset skips. Returns the number of rows in each."""
    written = {}
    for name in "evidence", "rejects", "duplicates":
        parts = (pq.ParquetFile(part).read() for part in run.parts(run.raw / name))
        written[name] = write_batches(name, chain([TABLES[name].arrow.empty_table()], parts), draft)
    return written
