"""One job from the command line, the ordinary mrjob way, on the listings that its arguments stand for."""

import sys
from pathlib import Path
from tempfile import mkdtemp

import pyarrow as pa

from leafly_crawler.errors import InputError
from leafly_crawler.schema.listings import LISTINGS
from leafly_crawler.storage.folder import Folder
from leafly_crawler.storage.run import Run
from mapreduce_jobs.runtime.engine.inputs import fetch, is_remote, open_parquet
from mapreduce_jobs.runtime.engine.job import StagedJob
from mapreduce_jobs.runtime.launcher import Launch, all_cores, run_tables
from mapreduce_jobs.steps.products import PRODUCTS
from mapreduce_jobs.steps.row_sectors import SECTOR_NAMES
from mapreduce_jobs.steps.user_files import KEPT_OPTIONS


def run_standalone(job: StagedJob) -> None:
    options = job.options
    job.set_up_logging(quiet=options.quiet, verbose=options.verbose, stream=sys.stderr)
    switches = [argument for argument in job._cl_args if argument not in options.args]
    out = options.tables or Path("output", type(job).__name__.lower())
    if options.output_dir and not is_remote(options.output_dir):
        # Tables go there; the job's own output lines do not, as mrjob would mix them with an earlier run's.
        out = options.tables or Path(options.output_dir)
        switches += ["--output-dir", ""]
    given = {option: path for option in KEPT_OPTIONS if (path := vars(options)[option])}
    launch = Launch(switches, options.num_cores or all_cores(), given, sector=options.sector)
    launch.check()
    if (out / "manifest.json").exists() or (out.name == "tables" and (out.parent / "manifest.json").exists()):
        raise InputError(f"{out} belongs to a run, whose tables only `leafly process` replaces. Choose another folder.")
    folder = Folder(out, "job's output")
    with folder.undone_if_empty(), folder.scratch() as scratch:
        draft = scratch.resolve()
        files = _parquet_files(options.args or ["-"], scratch=draft)
        if any(Path(name).parent == out.resolve() for name in files):
            raise InputError(f"{out} holds the input, which the tables would replace. Choose another folder.")
        written = run_tables(type(job), files, launch, draft)
        folder.install({out / f"{name}.parquet": draft / f"{name}.parquet" for name in written})
        for name, rows in written.items():
            print(f"{out / name}.parquet\t{rows}")


def _parquet_files(arguments: list[str], scratch: Path) -> list[str]:
    """Each argument is a run, a job's tables, a table, or a .txt file or standard input (-) that lists such."""
    names = [name for argument in arguments for name in _expand(argument, scratch)]
    if not names:
        raise InputError("There is no input. Name a run's folder, an earlier job's folder or a table.")
    schemas = [_listing_schema(name) for name in names]
    if None not in schemas:
        if any(schema != schemas[0] for schema in schemas):
            raise InputError("The inputs have different columns. Give tables that came from the same job.")
        return names
    return _imported(names, Run(scratch / "import"))


def _imported(names: list[str], imported: Run) -> list[str]:
    """Notes go to the standard error, since a job's results are on the standard output."""
    from leafly_crawler.importing.importer import import_tables  # whose libraries are not on every node

    import_tables(list(map(Path, names)), imported, {}, sectors=SECTOR_NAMES, computed=PRODUCTS.names)
    manifest = imported.read_manifest()
    for warning in manifest.warnings:
        print(f"Note: {warning}", file=sys.stderr)
    if rejected := manifest.counts.rows_rejected:
        raise InputError(f"{rejected:,} rows cannot be read. `leafly process FILE --out RUN` lists them and goes on.")
    return [str(part) for part in imported.parts(imported.raw_products)]


def _expand(argument: str, scratch: Path) -> list[str]:
    if is_remote(argument):  # planning reads every file, so it is fetched once
        copies = fetch(argument, Path(mkdtemp(dir=scratch)))
        return [name for copy in copies for name in _expand(str(copy), scratch)]
    path = Path(argument.removeprefix("file://")).resolve()
    if argument == "-" or path.suffix == ".txt":
        listed = sys.stdin.read() if argument == "-" else path.read_text(encoding="utf-8-sig")
        return [name for line in listed.splitlines() if line.strip() for name in _expand(line.strip(), scratch)]
    if not path.exists():
        raise InputError(f"{argument} does not exist.")
    if (run := Run(path)).manifest_path.exists():
        run.check_raw()
        return [str(part) for part in run.parts(run.raw_products)]
    if path.name == "tables" and (run := Run(path.parent)).manifest_path.exists():
        return [str(run.table("products"))]
    if (path / "products.parquet").exists():
        return [str(path / "products.parquet")]
    return sorted(map(str, path.glob("[!.]*.parquet"))) if path.is_dir() else [str(path)]


def _listing_schema(name: str) -> pa.Schema | None:
    """The file's schema if it is a table of listings that this program wrote."""
    try:
        schema = open_parquet(name).schema_arrow
    except pa.ArrowInvalid:
        return None
    return schema if set(LISTINGS.names) <= set(schema.names) else None
