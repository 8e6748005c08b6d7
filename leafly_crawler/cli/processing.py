"""The options of the MapReduce jobs, for every command that runs them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.cli.option_groups import Given
from leafly_crawler.errors import InputError, switch_of
from leafly_crawler.provenance import cautions
from leafly_crawler.storage.manifest import ProcessRecord
from leafly_crawler.storage.run import Run
from leafly_crawler.study.areas.step import add_areas, drop_areas
from mapreduce_jobs.api import (
    AUTO_SECTOR,
    DEFAULT,
    KEPT_OPTIONS,
    QUALITY,
    SECTOR_NAMES,
    WORDS,
    Launch,
    all_cores,
    prepare_cluster,
    process_run,
    with_started_workers,
)

LARGE_BYTES = 4 << 20
_STORES_NAMED = 5


class Runner(StrEnum):
    local = "local"
    inline = "inline"
    hadoop = "hadoop"
    spark = "spark"


SectorChoice = StrEnum("SectorChoice", [*SECTOR_NAMES, AUTO_SECTOR])  # type: ignore[misc]


RunnerOption = Annotated[
    Runner | None, typer.Option(help="Where the jobs run. Default: local, or inline for up to 5,000 rows.")
]
Cores = Annotated[int | None, typer.Option(min=1, max=1024, help="Tasks at once. Default: all cores.")]
SparkMaster = Annotated[str | None, typer.Option(help="With --runner spark: the cluster, such as spark://host:7077.")]
Dependencies = Annotated[str | None, typer.Option(help="For Hadoop or Spark nodes: the archive from `leafly pack`.")]
ConfPath = Annotated[Path | None, typer.Option(exists=True, help="An mrjob.conf to use in place of ~/.mrjob.conf.")]
Corrections = Annotated[list[Path] | None, typer.Option(help="A table of your own values. The run keeps them.")]
DropCorrections = Annotated[bool, typer.Option("--drop-corrections", help="Forget the corrections that the run keeps.")]
DropAreas = Annotated[bool, typer.Option("--drop-areas", help="Forget the areas that the run keeps.")]
Areas = Annotated[Path | None, typer.Option(help="GeoJSON or zipped shapefile of counties or tracts, to summarise by.")]
AreaId = Annotated[str | None, typer.Option(help="With --areas: the property that identifies an area. Default: GEOID.")]
SectorOption = Annotated[
    SectorChoice | None,
    typer.Option(help="The sector of rows that do not show theirs. The run remembers it. Default: auto, by store."),
]


def _kept_file_options() -> list[Parameter]:
    options = []
    for name, held in KEPT_OPTIONS.items():
        give = Annotated[Path | None, typer.Option(help=f"Your own {held}; `leafly words DIR` starts them.")]
        drop = Annotated[bool, typer.Option(switch_of(f"drop_{name}"), help=f"Forget the {held} that the run keeps.")]
        options.append(Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=give))
        options.append(Parameter(f"drop_{name}", Parameter.KEYWORD_ONLY, default=False, annotation=drop))
    return options


@dataclass
class Processing:
    """Checked when made, so that `leafly run` refuses a bad option before it crawls."""

    runner: RunnerOption = None
    cores: Cores = None
    spark_master: SparkMaster = None
    dependencies: Dependencies = None
    conf_path: ConfPath = None
    sector: SectorOption = None
    areas: Areas = None
    area_id: AreaId = None
    corrections: Corrections = None
    drop_areas: DropAreas = False
    drop_corrections: DropCorrections = False
    kept: Given = field(default_factory=dict)  # the options for the files that a run keeps, which sectors add to

    @classmethod
    def options(cls) -> Signature:
        own = [parameter for name, parameter in signature(cls).parameters.items() if name != "kept"]
        return Signature(own + _kept_file_options())

    @classmethod
    def of(cls, given: Given) -> "Processing":
        kept = {parameter.name for parameter in _kept_file_options()} & given.keys()
        return cls(**{name: given[name] for name in given.keys() - kept}, kept={name: given[name] for name in kept})

    def __post_init__(self) -> None:
        if self.spark_master and self.runner != Runner.spark:
            raise InputError("--spark-master needs --runner spark.")
        on_cluster = self.runner in (Runner.hadoop, Runner.spark)
        if self.dependencies and not on_cluster:
            raise InputError("--dependencies needs --runner hadoop or --runner spark.")
        if self.area_id and not self.areas:
            raise InputError("--area-id needs --areas.")
        self.correction_files = []
        if self.corrections:
            from leafly_crawler.study.validation.corrections import CorrectionsFile

            self.correction_files = [CorrectionsFile.read(path) for path in self.corrections]
        self.atlas = None
        if self.areas:
            from leafly_crawler.study.areas.atlas import Atlas

            self.atlas = Atlas.from_file(self.areas, self.area_id)
        given = {
            "--spark-master": self.spark_master,
            "--dependencies": self.dependencies,
            "--conf-path": self.conf_path,
        }
        switches = [f"{switch}={value}" for switch, value in given.items() if value]
        sector = self.sector.value if self.sector else None
        files = {option: path for option in KEPT_OPTIONS if (path := self.kept.get(option))}
        dropped = frozenset(option for option in KEPT_OPTIONS if self.kept.get(f"drop_{option}"))
        self.launch = Launch(switches, self.cores or all_cores(), files, dropped, sector)
        self.launch.check()
        if on_cluster:
            prepare_cluster(["-r", str(self.runner), *switches])

    @contextmanager
    def getting_ready(self, files: list[Path]) -> Iterator[None]:
        """Importing keeps one core busy. For large files, the others meanwhile start the tasks' processes."""
        is_large = sum(path.stat().st_size for path in files) > LARGE_BYTES
        with ExitStack() as running:
            if is_large and self.runner in (None, Runner.local) and self.launch.cores > 1:
                self.launch = running.enter_context(with_started_workers(self.launch))
            yield

    def process(self, run: Run) -> None:
        with run.locked("process"):
            if run.read_manifest().kind == "crawl":
                from leafly_crawler.crawl.folder import settle

                settle(run)
            runner = self.runner.value if self.runner else None
            if self.corrections or self.drop_corrections or run.read_manifest().corrections:
                from leafly_crawler.study.validation.corrections import process_corrected

                record, remarks = process_corrected(
                    run, runner, self.launch, self.correction_files, self.drop_corrections
                )
            else:
                record, remarks = process_run(run, runner, self.launch), []
            if self.drop_areas:
                drop_areas(run)
            remarks += add_areas(run, self.atlas) + run.drop_stale()
        _summarise(run, record, remarks)


def _summarise(run: Run, record: ProcessRecord, remarks: list[str]) -> None:
    set_aside = f"{record.rejected:,} rejected + {record.duplicates:,} duplicate"
    print(f"Rows: {record.rows_in:,} in = {record.rows_out:,} out + {set_aside}")
    if record.sectors.keys() - {DEFAULT.name}:
        print("Sectors:", ", ".join(f"{rows:,} {name}" for name, rows in record.sectors.items()))
    print(f"Tables: {run.tables}")
    if record.rejected or record.duplicates:
        print("The rows set aside are in rejects.parquet, with reasons, and duplicates.parquet.")
    for line in _stores_that_stand_out(run) + _kept_options(run, record) + remarks + cautions(run.read_manifest()):
        print(line)


def _stores_that_stand_out(run: Run) -> list[str]:
    """The largest first, since they weigh most in the summaries."""
    quality = run.open(QUALITY.table).read()
    stores = quality.filter(quality["stands_out"]).sort_by([("listings", "descending")]).to_pylist()
    if not stores:
        return []
    lines = [f"Stores that stand out, and may be misread (see {QUALITY.table.name}.parquet):"]
    for store in stores[:_STORES_NAMED]:
        lines.append(f"  {store['dispensary_name'] or store['dispensary_id']} ({store['sector']}): {store['reasons']}")
    if more := stores[_STORES_NAMED:]:
        lines.append(f"  and {len(more):,} more")
    return lines


def _kept_options(run: Run, record: ProcessRecord) -> list[str]:
    lines = []
    is_subset = run.read_manifest().subset is not None  # whose words and sector are its parent's to change
    origins = {WORDS: record.words} if record.words and not is_subset else {}
    for option, origin in (origins | record.user_tables).items():
        until = f"{switch_of(option)} or {switch_of(f'drop_{option}')}"
        lines.append(f"{KEPT_OPTIONS[option].capitalize()}: the run's copy of {origin}, kept until {until}.")
    if record.sector_option and not is_subset:
        lines.append(f"Sector of rows that show none: {record.sector_option}, kept until --sector auto.")
    return lines
