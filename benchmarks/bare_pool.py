"""Our own import, rules and steps in a bare process pool with the shuffle in memory: what mrjob costs shows against it.

python -m benchmarks.bare_pool IN.parquet RUN CORES
"""

import gc
import sys
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain, starmap
from multiprocessing import Pool
from pathlib import Path

import pyarrow as pa

from leafly_crawler.importing.importer import import_tables
from leafly_crawler.storage.run import Run
from mapreduce_jobs.runtime.engine.base import YOUNG_OBJECTS
from mapreduce_jobs.runtime.engine.flow import Flow, shuffles
from mapreduce_jobs.runtime.engine.inputs import read_batches
from mapreduce_jobs.runtime.engine.plan import Plan
from mapreduce_jobs.runtime.engine.wire import pack, unpack
from mapreduce_jobs.runtime.launch.collecting import write_batches
from mapreduce_jobs.runtime.launch.planning import make_plan
from mapreduce_jobs.steps.stages import ORDER

Packed = tuple[bytes, int]  # compressed tables pass between processes sooner than pickled ones
Keyed = list[tuple[str, Packed]]


def map_files(plan: Plan, files: list[str]) -> Keyed:
    flow = Flow(ORDER, plan)
    started = (out for name in files for rows in read_batches(name) for out in flow.start(rows))
    return [(key, pack(table)) for key, table in chain(started, flow.flush())]


def reduce_keys(plan: Plan, step: int, groups: list[tuple[str, list[Packed]]]) -> Keyed:
    flow = Flow(ORDER, plan)
    reduced = (out for key, tables in groups for out in flow.reduce(step, key, starmap(unpack, tables)))
    return [(key, pack(table)) for key, table in chain(reduced, flow.flush())]


def grouped(outputs: Iterable[Keyed], groups: defaultdict[str, list[Packed]]) -> None:
    for output in outputs:
        for key, table in output:
            groups[key].append(table)


def main(source: Path, run: Run, cores: int) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    import_tables([source], run, {})
    files = [str(part) for part in run.parts(run.raw_products)]
    plan, _ = make_plan(files, cores, {})
    groups: defaultdict[str, list[Packed]] = defaultdict(list)
    with Pool(cores, pa.set_cpu_count, [1]) as pool:
        grouped(pool.imap(partial(map_files, plan), [files[n::cores] for n in range(cores)]), groups)
        for step in range(len(shuffles(ORDER)) + 1):
            due = [(key, groups.pop(key)) for key in sorted(groups) if Flow(ORDER, plan).reads(step, key)]
            grouped(pool.imap(partial(reduce_keys, plan, step), [due[n::cores] for n in range(cores)]), groups)
    tables = defaultdict(list)
    for key in sorted(groups):
        tables[key.partition(":")[0]] += groups[key]
    run.tables.mkdir()
    with ThreadPoolExecutor(cores) as threads:
        list(threads.map(lambda name: write_batches(name, starmap(unpack, tables[name]), run.tables), tables))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Run(Path(sys.argv[2])), int(sys.argv[3]))
