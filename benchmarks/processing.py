"""Time `leafly process`, the exports and the report beside a script of ten regexes, and check that outputs agree.

python -m benchmarks.processing [--table TABLE.parquet] [--nicotine TABLE.parquet] [--quick]
"""

import argparse
import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from benchmarks import inputs
from benchmarks.timing import timed

ROWS = 260_000
CORES = 2
LEAFLY = "leafly_crawler.cli.main"


@dataclass
class Timing:
    seconds: float
    megabytes: float  # resident, of all the processes together
    out: Path


def measure(program: str, source: Path, cores: int = CORES, repeats: int = 1) -> Timing:
    out = source.with_name(f"{source.stem}-{program}-{cores}")
    module, *arguments = {
        "leafly": [LEAFLY, "process", source, "--out", out, "--cores", cores],
        "pool": ["benchmarks.ten_regexes", source, out, cores],
    }[program]
    runs = []
    for _ in range(repeats):
        shutil.rmtree(out, ignore_errors=True)
        runs.append(timed(str(module), arguments, cores))
    return Timing(statistics.median(seconds for seconds, _ in runs), max(memory for _, memory in runs), out)


def on_run(run: Path, command: str, *options: str) -> Timing:
    return Timing(*timed(LEAFLY, [command, run, *options], CORES), run)


def check_agreement(first: Path, second: Path) -> None:
    for path in (first / "tables").iterdir():
        if path.read_bytes() != (second / "tables" / path.name).read_bytes():
            sys.exit(f"{path.name} differs between {first.name} and {second.name}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, help="with listing_id, name and description; its first 260,000 rows")
    parser.add_argument("--nicotine", type=Path, help="vape shops' listings, which are repeated to 260,000 rows")
    parser.add_argument("--quick", action="store_true", help="a twentieth of the rows, each timed once")
    options = parser.parse_args()
    rows, repeats = (ROWS // 20, 1) if options.quick else (ROWS, 3)
    table = inputs.base_table(options.table, rows)
    with TemporaryDirectory() as folder:

        def saved(name: str, *tables: pa.Table) -> Path:
            return inputs.write(list(tables), Path(folder, f"{name}.parquet"))

        source = saved("base", table)
        timings = {
            "ten regexes in a process pool": (pool := measure("pool", source, repeats=repeats)),
            "`leafly process`": (ours := measure("leafly", source, repeats=repeats)),
            "`leafly process`, 1 core": (one_core := measure("leafly", source, cores=1)),
            "`leafly process`, every text distinct": measure("leafly", saved("distinct", inputs.all_distinct(table))),
            "`leafly process`, vape shops' listings": measure(
                "leafly", saved("nicotine", inputs.nicotine_table(options.nicotine, rows))
            ),
            "`leafly process`, 100 rows": measure("leafly", saved("tiny", table[:100])),
            "`leafly process`, ten times the rows": measure("leafly", saved("big", *inputs.copies(table, 10))),
            **{f"`leafly export`, {k}": on_run(ours.out, "export", "--format", k) for k in ("csv", "dta", "xlsx")},
            "`leafly report`": on_run(ours.out, "report"),
        }
        check_agreement(ours.out, one_core.out)
    print(f"{len(table):,} rows on {CORES} cores, unless a line says otherwise.\n")
    print("| program | seconds | peak MB | time, as a multiple of the first line's |\n|---|--:|--:|--:|")
    for name, timing in timings.items():
        print(f"| {name} | {timing.seconds:.1f} | {timing.megabytes:,.0f} | {timing.seconds / pool.seconds:.2f} |")


if __name__ == "__main__":
    main()
