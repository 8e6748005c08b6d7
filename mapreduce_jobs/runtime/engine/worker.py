"""A process that runs one task after another, so that Python starts once and the rules keep what they have read."""

import gc
import os
import pickle
import subprocess
import sys
import traceback
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from pkgutil import resolve_name
from time import monotonic
from typing import Any, NamedTuple

from leafly_crawler.errors import LeaflyError
from mapreduce_jobs.runtime.engine.wire import QUICK, Stored, store

COLLECTION_SECONDS = 60
# mrjob imports distutils, for which setuptools would otherwise load all of itself.
_QUICK_START = {"SETUPTOOLS_USE_DISTUTILS": "stdlib"}


class Task(NamedTuple):
    arguments: list[str]  # the job's, which are the same in all of a worker's tasks
    step: int
    role: str  # mapper or reducer
    inputs: list[Stored]
    output: str


class Done(NamedTuple):
    outputs: list[Stored]
    counters: bytes  # in the form of a task's standard error


class Worker:
    def __init__(self, job_class: type, environment: dict[str, str]) -> None:
        self._kind = job_class, environment
        # In a session of its own, Ctrl-C reaches only the submitter. If that is killed, the closed pipe ends this.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()", _importable_name(job_class)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_QUICK_START | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment,
            start_new_session=True,
        )

    def can_serve(self, job_class: type, environment: dict[str, str]) -> bool:
        return self._kind == (job_class, environment) and self._process.poll() is None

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


def _importable_name(job_class: type) -> str:
    """A job that was started with `python -m` knows its module only as __main__."""
    module = sys.modules[job_class.__module__]
    name = module.__spec__.name if module.__spec__ else f"mapreduce_jobs.{Path(str(module.__file__)).stem}"
    return f"{name}:{job_class.__name__}"


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not be taken for an answer
    gc.disable()  # a task makes millions of objects and hardly a cycle, so garbage is seldom looked for
    job, job_class = None, resolve_name(sys.argv[1])
    job_class.load_rules()
    gc.freeze()
    collected = monotonic()
    with suppress(EOFError, BrokenPipeError):
        while True:
            task = pickle.load(sys.stdin.buffer)
            job = job or job_class(task.arguments)
            pickle.dump(_attempt(job, task), answers)
            answers.flush()
            if monotonic() - collected > COLLECTION_SECONDS:
                gc.collect()
                collected = monotonic()
    os._exit(0)  # nobody is left to read what is still buffered


def _attempt(job: Any, task: Task) -> Done | Exception:
    counters = BytesIO()
    job.sandbox(stderr=counters)
    try:
        return Done(_run(job, task), counters.getvalue())
    except (LeaflyError, MemoryError, OSError) as error:
        return error
    except Exception:
        return LeaflyError(f"A task failed, so no table was replaced.\n{traceback.format_exc()}")


def _run(job: Any, task: Task) -> list[Stored]:
    """No protocol is needed between tasks, as their batches never become lines of text or leave this machine."""
    job.codec = QUICK
    if task.role == "mapper":
        pairs = job.map_pairs((job.input_protocol().read(line.read()) for line in task.inputs), task.step)
    else:
        pairs = job.reduce_pairs(((batch.key, batch.read()) for batch in task.inputs), task.step)
    return store(pairs, Path(task.output))
