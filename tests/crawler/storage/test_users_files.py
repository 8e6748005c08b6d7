"""No command destroys a file that it did not write."""

import pandas as pd
import pytest

from tests.crawler.storage.formats.released import released_run
from tests.support import in_process, leafly

USERS_FILES = ["notes.txt", ".git/HEAD", "archive/old.warc.gz", "tables/mine.parquet", "raw/products/mine.parquet"]
DEMO = ["run", "--demo", "--max-stores", 1, "--details", "none"]


def plant(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"my {name}")


def damaged(folder, names):
    return [name for name in names if not (folder / name).exists() or (folder / name).read_text() != f"my {name}"]


@pytest.mark.parametrize(
    "arguments",
    [
        DEMO,
        ["crawl", "--state", "NV", "--contact", "a@b.example", "--base-url", "http://127.0.0.1:9"],
        ["process", "../menu.csv"],
        ["compare", "../imported", "../imported"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_used_folder_is_refused(tmp_path, arguments):
    released_run("imported", tmp_path)
    (tmp_path / "menu.csv").write_text("name\nMimosa\n")
    names = [*USERS_FILES, "report.html", "manifest.json", "changes.parquet"]
    plant(thesis := tmp_path / "thesis", names)
    before = sorted(thesis.rglob("*"))
    assert "Error: " in in_process(*arguments, "--out", ".", cwd=thesis, expect=2).stderr
    assert (sorted(thesis.rglob("*")), damaged(thesis, names)) == (before, [])


@pytest.mark.slow
def test_files_inside_a_run_survive_every_command(tmp_path):
    leafly(*DEMO, "--out", tmp_path)
    plant(tmp_path, names := [*USERS_FILES, "exports/mine.csv", "images/mine.png"])
    for arguments in (["replay"], ["process"], ["export"], ["report"], [*DEMO, "--out"]):
        leafly(*arguments, tmp_path)
        assert damaged(tmp_path, names) == [], arguments
    assert not (tmp_path / "exports/products.csv").exists()
    assert list(tmp_path.rglob("*.changed-*")) == []


def test_edits_survive_in_a_run_that_has_no_record_of_its_files(tmp_path):
    run = released_run("imported", tmp_path)
    run.report.write_text(edited := run.report.read_text("utf-8") + "<p>My remark</p>", "utf-8")
    pd.read_parquet(run.tables / "brands.parquet").assign(mine=1).to_parquet(run.tables / "brands.parquet")
    in_process("process", run.path)
    assert "may have been changed" in in_process("report", run.path).stderr
    in_process("report", run.path)
    assert sorted(path.name for path in run.path.rglob("*.changed-*")) == [
        "brands.changed-1.parquet",
        "report.changed-1.html",
    ]
    assert (run.path / "report.changed-1.html").read_text("utf-8") == edited
