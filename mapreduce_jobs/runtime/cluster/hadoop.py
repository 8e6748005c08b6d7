"""mrjob's Hadoop runner, with few `hadoop fs` calls, since each starts a JVM, and with failed tasks' tracebacks."""

import re
import shutil
import subprocess
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from mrjob.hadoop import HadoopJobRunner
from mrjob.logs.step import _interpret_hadoop_jar_command_stderr
from mrjob.parse import is_uri

from leafly_crawler.errors import LeaflyError
from mapreduce_jobs.runtime.cluster.runner import ShippingRunner, failure, progress

Record = dict[str, Any]

TASK_SCRIPT = Path(__file__).with_name("task.sh")
NEWS = re.compile(r"Submitted application|\s*map \d+% reduce|Task Id .* FAILED|Retrying connect")

# A container holds a JVM and Python. Hadoop's defaults, 1 GB and four fifths of it heap, leave Python no room.
# Together they also reserve over 4 GB of addresses, of which YARN may allow only 2.1 times the container's size.
MEMORY = {
    "mapreduce.map.memory.mb": "3072",
    "mapreduce.reduce.memory.mb": "3072",
    # Not the heap ratio, which Hadoop ignores wherever the cluster's own settings have an -Xmx.
    "mapreduce.map.java.opts": "-Xmx600m",
    "mapreduce.reduce.java.opts": "-Xmx600m",
    "mapreduce.task.io.sort.mb": "100",  # a cluster's larger buffer would not fit in that heap
}


class HadoopRunner(ShippingRunner, HadoopJobRunner):  # type: ignore[misc]
    def check(self) -> None:
        super().check()
        if not shutil.which(self.get_hadoop_bin()[0]):
            raise LeaflyError(
                "There is no hadoop command. Put it on PATH, set HADOOP_HOME, or set hadoop_bin in mrjob.conf. "
                "The local runner makes the same tables without Hadoop."
            )
        try:
            self.get_hadoop_version()
        except subprocess.CalledProcessError as error:
            said = subprocess.run(error.cmd, capture_output=True, text=True, check=False).stderr.strip()
            raise LeaflyError(f"Hadoop does not start. Is Java installed, and JAVA_HOME right?\n{said}") from None
        if not self.get_hadoop_streaming_jar():
            raise LeaflyError(
                "Hadoop's streaming jar was not found. Set HADOOP_HOME, or set hadoop_streaming_jar in mrjob.conf."
            )

    def cat_output(self) -> Iterator[bytes]:
        return self._fs_command("-text", f"{self.get_output_dir()}/part-*")  # -text undoes any output compression

    def _run(self) -> None:
        self._ship_project()
        self._working_dir_mgr.add("file", str(TASK_SCRIPT), TASK_SCRIPT.name)
        super()._run()

    def _upload_local_files(self) -> None:
        """Mirror what mrjob would upload file by file, and upload the mirror."""
        uploads = list(self._upload_mgr.path_to_uri().items())
        for kind in "file", "archive_file":
            for name, path in self._working_dir_mgr.name_to_path(kind).items():
                if not is_uri(path):
                    uploads.append((path, self._dest_in_wd_mirror(path, name)))
        for path, uri in uploads:
            link = self._scratch("files") / uri.removeprefix(self._upload_mgr.prefix)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(Path(path).resolve())
        progress.info("Uploading to %s", self._hadoop_tmp_dir)
        list(self._fs_command("-mkdir", "-p", self._hadoop_tmp_dir))
        list(self._fs_command("-put", "files", self._hadoop_tmp_dir))

    def _cleanup_hadoop_tmp(self) -> None:
        try:
            list(self._fs_command("-rm", "-r", "-f", "-skipTrash", self._hadoop_tmp_dir))
        except LeaflyError:
            progress.warning("Could not remove %s", self._hadoop_tmp_dir)

    def _jobconf_for_step(self, step_num: int) -> dict[str, str]:
        defaults = dict(MEMORY)
        if self.reducers:
            defaults["mapreduce.job.reduces"] = str(self.reducers)
        return {**defaults, **super()._jobconf_for_step(step_num)}

    def _script_args_for_step(self, step_num: int, mrc: str, input_manifest: bool = False) -> list[str]:
        task = super()._script_args_for_step(step_num, mrc, input_manifest)
        return ["/bin/sh", TASK_SCRIPT.name, self._failures(step_num), *task]

    def _run_hadoop(
        self, command: list[str], env: dict[str, str], record_callback: Callable[[Record], None]
    ) -> tuple[int, Record]:
        """Run one step, and raise if it fails."""
        step_num = len(self._log_interpretations) - 1
        step = f"Step {step_num + 1} of {self._num_steps()}"
        latest: deque[str] = deque(maxlen=3)
        job_ids: list[str] = []

        def note(record: Record) -> None:
            record_callback(record)
            message = record["message"]
            job_ids.extend(re.findall(r"\bjob_\d+_\d+", message))
            if NEWS.match(message):
                progress.info("%s: %s", step, message.strip().partition("\n")[0])
            if not message.startswith("Counters"):
                latest.append(message)

        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as client:
            try:
                found = _interpret_hadoop_jar_command_stderr(client.stdout, note)
            except KeyboardInterrupt:
                client.kill()
                self._kill(job_ids)
                raise
        if client.returncode:
            # A task that YARN killed, as for its memory, leaves no traceback, only YARN's reason.
            reasons = [error["hadoop_error"]["message"] for error in found.get("errors", [])[-1:]]
            raise failure(f"{step} failed on Hadoop", [*latest, self._traceback(step_num) or "".join(reasons)])
        return 0, found

    def _kill(self, job_ids: list[str]) -> None:
        """A job outlives its client unless it is told to stop."""
        if job_ids:
            progress.info("Stopping %s", job_ids[-1])
            kill = [*self.get_hadoop_bin(), "org.apache.hadoop.mapred.JobClient", "-kill", job_ids[-1]]
            subprocess.run(kill, capture_output=True, check=False)

    def _failures(self, step_num: int) -> str:
        return f"{self._hadoop_tmp_dir}/failed.{step_num}."

    def _traceback(self, step_num: int) -> str:
        """The last words of the task that was tried most often."""
        reports = b""
        with suppress(LeaflyError):  # there may be none, or one that a killed task left half written
            for chunk in self._fs_command("-cat", self._failures(step_num) + "*"):
                reports += chunk
        return reports.decode(errors="replace").rpartition("\f")[2]  # each report starts with a form feed

    def _fs_command(self, *arguments: str) -> Iterator[bytes]:
        """Run `hadoop fs` and yield its output. It runs in the scratch folder, as it misreads paths with spaces."""
        program, *options = self.get_hadoop_bin()
        command = [Path(shutil.which(program) or program).absolute(), *options, "fs", *arguments]
        with TemporaryFile() as errors:
            with subprocess.Popen(command, cwd=self._scratch(""), stdout=subprocess.PIPE, stderr=errors) as process:
                assert process.stdout
                yield from iter(partial(process.stdout.read, 1 << 20), b"")
            if process.returncode:
                errors.seek(0)
                raise failure(f"`hadoop fs {' '.join(arguments)}` failed", [errors.read().decode(errors="replace")])
