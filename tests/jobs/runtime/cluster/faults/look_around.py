"""Usage: look_around.py LOG PATH...  Adds a line to LOG with the paths, and the project's packages, within reach."""

import sys
from importlib.util import find_spec
from pathlib import Path

log, *paths = sys.argv[1:]
found = [path for path in paths if Path(path).exists()]
found += [package for package in ("leafly_crawler", "mapreduce_jobs", "pyarrow") if find_spec(package)]
with Path(log).open("a") as lines:
    print(found, file=lines)
