"""The script that spark-submit runs: mrjob's Spark harness, with input and output that may pass through the driver.

The stock harness has every worker open the input's path, which on most clusters only the submitter can.
"""

import bz2
import gzip
import json
import sys
import zlib
from collections import Counter, defaultdict
from importlib import import_module
from pathlib import Path
from typing import Any

from mrjob.parse import is_uri
from mrjob.spark.harness import _run_step
from pyspark import RDD, AccumulatorParam, SparkContext, StorageLevel, TaskContext

Totals = dict[tuple[int, str, int, str, str], int]  # by step, mapper or reducer, partition, group and counter

PARTITION_BYTES = 16 << 20
OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}


class LatestTotals(AccumulatorParam[Totals]):  # type: ignore[misc]
    """A task that is run again, as after a worker is lost, replaces its counts instead of adding to them."""

    def zero(self, value: Totals) -> Totals:
        return {}

    def addInPlace(self, totals: Totals, newer: Totals) -> Totals:
        totals.update(newer)
        return totals


def run(orders: dict[str, Any]) -> list[dict[str, Counter[str]]]:
    """Run the job's steps, and return each one's counters."""
    job_class = getattr(import_module(orders["module"]), orders["class"])
    spark = SparkContext(appName=f"leafly {orders['class'].lower()}")
    totals = spark.accumulator({}, LatestTotals())

    def make_task(role: str, step: int) -> Any:
        counted: Counter[tuple[str, str]] = Counter()

        def increment_counter(group: str, counter: str, amount: int = 1) -> None:
            counted[group, counter] += amount
            task = TaskContext.get()
            totals.add({(step, role, task.partitionId() if task else 0, group, counter): counted[group, counter]})

        job = job_class([*orders["arguments"], f"--{role}", f"--step-num={step}"])
        job.increment_counter = increment_counter
        return job

    lines = spark.union([_read(spark, path) for path in orders["inputs"]])
    for number, step in enumerate(orders["steps"]):
        lines = _run_step(step, number, lines, make_task, orders["reducers"])
    _write(lines, orders["output"])

    counters: list[dict[str, Counter[str]]] = [defaultdict(Counter) for _ in orders["steps"]]
    for (number, _, _, group, counter), amount in totals.value.items():
        counters[number][group][counter] += amount
    return counters


def _read(spark: SparkContext, path: str) -> RDD[Any]:
    if is_uri(path):
        return spark.textFile(path, use_unicode=False)
    with OPENERS.get(Path(path).suffix, open)(path, "rb") as file:
        blocks = [zlib.compress(b"".join(lines), 1) for lines in iter(lambda: file.readlines(PARTITION_BYTES), [])]
    return spark.parallelize(blocks, len(blocks) or 1).flatMap(lambda block: zlib.decompress(block).splitlines())


def _write(lines: RDD[bytes], folder: str) -> None:
    if is_uri(folder):
        lines.saveAsTextFile(folder)
        return
    lines.persist(StorageLevel.DISK_ONLY).count()  # or the last step would run one partition at a time, as fetched
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Path(folder, "part-00000").open("wb") as part:
        part.writelines(line + b"\n" for line in lines.toLocalIterator())


def main() -> None:
    orders = json.loads(Path(sys.argv[1]).read_bytes())
    report = Path(orders["report"])
    try:
        report.write_text(json.dumps({"counters": run(orders)}), encoding="utf-8")
    except Exception as error:
        report.write_text(json.dumps({"error": str(error)}), encoding="utf-8")
        raise


if __name__ == "__main__":
    main()
