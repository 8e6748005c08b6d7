"""A subset's raw rows are its parent's finished ones. Processing only summarises them, and keeps their evidence."""

from itertools import chain
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.storage.manifest import ProcessRecord, RunManifest
from leafly_crawler.storage.run import Run
from mapreduce_jobs.runtime.launch.collecting import write_batches
from mapreduce_jobs.runtime.launch.running import Launch
from mapreduce_jobs.steps.tables import TABLES
from mapreduce_jobs.steps.user_files import WORDS, words_digest


def parents_processing(manifest: RunManifest, launch: Launch) -> ProcessRecord | None:
    """The record of the rules that read a subset's rows; None for another run."""
    if not (subset := manifest.subset):
        return None
    parent = subset.parent_records.process or ProcessRecord()
    has_other_words = launch.words and words_digest(launch.words) != parent.words_digest
    if has_other_words or WORDS in launch.dropped or launch.sector not in (None, parent.sector_option):
        raise InputError(
            f"A subset keeps its parent's values. Process {subset.parent} with these options, "
            "and make the subset again."
        )
    return parent


def write_inherited_tables(run: Run, draft: Path) -> dict[str, int]:
    """The tables of the stages that a subset skips. Returns the number of rows in each."""
    written = {}
    for name in "evidence", "rejects", "duplicates":
        parts = (part.read() for part in run.open_raw(TABLES[name]))
        written[name] = write_batches(name, chain([TABLES[name].arrow.empty_table()], parts), draft)
    return written
