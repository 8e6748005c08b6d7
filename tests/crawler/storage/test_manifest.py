"""The manifest, and the one way to commit tables."""

import json

import pyarrow as pa
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.storage.manifest import ImportManifest, ImportOptions, ProcessRecord
from leafly_crawler.storage.run import Run
from tests.support import commit_tables, write_manifest

ONE, TWO = (pa.table({"n": [n]}) for n in (1, 2))


@pytest.fixture
def run(tmp_path):
    write_manifest(run := Run(tmp_path))
    return run


def saved(run):
    return json.loads(run.manifest_path.read_bytes())


def put(run, **keys):
    run.manifest_path.write_text(json.dumps(saved(run) | keys))


def test_a_run_has_no_key_for_what_has_not_been_made(run):
    assert not {"process", "subset", "coverage"} & saved(run).keys()
    assert (saved(run)["message"], saved(run)["warnings"], saved(run)["counts"]["rows_rejected"]) == (None, [], 0)


def test_rewriting_keeps_the_records_of_other_commands_and_unknown_keys(run):
    commit_tables(run, products=ONE)
    put(run, my_note="wave 1")
    write_manifest(run, warnings=["new"])
    with run.edit_manifest() as manifest:
        manifest.status = "partial"
    assert [saved(run)[key] for key in ("my_note", "warnings", "status")] == ["wave 1", ["new"], "partial"]
    assert run.has_table("products")


def test_a_name_that_is_not_utf_8_is_kept(run):
    run.write_manifest(ImportManifest(options=ImportOptions(files=["caf\udce9.csv"])))
    assert run.read_manifest().options.files == ["caf\udce9.csv"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"counts": {"rows_fetched": "many"}}, r"is damaged: .*counts\.rows_fetched"),
        ({"format_version": 2, "process": 7}, "is damaged"),
        ({"format_version": 99}, "Upgrade leafly-crawler"),
        ({"kind": "panel"}, "is a panel"),
    ],
)
def test_a_manifest_that_cannot_be_used_is_explained(run, keys, message):
    put(run, **keys)
    with pytest.raises(InputError, match=message):
        run.read_manifest()


def test_a_new_record_replaces_the_tables_of_the_old_one_and_leaves_the_users(run):
    run.commit(ProcessRecord(), {"products": ONE, "brands": ONE})
    (run.tables / "mine.parquet").write_text("mine")
    run.commit(ProcessRecord(), {"products": TWO})
    assert sorted(path.name for path in run.tables.iterdir()) == ["mine.parquet", "products.parquet"]


def test_a_users_file_in_the_way_stops_the_whole_commit(run):
    run.commit(ProcessRecord(), {"products": ONE})
    (run.tables / "brands.parquet").write_text("mine")
    before = saved(run), run.table("products").read_bytes()
    with pytest.raises(InputError, match="in the way"):
        run.commit(ProcessRecord(), {"products": TWO, "brands": TWO})
    assert (saved(run), run.table("products").read_bytes()) == before


def test_after_a_kill_among_the_renames_no_old_table_passes_for_new(run, monkeypatch):
    run.commit(ProcessRecord(), {"products": ONE, "brands": ONE})
    install = Run.install

    def die_at_the_tables(folder, drafts):
        if run.manifest_path not in drafts:
            raise KeyboardInterrupt
        install(folder, drafts)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "install", die_at_the_tables)
        run.commit(ProcessRecord(), {"products": TWO})
    with pytest.raises(InputError, match="is damaged"):
        run.table("products")
    assert not run.has_table("brands")
    run.commit(ProcessRecord(), {"products": TWO})
    assert [path.name for path in run.tables.iterdir()] == ["products.parquet"]
