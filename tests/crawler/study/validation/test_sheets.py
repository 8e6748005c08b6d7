from collections import Counter
from itertools import pairwise

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leafly_crawler.errors import InputError
from leafly_crawler.study.validation.codebook import coded_names
from leafly_crawler.study.validation.sample import allocate
from tests.crawler.storage.formats.released import released_run
from tests.crawler.study.validation.support import (
    as_the_rules,
    draw,
    files_of,
    make_run,
    menu_rows,
    products,
    score,
    write_csv,
)


def test_sheets_hold_the_text_and_none_of_the_answers(run, tmp_path):
    rows = draw(run, tmp_path / "sheets", "--n", 36)
    assert sorted(path.name for path in (tmp_path / "sheets").glob("[!.]*")) == ["coder-1.xlsx", "coder-2.xlsx"]
    kinds = [row["listing_id"][0] for row in rows]
    assert Counter(kinds) == {"f": 16, "p": 8, "e": 8, "a": 4}
    assert sum(one != other for one, other in pairwise(kinds)) > 15
    own = products(run)
    assert all(row["name"] == own[row["listing_id"]]["name"] for row in rows)
    assert {"form", "net_g", "claims"} <= rows[0].keys() and "puffs" not in rows[0]
    assert not any(row.get(name) for row in rows for name in coded_names())
    book = openpyxl.load_workbook(tmp_path / "sheets/coder-1.xlsx")
    assert {sheet.sheet_state for sheet in book} == {"visible"}
    assert {cell.data_type for row in book["listings"].rows for cell in row if cell.value} == {"s"}
    assert any("preroll" in (rule.formula1 or "") for rule in book["listings"].data_validations.dataValidation)
    assert "net_g" in [row[0] for row in book["definitions"].values]


def test_the_seed_fixes_the_sample(run, tmp_path):
    first, again, other = (draw(run, tmp_path / str(at), "--n", 20, "--seed", s) for at, s in enumerate((0, 0, 1)))
    assert first == again and {row["listing_id"] for row in first} != {row["listing_id"] for row in other}
    assert [len(draw(run, tmp_path / "any", "--n", n)) for n in (1, 2, 7, 500)] == [1, 2, 7, 100]


@given(st.lists(st.integers(1, 300), min_size=1, max_size=12), st.integers(24, 500))
def test_the_allocation_adds_up_and_leaves_out_no_stratum(sizes, n):
    shares = list(allocate({str(at): size for at, size in enumerate(sizes)}, n).values())
    assert sum(shares) == min(n, sum(sizes))
    assert all(min(2, size) <= share <= size for share, size in zip(shares, sizes, strict=True))


def test_a_filled_sheet_is_never_overwritten(run, tmp_path):
    out = tmp_path / "sheets"
    draw(run, out, "--n", 20, "--coders", "ana,ben")
    book = openpyxl.load_workbook(filled := out / "coder-ana.xlsx")
    book["listings"]["H2"] = "yes"
    book.save(filled)
    work = filled.read_bytes()
    draw(run, out, "--n", 20, "--coders", "ana,ben,chi")
    assert filled.read_bytes() == work and (out / "coder-chi.xlsx").exists()
    before = files_of(tmp_path)
    with pytest.raises(InputError, match="another sample"):
        draw(run, out, "--n", 20, "--seed", 2)
    with pytest.raises(InputError, match="new or empty folder"):
        draw(run, tmp_path)
    assert files_of(tmp_path) == before


def test_a_run_of_format_1_is_sampled_and_scored(tmp_path):
    run = released_run("crawled", tmp_path)
    rows = as_the_rules(run, draw(run, tmp_path / "sheets", "--n", 30))
    record = score(run, write_csv(tmp_path / "ana.csv", rows))
    assert record.fields["form"].precision == 1 and record.rules_version == "1"
    assert run.has_table("validation_accuracy") and run.table("products")


def test_two_sectors_share_one_sheet_and_the_sector_is_coded(tmp_path):
    names = {"cannabis": "Haze Flower 3.5g THC 20%", "nicotine": "Mango E-Liquid 60ml 6mg nicotine"}
    run = make_run(tmp_path, [{"listing_id": s, "store": s, "name": name, "sector": s} for s, name in names.items()])
    rows = as_the_rules(run, draw(run, tmp_path / "sheets"))
    assert {"sector", "net_g", "puffs"} <= rows[0].keys()
    rows = [row | {"sector": "Nicotine", "form": "Disposables", "flavors": "ice"} for row in rows]
    fields = score(run, write_csv(tmp_path / "ana.csv", rows)).fields
    assert (fields["sector"].precision, fields["form"].precision, fields["flavors"].recall) == (0.5, 0, 0)


def test_a_stray_listing_of_another_sector_does_not_bring_its_columns(tmp_path):
    stray = {"listing_id": "n", "store": "Vapes", "name": "Mango E-Liquid 60ml 6mg nicotine", "sector": "nicotine"}
    rows = draw(make_run(tmp_path, [*menu_rows(), stray]), tmp_path / "sheets")
    assert {"sector", "net_g"} <= rows[0].keys() and "puffs" not in rows[0]
