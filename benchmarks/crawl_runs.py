"""One crawler's run against the practice site: timed, weighed, and checked against the site's truth."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet as pq

from leafly_crawler.demo import Site
from leafly_crawler.demo.server import Visit

NO_CAP = 1_000_000

Rows = list[tuple[str, float]]  # listing_id and price


@dataclass
class Result:
    seconds: float  # of the whole command, with its start-up
    visits: list[Visit]
    memory: list[tuple[float, float]]  # samples: the time, and MB
    products: int

    @property
    def pages_a_second(self) -> float:
        return len(self.visits) / self.seconds

    @property
    def products_a_second(self) -> float:
        return self.products / self.seconds

    @property
    def peak_mb(self) -> float:
        return max(megabytes for _, megabytes in self.memory)


def run_leafly(site: Site, at_once: int, rate: float = NO_CAP, browser: bool = False) -> Result:
    def rows(folder: Path) -> Rows:
        table = pq.read_table(folder / "run/raw/products", columns=["listing_id", "price"])
        return list(zip(*table.to_pydict().values(), strict=True))

    command = ["leafly_crawler.cli.main", "crawl", "--base-url", site.url, "--state", "nevada"]
    command += ["--contact", "bench@example.org", "--rate", str(rate), "--concurrency", str(at_once)]
    command += ["--browser"] if browser else ["--details", "none"]
    return _run(site, lambda folder: [*command, "--out", str(folder / "run")], rows, weighs_children=browser)


def run_baseline(site: Site, pool: str, at_once: int, product_pages: bool = False) -> Result:
    command = ["benchmarks.crawl_baselines", site.url, pool, str(at_once)]
    if product_pages:
        command.append("--product-pages")
    return _run(site, lambda _: command, lambda folder: list(map(tuple, json.loads((folder / "stdout").read_bytes()))))


def _run(
    site: Site, command: Callable[[Path], list[str]], rows: Callable[[Path], Rows], weighs_children: bool = False
) -> Result:
    site.log.clear()
    with TemporaryDirectory() as name:
        folder, memory, began = Path(name), [], time.monotonic()
        with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
            process = psutil.Popen([sys.executable, "-m", *command(folder)], stdout=stdout, stderr=stderr)
            while process.poll() is None:
                with suppress(psutil.Error):  # a process ended while it was being weighed
                    memory.append((time.monotonic(), _megabytes(process, weighs_children)))
                time.sleep(1 if weighs_children else 0.05)
        seconds = time.monotonic() - began
        if process.returncode:
            raise subprocess.SubprocessError((folder / "stderr").read_text() + (folder / "stdout").read_text())
        found = rows(folder)
    if sorted(found) != sorted((row["listing_id"], row["price"]) for row in site.market.rows()):
        sys.exit(f"The rows of {' '.join(command(folder))} differ from the site's.")
    products = {listing_id.rpartition("-")[0] for listing_id, _ in found}
    return Result(seconds, list(site.log), memory, len(products))


def _megabytes(process: psutil.Process, with_children: bool) -> float:
    if with_children:  # Chromium's processes share much, which PSS counts once
        return float(sum(p.memory_full_info().pss for p in [process, *process.children(recursive=True)]) / 1e6)
    return float(process.memory_info().rss / 1e6)
