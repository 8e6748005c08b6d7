"""Makes reducers of step FAULT_STEP fail, after they have written their output and counters.

Tests put this folder on the tasks' path. If FAULT_MARKER names a file, only the reducer that creates it fails.
"""

import os
from pathlib import Path

from mrjob.job import MRJob

reduce_pairs = MRJob.reduce_pairs


def is_my_turn():
    try:
        if marker := os.environ["FAULT_MARKER"]:
            Path(marker).touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def reduce_then_fail(job, *arguments, **options):
    pair = None
    for pair in reduce_pairs(job, *arguments, **options):
        yield pair
    if pair and job.options.step_num == int(os.environ["FAULT_STEP"]) and is_my_turn():
        raise RuntimeError("a fault made by the test")


MRJob.reduce_pairs = reduce_then_fail
