"""Time `leafly panel` and take its peak memory, for a quarter, a half and all of the waves.

python -m benchmarks.panel [--rows 260000] [--waves 52] [--quick]

Each week 5% of the listings leave for good, as many new ones arrive, 5% are away and 10% change price.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from leafly_crawler.demo import generate_listings
from leafly_crawler.schema.arrays import with_columns
from leafly_crawler.schema.dispensaries import DISPENSARIES
from leafly_crawler.schema.rejects import REJECTS
from leafly_crawler.storage.manifest import ImportCounts, ImportManifest, ProcessRecord
from leafly_crawler.storage.run import Run

LEAFLY = [sys.executable, "-m", "leafly_crawler.cli.main"]
BASE_ROWS = 5_000
STORE_ROWS = 260
_LETTERS = str.maketrans("0123456789", "qrstuvwxyz")


def base_products(folder: Path) -> pa.Table:
    pq.write_table(generate_listings(BASE_ROWS, seed=1), folder / "base.parquet")
    subprocess.run(
        [*LEAFLY, "process", folder / "base.parquet", "--out", folder / "base"], check=True, capture_output=True
    )
    return pq.read_table(Run(folder / "base").table("products"))


def weeks(base: pa.Table, rows: int, waves: int) -> Iterator[pa.Table]:
    """Processed products, made directly so that the benchmark's time goes on the panel. No two share a name."""
    rng, slots = np.random.default_rng(1), int(rows / 0.95)
    item, factor = np.arange(slots), np.ones(slots)
    for week in range(waves):
        item[rng.random(slots) < 0.05] += slots
        factor *= np.where(rng.random(slots) < 0.1, rng.lognormal(0.01, 0.1, slots), 1)
        shown = np.sort(rng.permutation(slots)[:rows])
        products, ids = base.take(item[shown] % len(base)), pa.array(item[shown]).cast(pa.string())
        tags = pa.array([number.translate(_LETTERS) for number in ids.to_pylist()])
        fetched_at = datetime(2025, 1, 6, tzinfo=UTC) + timedelta(weeks=week)
        yield with_columns(
            products,
            dict.fromkeys(["listing_id", "menu_item_id", "variant_id"], ids)
            | {
                "dispensary_id": pa.array(shown // STORE_ROWS).cast(pa.string()),
                "name": pc.binary_join_element_wise(products["name"], tags, " "),
                "price": pc.round(pc.multiply(products["price"], factor[shown]), 2),
                "fetched_at": pa.repeat(fetched_at, rows),
            },
        )


def write_run(path: Path, products: pa.Table) -> Path:
    ids = pc.unique(products["dispensary_id"])
    stores = DISPENSARIES.conform(pa.table({"dispensary_id": ids, "menu_status": ["complete"] * len(ids)}))
    run = Run(path)
    run.write_manifest(
        ImportManifest(status="complete", synthetic=True, counts=ImportCounts(rows_fetched=len(products)))
    )
    with run.scratch() as scratch:
        pq.write_table(products, scratch / "products", compression="zstd", row_group_size=65_536)
        tables = {"products": scratch / "products", "dispensaries": stores, "rejects": REJECTS.arrow.empty_table()}
        run.commit(ProcessRecord(rows_in=len(products)), tables)
    return path


def measure(runs: list[Path], out: Path) -> str:
    start = time.perf_counter()
    with subprocess.Popen([*LEAFLY, "panel", *runs, "--out", out], stdout=subprocess.DEVNULL) as running:
        _, status, used = os.wait4(running.pid, 0)
    if status:
        sys.exit("leafly panel failed.")
    megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    rows = pq.read_metadata(out / "observations.parquet").num_rows
    seconds = f"{time.perf_counter() - start:.0f} | {used.ru_utime + used.ru_stime:.0f}"
    return f"| {len(runs)} | {rows:,} | {seconds} | {megabytes:,.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=260_000, help="listings in each wave")
    parser.add_argument("--waves", type=int, default=52)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that everything runs")
    options = parser.parse_args()
    rows, waves = (5_000, 8) if options.quick else (options.rows, options.waves)
    with TemporaryDirectory() as name:
        folder = Path(name)
        made = weeks(base_products(folder), rows, waves)
        runs = [write_run(folder / f"week-{number}", products) for number, products in enumerate(made)]
        print(f"| waves of {rows:,} rows | observations | seconds | CPU seconds | peak MB |\n|---|---|---|---|---|")
        for count in waves // 4, waves // 2, waves:
            print(measure(runs[:count], folder / f"panel-{count}"), flush=True)


if __name__ == "__main__":
    main()
