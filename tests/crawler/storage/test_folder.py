"""The rule that every command writes by."""

import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.storage.folder import Folder


def write(folder, name, text):
    with folder.replacing(folder.path / name) as draft:
        draft.write_text(text)


def visible(folder):
    paths = (path.relative_to(folder.path) for path in folder.path.rglob("*") if path.is_file())
    return {str(path): (folder.path / path).read_text() for path in paths if not str(path).startswith(".")}


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "out", "comparison")


def test_a_folder_with_other_files_is_refused_and_left_as_it_was(folder):
    folder.path.mkdir()
    (folder.path / "thesis.tex").write_text("mine")
    with pytest.raises(InputError, match=r"thesis\.tex"):
        write(folder, "a.txt", "ours")
    assert [path.name for path in folder.path.iterdir()] == ["thesis.tex"]


def test_hidden_files_do_not_make_a_folder_used(folder):
    folder.path.mkdir()
    (folder.path / ".DS_Store").write_text("finder")
    write(folder, "a.txt", "ours")
    assert visible(folder) == {"a.txt": "ours"}


def test_one_commands_folder_is_not_anothers(folder):
    write(folder, "a.txt", "ours")
    with pytest.raises(InputError, match="holds a comparison"):
        Folder(folder.path, "panel").claim()


def test_only_our_files_are_replaced_or_removed(folder):
    write(folder, "tables/a.txt", "first")
    write(folder, "tables/a.txt", "second")
    (folder.path / "tables/b.txt").write_text("mine")
    with pytest.raises(InputError, match="in the way"):
        write(folder, "tables/b.txt", "ours")
    assert visible(folder) == {"tables/a.txt": "second", "tables/b.txt": "mine"}
    folder.remove(folder.path / "tables/a.txt", folder.path / "tables/b.txt")
    assert visible(folder) == {"tables/b.txt": "mine"}


def test_an_edit_to_our_file_is_kept(folder, capsys):
    for edit in ("one", "two"):
        write(folder, "a.txt", "ours")
        (folder.path / "a.txt").write_text(edit)
    folder.remove(folder.path / "a.txt")
    assert visible(folder) == {"a.changed-1.txt": "one", "a.changed-2.txt": "two"}
    assert "kept as a.changed-2.txt" in capsys.readouterr().err


def test_a_kill_between_the_record_and_the_rename_is_not_taken_for_an_edit(folder, monkeypatch):
    write(folder, "a.txt", "first")
    for attempt in ("second", "third"):
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("pathlib.Path.replace", lambda *_: 1 / 0)
            write(folder, "a.txt", attempt)
    write(Folder(folder.path, folder.kind), "a.txt", "last")
    assert visible(folder) == {"a.txt": "last"}


def test_a_record_cut_short_by_a_full_disk_spoils_no_later_one(folder):
    write(folder, "a.txt", "ours")
    with (folder.path / ".leafly/written.jsonl").open("a") as journal:
        journal.write('["half')
    write(folder, "b.txt", "ours")
    assert [path.name for path in Folder(folder.path, folder.kind).written(folder.path)] == ["a.txt", "b.txt"]


def test_drafts_of_a_killed_process_are_cleared_and_those_in_use_are_not(folder):
    with folder.scratch() as in_use:
        (left := in_use.with_name("left")).mkdir()
        with folder.scratch():
            assert (in_use.exists(), left.exists()) == (True, False)


def test_failed_work_leaves_no_new_folder(folder):
    with pytest.raises(ZeroDivisionError), folder.undone_if_empty(), folder.locked("process"), folder.scratch():
        raise ZeroDivisionError
    assert not folder.path.exists()
