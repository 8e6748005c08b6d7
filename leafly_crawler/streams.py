"""Output that outlives its reader: `head` or `tee` leaving must not stop the work or change its exit code."""

import io
import os
import sys
from typing import Any


class _Output(io.FileIO):
    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), self.fileno())
            return len(content)


def outlive_readers() -> None:
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_Output(descriptor, "w", closefd=False)), errors="backslashreplace", line_buffering=True
        )
        for descriptor in (1, 2)
    )
