"""What tests of every part share."""

import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from leafly_crawler.cli.app import build_app
from leafly_crawler.errors import LeaflyError
from leafly_crawler.storage.manifest import CrawlManifest, ImportManifest, ProcessRecord, from_json

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real captures and listings (../shared) are absent")

LEAFLY = [sys.executable, "-m", "leafly_crawler.cli.main"]

# Enough of a record to make a run a subset.
SUBSET = {"parent": "all", "parent_products_sha256": "", "parent_records": {"counts": {}}, "made_at": ""}
SUBSET |= {"rows_in": 3, "steps": [], "rows_kept": 1}


def leafly(*arguments, expect=0, **options):
    """Run the command as a user would, and check its exit code."""
    done = subprocess.run([*LEAFLY, *map(str, arguments)], capture_output=True, text=True, **options)
    assert done.returncode == expect, done.stdout + done.stderr
    return done


def in_process(*arguments, expect=0, cwd="."):
    """As `leafly`, without the start-up of a new process. An error that would be a traceback is raised."""
    arguments = list(map(str, arguments))
    with chdir(cwd), redirect_stdout(StringIO()) as stdout, redirect_stderr(StringIO()) as stderr:
        try:
            code = build_app(arguments)(arguments, standalone_mode=False) or 0
        except LeaflyError as error:
            print(f"Error: {error}", file=sys.stderr)
            code = error.exit_code
    assert code == expect, stdout.getvalue() + stderr.getvalue()
    return subprocess.CompletedProcess(arguments, code, stdout.getvalue(), stderr.getvalue())


def write_table(folder, path, rows):
    """As one of the program's own files."""
    with folder.replacing(path) as draft:
        pq.write_table(rows, draft)


def write_manifest(run, **keys):
    """Of a complete import, unless the keys say otherwise. They are given as manifest.json has them."""
    shape = CrawlManifest if keys.get("kind") == "crawl" else ImportManifest
    run.write_manifest(from_json({"status": "complete"} | keys, shape))


def commit_tables(run, **tables):
    """As if processing had made them, beside those that the run has."""
    run.commit(run.read_manifest().process or ProcessRecord(), tables)
