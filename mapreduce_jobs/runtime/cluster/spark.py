"""mrjob's Spark runner, needing no storage that the workers share with the submitter."""

import json
import os
import re
import shutil
import subprocess
import sys
from collections import deque
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from mrjob.logs.log4j import _parse_hadoop_log4j_records
from mrjob.logs.step import _log_log4j_record
from mrjob.parse import is_uri
from mrjob.spark.runner import SparkMRJobRunner

from leafly_crawler.errors import InputError, LeaflyError
from mapreduce_jobs.runtime.cluster.archives import CODE_ROOT
from mapreduce_jobs.runtime.cluster.runner import ShippingRunner, failure, progress

NEWS = re.compile(r"Connected to Spark cluster|Lost task|Initial job has not accepted|Failed to connect")
JAVA_FRAME = re.compile(r"\n\t(at |\.\.\. ).*")

# On one machine Spark has no reason to listen to the network.
ON_ONE_MACHINE = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1"}


class SparkRunner(ShippingRunner, SparkMRJobRunner):  # type: ignore[misc]
    def check(self) -> None:
        super().check()
        if not shutil.which(self.get_spark_submit_bin()[0]):
            raise LeaflyError(
                "Spark is not installed. In the project's folder, run: pip install '.[spark]'. "
                "To use a cluster's own Spark, set SPARK_HOME."
            )
        home = os.environ.get("JAVA_HOME")
        if not shutil.which(f"{home}/bin/java" if home else "java"):
            raise LeaflyError(f"Spark needs Java 17 or later, and there is none {f'in {home}' if home else 'on PATH'}.")
        if self._spark_deploy_mode() != "client":
            raise InputError("The tables come back through Spark's driver, so spark_deploy_mode must be client.")

    def _run(self) -> None:
        if self._spark_executors_have_own_wd():
            self._ship_project()
        super()._run()

    def _run_steps_on_spark(self) -> None:
        command = self._args_for_spark_step(0)
        env = os.environ | self._spark_cmdenv(0)
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [env.get("PYTHONPATH"), str(CODE_ROOT)]))
        progress.info("Running on Spark master %s", self._spark_master())
        latest: deque[str] = deque(maxlen=3)
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as client:
            for record in _parse_hadoop_log4j_records(client.stdout):
                _log_log4j_record(record)
                if NEWS.match(record["message"]):
                    progress.info("%s", record["message"].partition("\n")[0])
                if record["level"] != "INFO" or "\n" in record["message"]:
                    latest.append(record["message"])
        report = self._scratch("report.json")
        outcome = json.loads(report.read_bytes()) if report.exists() else {}
        if client.returncode:
            details = outcome.get("error") or "\n".join(latest)
            raise failure("The job failed on Spark", [JAVA_FRAME.sub("", details)])
        self._counters = outcome["counters"]

    def _spark_harness_path(self) -> str:
        return str(Path(__file__).with_name("spark_driver.py"))

    def _spark_script_args(self, step_num: int, last_step_num: int | None = None) -> list[str]:
        shared = bool(self._opts["spark_tmp_dir"])
        orders = {
            "module": self._job_script_module_name(),
            "class": self._mrjob_cls.__name__,
            "arguments": self._mr_job_extra_args(local=not self._spark_executors_have_own_wd()),
            "steps": self._get_steps(),
            "reducers": int(self._jobconf_for_step(0).get("mapreduce.job.reduces", 0)) or self.reducers,
            "inputs": self._step_input_uris(0) if shared else self._get_input_paths(),
            "output": self._output_dir,
            "report": str(self._scratch("report.json")),
        }
        self._scratch("orders.json").write_text(json.dumps(orders), encoding="utf-8")
        return [str(self._scratch("orders.json"))]

    def _spark_master(self) -> str:
        return str(self._opts["spark_master"] or f"local[{self.cores or '*'}]")

    def _pick_spark_tmp_dir(self) -> str:
        parent = self._opts["spark_tmp_dir"] or self._opts["local_tmp_dir"] or gettempdir()
        return f"{parent}/{self._job_key}"

    def _cleanup_hadoop_tmp(self) -> None:
        if self._opts["spark_tmp_dir"]:
            self.fs.rm(self._spark_tmp_dir)

    def _jobconf_for_step(self, step_num: int) -> dict[str, str]:
        defaults: dict[str, Any] = {} if self._spark_executors_have_own_wd() else dict(ON_ONE_MACHINE)
        # The driver's JVM holds the input that it hands out, and on one machine the tasks' batches too.
        size = sum(Path(path).stat().st_size for path in self._get_input_paths() if not is_uri(path))
        defaults["spark.driver.memory"] = f"{2048 + 2 * size // 2**20}m"
        return {**defaults, **super()._jobconf_for_step(step_num)}

    def _spark_cmdenv(self, step_num: int) -> dict[str, str]:
        """Whatever runs on this machine uses this Python; python_bin is for the nodes."""
        env = {**super()._spark_cmdenv(step_num), "PYSPARK_DRIVER_PYTHON": sys.executable}
        if not self._spark_executors_have_own_wd():
            env["PYSPARK_PYTHON"] = sys.executable
        return env

    def _dest_in_wd_mirror(self, path: str, name: str) -> str | None:
        """Ship copies, since Spark would misread a comma or # in the name of the user's folder."""
        return None if is_uri(path) or not self._wd_mirror() else f"{self._wd_mirror()}/{name}"

    def _emulate_archives_on_spark(self) -> bool:
        return False  # Spark has unpacked archives itself, on every master, since 3.1
