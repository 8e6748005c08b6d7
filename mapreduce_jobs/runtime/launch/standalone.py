"""One job from the command line, the ordinary mrjob way."""

import sys
from pathlib import Path

from leafly_crawler.errors import InputError
from leafly_crawler.storage.folder import Folder
from mapreduce_jobs.runtime.engine.inputs import is_remote
from mapreduce_jobs.runtime.engine.job import StagedJob
from mapreduce_jobs.runtime.launch.running import Launch, all_cores, run_tables
from mapreduce_jobs.runtime.launch.sources import parquet_files


def run_standalone(job: StagedJob) -> None:
    options = job.options
    job.set_up_logging(quiet=options.quiet, verbose=options.verbose, stream=sys.stderr)
    switches = [argument for argument in job._cl_args if argument not in options.args]
    out = options.tables or Path("output", type(job).__name__.lower())
    if options.output_dir and not is_remote(options.output_dir):
        # Tables go there; the job's own output lines do not, as mrjob would mix them with an earlier run's.
        out = options.tables or Path(options.output_dir)
        switches += ["--output-dir", ""]
    launch = Launch(switches, options.num_cores or all_cores(), options.words, options.dose_limits, options.sector)
    launch.check()
    if (out / "manifest.json").exists() or (out.name == "tables" and (out.parent / "manifest.json").exists()):
        raise InputError(f"{out} belongs to a run, whose tables only `leafly process` replaces. Choose another folder.")
    folder = Folder(out, "job's output")
    with folder.undone_if_empty(), folder.scratch() as scratch:
        draft = scratch.resolve()
        files = parquet_files(options.args or ["-"], scratch=draft)
        if any(Path(name).parent == out.resolve() for name in files):
            raise InputError(f"{out} holds the input, which the tables would replace. Choose another folder.")
        written = run_tables(type(job), files, launch, draft)
        folder.install({out / f"{name}.parquet": draft / f"{name}.parquet" for name in written})
        for name, rows in written.items():
            print(f"{out / name}.parquet\t{rows}")
