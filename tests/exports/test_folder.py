import json

import frictionless
import pandas as pd
import pytest

from leafly_crawler.publish.exports import export
from leafly_crawler.publish.exports.export import export_run
from mapreduce_jobs.steps.tables import TABLES
from tests.support import leafly


def contents(run):
    return {path.name: path.read_bytes() for path in run.exports.iterdir()}


def test_formats_share_one_valid_package_and_leave_the_users_files(run):
    run.exports.mkdir()
    (run.exports / "analysis.do").write_text("use products")
    for kind in ("csv", "xlsx", "dta", "csv"):
        assert export_run(run, kind).notes == []
    expected = {f"{name}.{kind}" for name in (*TABLES, "codebook") for kind in ("csv", "xlsx", "dta")}
    assert set(contents(run)) == expected | {"datapackage.json", "analysis.do"}
    package = run.exports / "datapackage.json"
    assert sorted(entry["path"] for entry in json.loads(package.read_text())["resources"]) == sorted(expected)
    report = frictionless.validate(package)
    assert report.valid, report.flatten(["type", "message"])


def test_the_codebook_names_columns_as_the_format_does(run):
    export_run(run, "dta")
    codebook = pd.read_stata(run.exports / "codebook.dta").query("table == 'products'").set_index("column")
    assert list(codebook.index) == list(pd.read_stata(run.exports / "products.dta"))
    assert list(codebook.loc["price"]) == ["products", "number", "in currency", "List price."]


def test_a_failed_export_leaves_the_last_good_one(run, monkeypatch):
    export_run(run, "csv")
    before = contents(run)

    def fill_the_disk(table, path):
        path.write_text("half")
        if path.stem == "evidence":
            raise OSError("No space left on device")
        return []

    monkeypatch.setitem(export.FORMATS, "csv", (fill_the_disk, list))
    with pytest.raises(OSError, match="No space"):
        export_run(run, "csv")
    assert contents(run) == before and not (run.path / ".exports").exists()


def test_the_command_says_what_to_beware_of(run):
    export_run(run, "dta")
    run.update_manifest({"status": "partial", "synthetic": True, "process": {"finished_at": "second"}})
    printed = leafly("export", run.path, "--format", "CSV").stdout
    for words in ("5 rows", "products.csv", "is partial", "SYNTHETIC", "dta files are from earlier tables"):
        assert words in printed
    (run.tables / "products.parquet").unlink()
    assert "leafly process" in leafly("export", run.path, expect=2).stderr
