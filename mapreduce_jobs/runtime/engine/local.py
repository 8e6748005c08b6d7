"""mrjob's local runner, with one evenly loaded task a core."""

from contextlib import ExitStack
from itertools import cycle, groupby, islice
from pathlib import Path

from mrjob.local import LocalMRJobRunner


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
