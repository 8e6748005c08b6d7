"""What tests of every part share."""

import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real captures and listings (../shared) are absent")

LEAFLY = [sys.executable, "-m", "leafly_crawler.cli.main"]


def leafly(*arguments, expect=0, **options):
    """Run the command as a user would, and check its exit code."""
    done = subprocess.run([*LEAFLY, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def write_table(folder, path, rows):
    """As one of the program's own files."""
    with folder.replacing(path) as draft:
        pq.write_table(rows, draft)
