"""A copy of the program gains one folder and one line, and is then used from the command line."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.support import ROOT, leafly

LINE = "from mapreduce_jobs.sectors.tea.sector import TEA as TEA\n"


@pytest.mark.slow
def test_one_folder_and_one_line_reach_the_report(tmp_path):
    for package in "leafly_crawler", "mapreduce_jobs":
        shutil.copytree(ROOT / package, tmp_path / package)
    sectors = tmp_path / "mapreduce_jobs/sectors"
    shutil.copytree(Path(__file__).with_name("tea"), sectors / "tea")
    known = sectors / "known.py"
    known.write_text(known.read_text().replace("\n\nSECTORS =", f"\n{LINE}\nSECTORS ="))
    (tmp_path / "teas.csv").write_text("store,name,price\nA,Sencha 500ml,3\nA,Sencha 250ml,2\nB,Assam 1000ml,5\n")

    def run(*arguments):
        return leafly(*arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path)}).stdout

    assert "--brewing-times" in run("words", "mine")
    own_table = ("--brewing-times", "mine/tea/brewing_times.csv")
    printed = run("run", "teas.csv", "--sector", "tea", *own_table, "--out", "teas")
    assert "Sectors: 3 tea" in printed and "Brewing times: the run's copy" in printed
    summary = pd.read_parquet(tmp_path / "teas/tables/summary_by_form.parquet").query("measure == 'price_per_litre'")
    assert dict(zip(summary["form"], summary["median"], strict=True)) == {"green": 7, "black": 5}
    report = (tmp_path / "teas/report.html").read_text("utf-8")
    assert "Median price for a litre by form" in report and "measured as brewed" in report
    assert "THC" not in report and "nicotine" not in report.lower()

    run("export", "teas")
    exported = pd.read_csv(tmp_path / "teas/exports/products.csv").columns
    assert "price_per_litre" in exported and "thc_pct" not in exported
    assert "The bottle's size." in run("explain", "Sencha 500ml", "--sector", "tea")
    (tmp_path / "fixes.csv").write_text(f"listing_id,column,value\n{id_of_a_green_tea(tmp_path)},form,black\n")
    run("process", "teas", "--corrections", "fixes.csv")
    assert pd.read_parquet(tmp_path / "teas/tables/products.parquet")["form"].tolist().count("black") == 2


def id_of_a_green_tea(folder):
    products = pd.read_parquet(folder / "teas/tables/products.parquet")
    return products.query("form == 'green'")["listing_id"].iloc[0]
