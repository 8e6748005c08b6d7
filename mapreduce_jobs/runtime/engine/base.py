"""What all the jobs share, whatever they compute."""

import gc
import glob
import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr
from io import TextIOWrapper
from pkgutil import resolve_name
from typing import Any, ClassVar

from mrjob.fs.local import LocalFilesystem
from mrjob.job import MRJob

from leafly_crawler.errors import INTERRUPTED, LeaflyError
from leafly_crawler.storage.without_pandas import spare_pandas_import

HEARTBEAT_SECONDS = 30
SORT = "sort -t '\t' -k 1,1 -s -S 512M"  # unbounded, sort takes a large share of the machine's memory

LOCAL_TASK_ENVIRONMENT = {"OMP_NUM_THREADS": "1"}  # a task has one core, on which more threads would only take turns
YOUNG_OBJECTS = 100_000


class Job(MRJob):  # type: ignore[misc]
    RUNNERS: ClassVar = {  # named, not imported, as no task needs them
        "local": "mapreduce_jobs.runtime.engine.local:BalancedLocalRunner",
        "hadoop": "mapreduce_jobs.runtime.cluster.hadoop:HadoopRunner",
        "spark": "mapreduce_jobs.runtime.cluster.spark:SparkRunner",
    }

    @classmethod
    def run(cls) -> None:
        spare_pandas_import()
        job = cls()
        if job.is_task():
            job.execute()
            return
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            job.execute()
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)
        except (LeaflyError, OSError) as error:
            print(f"Error: {error}", file=sys.stderr)
            sys.exit(error.exit_code if isinstance(error, LeaflyError) else 1)

    def configure_args(self) -> None:
        super().configure_args()
        self.arg_parser.add_argument("--dependencies", help="for Hadoop or Spark: the archive from `leafly pack`")

    @property
    def on_cluster(self) -> bool:
        """If so, tasks cannot open this machine's files."""
        return self.options.runner in ("hadoop", "spark")

    def reducers(self) -> int | None:
        """How many reducers a cluster should start, unless mrjob.conf says. None leaves it to the cluster."""
        return None

    def make_runner(self) -> Any:
        runner = super().make_runner()
        runner.fs.local = LiteralPaths()
        return runner

    def run_mapper(self, step_num: int = 0) -> None:
        with self._heartbeat(), self._taking_warnings(), _collecting_seldom():
            super().run_mapper(step_num)

    def run_reducer(self, step_num: int = 0) -> None:
        with self._heartbeat(), self._taking_warnings(), _collecting_seldom():
            super().run_reducer(step_num)

    def _runner_class(self) -> Any:
        name = self.RUNNERS.get(self.options.runner)
        return resolve_name(name) if name else super()._runner_class()

    def _runner_kwargs(self) -> dict[str, Any]:
        settings: dict[str, Any] = super()._runner_kwargs()
        if self.options.runner == "local":
            settings |= {"bootstrap_mrjob": False, "sort_bin": settings.get("sort_bin") or SORT}
            settings["cmdenv"] = LOCAL_TASK_ENVIRONMENT | (settings.get("cmdenv") or {})
        if self.on_cluster:
            settings |= {"dependencies": self.options.dependencies, "reducers": self.reducers()}
        return settings

    @contextmanager
    def _taking_warnings(self) -> Iterator[None]:
        """The inline runner makes standard error a binary file, to which Python cannot write a warning."""
        text = TextIOWrapper(self.stderr, errors="backslashreplace", write_through=True)
        try:
            with redirect_stderr(text):
                yield
        finally:
            text.detach()

    @contextmanager
    def _heartbeat(self) -> Iterator[None]:
        """Hadoop kills a task that is silent for ten minutes, as one that works on a long batch would be."""
        finished = threading.Event()

        def beat() -> None:
            while not finished.wait(HEARTBEAT_SECONDS):
                self.set_status("working on a batch")

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            finished.set()


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Tasks keep many small objects, which the default threshold would have scanned again and again."""
    usual = gc.get_threshold()
    gc.set_threshold(YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


class LiteralPaths(LocalFilesystem):  # type: ignore[misc]
    """mrjob takes every local path for a pattern, and so finds nothing in a folder named like "menus [old]"."""

    def ls(self, path: str) -> Iterable[str]:
        return list(super().ls(_escaped(path)))

    def exists(self, path: str) -> bool:
        return bool(super().exists(_escaped(path)))

    def rm(self, path: str) -> None:
        super().rm(glob.escape(path))


def _escaped(path: str) -> str:
    return glob.escape(path).replace("[*]", "*")  # mrjob itself uses a star, for the files of all tasks
