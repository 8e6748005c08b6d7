"""mrjob's local runner, made to load each core evenly and to start Python as seldom as it can."""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, groupby, islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from mrjob.local import LocalMRJobRunner
from mrjob.parse import parse_mr_job_stderr

from mapreduce_jobs.runtime.engine.wire import Stored
from mapreduce_jobs.runtime.engine.worker import Done, Task, Worker

# These say how each task's process is to be started, so with any of them each task gets a process of its own.
START_UP_OPTIONS = ("setup", "py_files", "python_bin", "task_python_bin")
MAP_TASKS_A_CORE = 4


class BalancedLocalRunner(LocalMRJobRunner):  # type: ignore[misc]
    """The stock runner starts two tasks a core and cuts by bytes. Each start costs an import of Arrow,
    and bytes say little about work when some batches are only passed on."""

    def _pick_mapper_split_size(self, input_paths: list[str], step_num: int) -> int:
        return int(super()._pick_mapper_split_size(input_paths, step_num)) * 2

    def _split_reducer_input(self, step_num: int) -> int:
        """Deal the keys out in turn, and return the number of tasks."""
        splits = islice(self._yield_split_fileobjs("reducer", step_num), self._num_reducers(step_num))
        sorted_input = Path(self._sorted_reducer_input_path(step_num))
        with ExitStack() as files, sorted_input.open("rb", buffering=1 << 20) as lines:
            tasks = cycle(files.enter_context(split) for split in splits)
            keys = 0
            for _, group in groupby(lines, lambda line: line[: line.find(b"\t")]):
                next(tasks).writelines(group)
                keys += 1
        return int(min(keys, self._num_reducers(step_num)))


class WarmLocalRunner(BalancedLocalRunner):
    """For jobs whose lines are whole batches: a process a core for all steps, and a task a bucket."""

    def __init__(self, job: Any, **options: Any) -> None:
        super().__init__(**options)
        self._job = job
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        self.stored_output: list[Stored] | None = None  # in place of lines, if the tasks shared processes

    def _run(self) -> None:
        if any(self._opts[name] for name in START_UP_OPTIONS):
            super()._run()
            return
        # Leaving this block stops the workers first, which frees the threads that wait for them.
        with ThreadPoolExecutor(self._num_cores()) as self._threads, ExitStack() as running:
            kind = type(self._job), self._cmdenv()
            started = [worker for worker in self._job.started_workers if worker.can_serve(*kind)]
            for _ in range(self._num_cores()):
                worker = started.pop() if started else Worker(*kind)
                running.callback(worker.stop)
                self._idle.put(worker)
            running.callback(self._threads.shutdown, wait=False, cancel_futures=True)
            self.stored_output = self._run_steps()

    def _run_steps(self) -> list[Stored]:
        self._counters: list[dict[str, Any]] = [{} for _ in range(self._num_steps())]
        named = [line for path in self._get_input_paths() for line in _lines_of(path)]
        tasks = min(len(named), self._num_cores() * MAP_TASKS_A_CORE)
        batches = self._run_tasks(0, "mapper", [named[n::tasks] for n in range(tasks)])
        for step in range(self._num_steps()):
            by_key: defaultdict[str, list[Stored]] = defaultdict(list)
            passed_on = []
            for batch in batches:
                if self._job.flow.reads(step, batch.key):
                    by_key[batch.key].append(batch)
                else:
                    passed_on.append(batch)
            largest_first = sorted(by_key.values(), key=lambda group: -sum(batch.size for batch in group))
            files_before = {batch.path for batch in batches}
            batches = self._run_tasks(step, "reducer", largest_first) + passed_on
            for path in files_before - {batch.path for batch in batches}:
                Path(path).unlink()
        return batches

    def _run_tasks(self, step: int, role: str, inputs: list[list[Stored]]) -> list[Stored]:
        folder = Path(self._step_dir(step), role)
        folder.mkdir(parents=True, exist_ok=True)
        arguments = self._job.task_arguments()
        tasks = [Task(arguments, step, role, own, str(folder / f"part-{n:05}")) for n, own in enumerate(inputs)]
        results = list(self._threads.map(self._on_an_idle_worker, tasks))
        for done in results:
            parse_mr_job_stderr(done.counters, counters=self._counters[step])
        return [batch for done in results for batch in done.outputs]

    def _on_an_idle_worker(self, task: Task) -> Done:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)


def _lines_of(path: str) -> Iterator[Stored]:
    start = 0
    for line in Path(path).read_bytes().splitlines():
        yield Stored("", path, start, len(line))
        start += len(line) + 1
