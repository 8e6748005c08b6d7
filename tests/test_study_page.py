"""Runs the commands and the Python of docs/study.md, in order."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.support import ROOT

BLOCKS = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / "docs/study.md").read_text("utf-8"), re.DOTALL)


def code_every_listing_as_flower(workbook):
    book = openpyxl.load_workbook(workbook)
    header, sheet = next((row, sheet) for sheet in book for row in sheet.iter_rows() if "listing_id" in values(row))
    for row in sheet.iter_rows(min_row=header[0].row + 1):
        if row[values(header).index("listing_id")].value:
            row[values(header).index("form")].value = "flower"
    book.save(workbook)


def values(row):
    return [cell.value for cell in row]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:SYNTHETIC", "ignore::UserWarning")
def test_the_page_leads_to_a_regression_and_a_methods_paragraph(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    found = {}
    for language, code in BLOCKS:
        if "--coded" in code:
            for workbook in Path("output/sheets").glob("*.xlsx"):
                code_every_listing_as_flower(workbook)
        if language == "python":
            exec(code, found)
        else:
            done = subprocess.run(["sh", "-ec", code], capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

    rows, fit = found["rows"], found["fit"]
    assert (rows["wave"].nunique(), fit.n_groups, fit.nobs) == (3, rows["dispensary_id"].nunique(), len(rows))
    effects = pd.get_dummies(rows[["dispensary_id", "wave"]].astype(str), dtype=float)
    slopes = np.linalg.lstsq(rows[["thc_pct", "log_grams"]].join(effects), rows["log_price"])[0]
    assert [fit.params["thc_pct"], fit.params["log_grams"]] == pytest.approx(slopes[:2])
    assert fit.params["log_grams"] < 0  # the practice site gives a discount for size
    methods = Path("output/flower1/report.html").read_text("utf-8").rpartition('id="methods"')[2]
    assert "precision" in methods and "is_infused" in methods
    assert "name" not in pd.read_csv("output/panel/exports/observations.csv")
