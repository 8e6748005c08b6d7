"""The options of the MapReduce jobs, for every command that runs them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from leafly_crawler.errors import InputError
from leafly_crawler.provenance import cautions
from leafly_crawler.storage.manifest import ProcessRecord
from leafly_crawler.storage.run import Run

LARGE_BYTES = 4 << 20


class Runner(StrEnum):
    local = "local"
    inline = "inline"
    hadoop = "hadoop"
    spark = "spark"


class SectorChoice(StrEnum):
    cannabis = "cannabis"
    nicotine = "nicotine"
    auto = "auto"


RunnerOption = Annotated[
    Runner | None, typer.Option(help="Where the jobs run. Default: local, or inline for up to 5,000 rows.")
]
Cores = Annotated[int | None, typer.Option(min=1, max=1024, help="Tasks at once. Default: all cores.")]
SparkMaster = Annotated[str | None, typer.Option(help="With --runner spark: the cluster, such as spark://host:7077.")]
Dependencies = Annotated[str | None, typer.Option(help="For Hadoop or Spark nodes: the archive from `leafly pack`.")]
ConfPath = Annotated[Path | None, typer.Option(exists=True, help="An mrjob.conf to use in place of ~/.mrjob.conf.")]
WordsOption = Annotated[Path | None, typer.Option(help="Folder of your word lists; `leafly words DIR` starts one.")]
DoseLimits = Annotated[Path | None, typer.Option(help="Your CSV of dose limits; `leafly words DIR` starts one.")]
Corrections = Annotated[list[Path] | None, typer.Option(help="A table of your own values. The run keeps them.")]
DropCorrections = Annotated[bool, typer.Option("--drop-corrections", help="Forget the corrections that the run keeps.")]
DropWords = Annotated[bool, typer.Option("--drop-words", help="Forget the word lists that the run keeps.")]
DropDoseLimits = Annotated[bool, typer.Option("--drop-dose-limits", help="Forget the dose limits that the run keeps.")]
DropAreas = Annotated[bool, typer.Option("--drop-areas", help="Forget the areas that the run keeps.")]
Areas = Annotated[Path | None, typer.Option(help="GeoJSON or zipped shapefile of counties or tracts, to summarise by.")]
AreaId = Annotated[str | None, typer.Option(help="With --areas: the property that identifies an area. Default: GEOID.")]
SectorOption = Annotated[
    SectorChoice | None,
    typer.Option(help="The sector of rows that do not show theirs. The run remembers it. Default: auto, by store."),
]


@dataclass
class Processing:
    """Checked when made, so that `leafly run` refuses a bad option before it crawls."""

    runner: RunnerOption = None
    cores: Cores = None
    spark_master: SparkMaster = None
    dependencies: Dependencies = None
    conf_path: ConfPath = None
    words: WordsOption = None
    dose_limits: DoseLimits = None
    sector: SectorOption = None
    areas: Areas = None
    area_id: AreaId = None
    corrections: Corrections = None
    drop_words: DropWords = False
    drop_dose_limits: DropDoseLimits = False
    drop_areas: DropAreas = False
    drop_corrections: DropCorrections = False

    def __post_init__(self) -> None:
        from mapreduce_jobs.runtime.launch.running import Launch, all_cores

        if self.spark_master and self.runner != Runner.spark:
            raise InputError("--spark-master needs --runner spark.")
        on_cluster = self.runner in (Runner.hadoop, Runner.spark)
        if self.dependencies and not on_cluster:
            raise InputError("--dependencies needs --runner hadoop or --runner spark.")
        if self.area_id and not self.areas:
            raise InputError("--area-id needs --areas.")
        self.correction_files = []
        if self.corrections:
            from leafly_crawler.study.corrections.reading import CorrectionsFile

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
        drops = {"words": self.drop_words, "dose_limits": self.drop_dose_limits}
        dropped = frozenset(option for option, is_dropped in drops.items() if is_dropped)
        self.launch = Launch(switches, self.cores or all_cores(), self.words, self.dose_limits, sector, dropped=dropped)
        self.launch.check()
        if on_cluster:
            from mapreduce_jobs.runtime.cluster.shipping import prepare_cluster

            prepare_cluster(["-r", str(self.runner), *switches])

    @contextmanager
    def getting_ready(self, files: list[Path]) -> Iterator[None]:
        """Importing keeps one core busy. For large files, the others meanwhile start the tasks' processes."""
        from mapreduce_jobs.process import with_started_workers

        is_large = sum(path.stat().st_size for path in files) > LARGE_BYTES
        with ExitStack() as running:
            if is_large and self.runner in (None, Runner.local) and self.launch.cores > 1:
                self.launch = running.enter_context(with_started_workers(self.launch))
            yield

    def process(self, run: Run) -> None:
        from leafly_crawler.study.areas.placing import add_areas, drop_areas
        from mapreduce_jobs.process import process_run

        with run.locked("process"):
            if run.read_manifest().kind == "crawl":
                from leafly_crawler.crawl.folder import settle

                settle(run)
            runner = self.runner.value if self.runner else None
            if self.corrections or self.drop_corrections or run.read_manifest().corrections:
                from leafly_crawler.study.corrections.correcting import process_corrected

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
    if "nicotine" in record.sectors:
        print("Sectors:", ", ".join(f"{rows:,} {name}" for name, rows in record.sectors.items()))
    print(f"Tables: {run.tables}")
    if record.rejected or record.duplicates:
        print("The rows set aside are in rejects.parquet, with reasons, and duplicates.parquet.")
    for line in _kept_options(run, record) + remarks + cautions(run.read_manifest()):
        print(line)


def _kept_options(run: Run, record: ProcessRecord) -> list[str]:
    lines = []
    is_subset = run.read_manifest().subset is not None  # whose words and sector are its parent's to change
    if record.words and not is_subset:
        lines.append(f"Word lists: the run's copy of {record.words}, kept until --words or --drop-words.")
    if limits := record.dose_limits:
        lines.append(f"Dose limits: the run's copy of {limits}, kept until --dose-limits or --drop-dose-limits.")
    if record.sector_option and not is_subset:
        lines.append(f"Sector of rows that show none: {record.sector_option}, kept until --sector auto.")
    return lines
