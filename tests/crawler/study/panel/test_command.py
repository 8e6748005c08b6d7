import shutil

import pandas as pd
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.study.panel import spellings
from leafly_crawler.study.panel.folder import Panel
from tests.crawler.storage.formats.released import released_run
from tests.crawler.study.panel.support import histories, item, panel_of, read, run_command, wave_run


def test_runs_are_ordered_by_when_their_rows_were_collected(tmp_path, capsys):
    imported = {"kind": "import", "started_at": "2026-01-01T00:00:00+00:00"}
    march = wave_run(tmp_path / "march", 3, [item(1, 12.0)], **imported)
    january = wave_run(tmp_path / "january", 1, [item(1)], synthetic=True)
    run_command("panel", march, january, "--out", tmp_path / "out")
    panel = Panel(tmp_path / "out")
    manifest = panel.read_manifest()
    assert [(wave.source, wave.date) for wave in manifest.waves] == [
        ("january", "2025-01-03"),
        ("march", "2025-03-03"),
    ]
    assert (manifest.kind, manifest.synthetic) == ("panel", True)
    assert read(panel, "price_index").price_index.tolist() == [100, 120] * 2
    assert "Wave 1: SYNTHETIC" in capsys.readouterr().out
    run_command("status", panel.path)
    assert "2025-03-03  march" in capsys.readouterr().out


def test_runs_without_dates_keep_the_order_given_unless_it_is_known_to_be_wrong(tmp_path, capsys):
    undated, january, march = (wave_run(tmp_path / f"m{month}", month, [item(1)]) for month in (None, 1, 3))
    run_command("panel", january, undated, march, "--out", tmp_path / "out")
    assert read(Panel(tmp_path / "out"), "waves").source.tolist() == ["m1", "mNone", "m3"]
    assert "--set fetched_at=" in capsys.readouterr().out
    with pytest.raises(InputError, match="must be given in order"):
        run_command("panel", march, undated, january, "--out", tmp_path / "refused")
    assert not (tmp_path / "refused").exists()


@pytest.mark.parametrize("bucket_rows", [spellings.BUCKET_ROWS, 3])
def test_a_product_keeps_its_id_when_its_commonest_spelling_changes(tmp_path, monkeypatch, bucket_rows):
    monkeypatch.setattr(spellings, "BUCKET_ROWS", bucket_rows)

    def wave(*names):
        return [item(1, at=f"s{n}", name=name, brand="Acme", net_g=3.5) for n, name in enumerate(names)]

    right, wrong = "Strawberry Cough", "Strawbrery Cough"
    waves = wave(right, right, "Gelato"), wave(wrong, wrong, "Gelato", wrong), wave(wrong, wrong, "Runtz", wrong)
    rows = read(panel_of(tmp_path, *waves), "observations")
    assert sorted(rows.groupby("product_id").name.agg(lambda names: sorted(set(names)))) == [
        ["Gelato"],
        ["Runtz"],
        sorted([right, wrong]),
    ]


def test_runs_of_format_1(tmp_path):
    for name, currency in ("crawled", "currency"), ("imported", "currency_in_file"):
        first, second = (released_run(name, tmp_path / copy).path for copy in "ab")
        run_command("panel", first, second, "--out", tmp_path / name)
        rows = read(Panel(tmp_path / name), "observations")
        assert len(rows) == 2 * len(pd.read_parquet(first / "tables/products.parquet"))
        assert set(rows.presence) == {"listed"} and set(rows.sector) == {"cannabis"}
        assert set(rows[currency].dropna()) == {"USD"}  # implied by the crawl, and a column of the table


def test_the_folder_is_remade_in_place_and_a_changed_table_is_not_served(tmp_path):
    panel = panel_of(tmp_path, [item(1)], [item(2)])
    copy = Panel(shutil.copytree(panel.path, tmp_path / "copy", ignore=shutil.ignore_patterns(".*")))
    (copy.path / "notes.txt").write_text("mine")
    run_command("panel", tmp_path / "w2", "--out", copy.path)
    assert histories(copy) == [("Item 2", "listed")]
    assert (copy.path / "notes.txt").read_text() == "mine"
    assert {"presence", "thc_pct"} <= set(panel.declared("observations").names)
    panel.table("units").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        panel.table("units")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("w1 w1 --out out", "given twice"),
        ("w1 w2 --out w1", "holds a run"),
        ("w1 w2 --by day --out out", "Leave out --by"),
        ("w1 w2 --cores 1 --out out", "Only your own files take --cores"),
        ("w1 panel --out out", "is a panel"),
        ("menu.csv --out out", "--by day, week or month"),
        ("menu.csv --by day --corrections menu.csv --out out", "Corrections belong to a run"),
        ("w3 --out out", "does not exist"),
    ],
)
def test_refusals(tmp_path, monkeypatch, arguments, message):
    panel_of(tmp_path, [item(1)], [item(1)])
    (tmp_path / "menu.csv").write_text("name,price\nHaze,10\n")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=message):
        run_command("panel", *arguments.split())
    assert not (tmp_path / "out").exists()


def test_the_stata_file_is_ready_for_xtset(tmp_path):
    panel = panel_of(tmp_path, [item(1, flavors=["fruit"]), item(2)], [item(1, 12.0)])
    run_command("export", panel.path, "--format", "dta")
    rows = pd.read_stata(panel.exports / "observations.dta")
    assert rows[["unit_id", "wave"]].values.tolist() == [[1, 1], [2, 1], [1, 2], [2, 2]]
