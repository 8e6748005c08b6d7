"""A process that runs one task after another, so that Python starts once and the rules keep what they have read."""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from leafly_crawler.errors import LeaflyError


class Line(NamedTuple):
    """Where a line of a task's output lies. The shuffle sorts these, and the lines themselves stay where they are."""

    key: bytes
    path: str
    start: int
    size: int

    def read(self) -> bytes:
        with Path(self.path).open("rb") as file:
            file.seek(self.start)
            return file.read(self.size)


class Task(NamedTuple):
    step: int
    role: str  # mapper or reducer
    lines: list[Line]
    output: str


class Done(NamedTuple):
    lines: list[Line]
    counters: bytes  # in the form of a task's standard error


class Worker:
    def __init__(self, job_class: str, arguments: list[str], environment: dict[str, str]) -> None:
        # In a session of its own, Ctrl-C reaches only the submitter. If that is killed, the closed pipe ends this.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", job_class, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment,
            start_new_session=True,
        )

    def run(self, task: Task) -> Done:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(task, self._process.stdin)
            self._process.stdin.flush()
            answer: Done | Exception = pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise LeaflyError(
                "A task was killed, so no table was replaced. If memory ran out, try again with fewer --cores."
            ) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def stop(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not be taken for an answer
    gc.disable()  # importing makes many objects and no garbage
    job = resolve_name(sys.argv[1]).for_tasks(sys.argv[2:])
    gc.freeze()
    gc.enable()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(_attempt(job, pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
    os._exit(0)  # nobody is left to read what is still buffered


def _attempt(job: Any, task: Task) -> Done | Exception:
    job.sandbox(stderr=(counters := BytesIO()))
    try:
        return Done(list(_run(job, task)), counters.getvalue())
    except (LeaflyError, MemoryError, OSError) as error:
        return error
    except Exception:
        return LeaflyError(f"A task failed, so no table was replaced.\n{traceback.format_exc()}")


def _run(job: Any, task: Task) -> Iterator[Line]:
    decode, encode = job.pick_protocols(task.step, task.role)
    work = job.map_pairs if task.role == "mapper" else job.reduce_pairs
    with Path(task.output).open("wb") as output:
        for pair in work((decode(line.read()) for line in task.lines), task.step):
            line = encode(*pair)
            yield Line(line[: line.find(b"\t")], task.output, output.tell(), len(line))
            output.writelines([line, b"\n"])
