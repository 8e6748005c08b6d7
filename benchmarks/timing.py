"""Wall time and memory of a whole command."""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

MEMORY_SAMPLE_SECONDS = 0.5


def timed(module: str, arguments: list[object], cores: int) -> tuple[float, float]:
    """Wall seconds and peak megabytes of a command that may use only so many cores."""

    def confine() -> None:
        if hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    command = [sys.executable, "-m", module, *map(str, arguments)]
    start, peak = time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, preexec_fn=confine) as running:
        while running.returncode is None:
            with suppress(psutil.Error):
                root = psutil.Process(running.pid)
                peak = max(peak, sum(p.memory_info().rss for p in [root, *root.children(recursive=True)]))
            with suppress(subprocess.TimeoutExpired):
                running.wait(MEMORY_SAMPLE_SECONDS)
    if running.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, peak / 1e6
