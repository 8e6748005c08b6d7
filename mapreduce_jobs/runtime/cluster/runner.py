"""What the Hadoop and Spark runners add to mrjob's alike: the project goes with the job, and failures are explained."""

import logging
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mrjob.bin import MRJobBinRunner
from mrjob.parse import is_uri
from yaml import YAMLError

from leafly_crawler.errors import InputError, LeaflyError
from mapreduce_jobs.runtime.cluster.archives import SUFFIXES, pack_code
from mapreduce_jobs.runtime.engine.base import Job

progress = logging.getLogger("mapreduce_jobs.runtime.cluster")

PACKING_SUFFIX = re.compile(r"\.(?:tar\.gz|tgz|gz|bz2)$")
MISSING_LIBRARY_SIGNS = ("ModuleNotFoundError", "ImportError")
MISSING_LIBRARY_ADVICE = (
    "The nodes' Python cannot load a library. Build an archive with `leafly pack dependencies.tar.gz` and pass it with "
    "--dependencies. Nodes need the Python version that built it, as python3 or as python_bin in mrjob.conf."
)


class ShippingRunner(MRJobBinRunner):  # type: ignore[misc]
    """Takes mrjob's options and three more: an archive of libraries, the cores to use, and a number of reducers."""

    def __init__(
        self, dependencies: str | None = None, num_cores: int | None = None, reducers: int | None = None, **options: Any
    ) -> None:
        for path in options.get("conf_paths") or []:
            if not Path(path).is_file():  # mrjob would go on without it
                raise InputError(f"{path} does not exist.")
        self.dependencies, self.cores, self.reducers = dependencies, num_cores, reducers
        try:
            super().__init__(**options)
        except (YAMLError, AttributeError, TypeError, ValueError) as error:
            raise InputError(f"mrjob cannot use its settings (mrjob.conf and switches): {error}") from None
        self.check()

    def check(self) -> None:
        """Refuse now, before any work, what could not run."""
        archive = self.dependencies
        if archive and not (archive.endswith(SUFFIXES) and (is_uri(archive) or Path(archive).is_file())):
            raise InputError(f"{archive} is not a .tar.gz file. Build one with: leafly pack dependencies.tar.gz")

    @classmethod
    def _default_opts(cls) -> dict[str, Any]:
        # The traceback is shown, so a failed job's copy of the data has no further use.
        return {**super()._default_opts(), "cleanup_on_failure": ["TMP"]}

    def _bootstrap_mrjob(self) -> bool:
        return not self.dependencies and super()._bootstrap_mrjob()

    def _cmdenv(self) -> dict[str, str]:
        return {"OMP_NUM_THREADS": "1", **super()._cmdenv()}  # a task has one core, however many its node has

    def _ship_project(self) -> None:
        """Have each task find the archives unpacked and on its path, ahead of anything in the user's own setup."""
        code = self._scratch("code.tar.gz")
        pack_code(code)
        dependencies = self.dependencies and self._plainly_named(self.dependencies, "dependencies")
        for name, path in ("leafly-dependencies", dependencies), ("leafly-code", str(code)):
            if path:
                archive = {"type": "archive", "name": name, "path": path}
                self._working_dir_mgr.add(**archive)
                self._setup.append(["export PYTHONPATH=", archive, ":$PYTHONPATH"])

    def _get_input_paths(self) -> list[str]:
        return [self._plainly_named(path, f"input-{n}") for n, path in enumerate(super()._get_input_paths())]

    def _plainly_named(self, path: str, stem: str) -> str:
        """A link to the user's file, since Hadoop and Spark read commas, spaces and brackets in a name as syntax."""
        if is_uri(path):
            return path
        link = self._scratch(stem + "".join(PACKING_SUFFIX.findall(path)))
        if not link.is_symlink():
            link.symlink_to(Path(path).resolve())
        return str(link)

    def _scratch(self, name: str) -> Path:
        return Path(self._get_local_tmp_dir()).resolve() / name


def prepare_cluster(switches: list[str]) -> None:
    """Check that a job could run with these switches, and from now on print its progress but not mrjob's log."""
    logging.getLogger("mrjob").addHandler(logging.NullHandler())
    progress.addHandler(logging.StreamHandler())
    progress.setLevel(logging.INFO)
    Job(switches).make_runner()


def failure(headline: str, details: Iterable[str]) -> LeaflyError:
    message = "\n".join([f"{headline}, so no table was replaced.", *filter(None, map(str.rstrip, details))])
    if any(sign in message for sign in MISSING_LIBRARY_SIGNS):
        message += f"\n{MISSING_LIBRARY_ADVICE}"
    return LeaflyError(message)
