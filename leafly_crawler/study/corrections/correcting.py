"""Process a run with the corrections that it keeps, and any new ones."""

from collections.abc import Sequence
from dataclasses import replace

from leafly_crawler.errors import InputError
from leafly_crawler.storage.manifest import ProcessRecord
from leafly_crawler.storage.run import Run
from leafly_crawler.study.corrections.keeping import Kept
from leafly_crawler.study.corrections.reading import CorrectionsFile
from mapreduce_jobs.process import process_run
from mapreduce_jobs.runtime.launch.running import Launch


def process_corrected(
    run: Run, runner: str | None, launch: Launch, files: Sequence[CorrectionsFile], is_dropped: bool
) -> tuple[ProcessRecord, list[str]]:
    """Returns the record of processing, and lines for the user. The caller holds the process lock."""
    if subset := run.read_manifest().subset:
        raise InputError(f"A subset keeps its parent's values. Correct {subset.parent}, and make the subset again.")

    def process() -> ProcessRecord:
        with kept.for_tasks() as path:
            return process_run(run, runner, replace(launch, corrections=path))

    kept = Kept(run, is_dropped)
    if files:
        try:
            run.table("products")
        except InputError:  # new corrections are checked against the listings' ids and sectors, which this gives
            process()
        kept.add(files)
    record = process()
    return record, kept.save()
