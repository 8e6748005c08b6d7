import pytest

from leafly_crawler.errors import InputError
from mapreduce_jobs.sectors.cannabis.limits import Limit, load_limits
from tests.summaries.support import summaries

HEADER = "state,market,mg_per_serving,mg_per_package,as_of,source\n"


def saved(tmp_path, text):
    path = tmp_path / "limits.csv"
    path.write_text(text, encoding="utf-8")
    return path


def test_the_built_in_limits_are_dated_and_sourced():
    limits = load_limits(None)
    assert limits["CA", "any"][:2] == (10, 100)
    assert all(limit.as_of and limit.source for limit in limits.values())


def test_a_users_file_replaces_the_built_in_one(tmp_path):
    rows = [{"form": "edible", "state": state, "thc_mg_piece": 6.0} for state in ("CA", "MA")]
    table = summaries(rows, dose_limits=saved(tmp_path, HEADER + "MA,any,5,,2026-01-01,Mine\n"))["above_dose_limits"]
    assert table.dropna(subset="n_above")[["state", "per", "n_above", "source"]].values.tolist() == [
        ["MA", "serving", 1, "Mine"]
    ]


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    header = "Market;State;Mg per serving;MG PER PACKAGE;As of;Source;Note"
    text = f"\ufeffMy limits;;\r\n\r\n{header}\r\n;ma ;2,5;100 mg;2026\r\n;;\r\n"
    assert load_limits(saved(tmp_path, text)) == {("MA", "any"): Limit(2.5, 100, "2026", None)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs each of these columns"),
        ("state,limit\nCA,10\n", "needs each of these columns"),
        (HEADER, "no limits"),
        (HEADER + "California,any,10,100,2026,x\n", "line 2: .*two-letter code"),
        (HEADER + "CA,retail,10,100,2026,x\n", "recreational, medical or any"),
        (HEADER + 'CA,any,10,"1,000",2026,x\n', "'1,000' is not a limit"),
        (HEADER + "CA,any,10,1,000,2026,x\n", "more cells than headers"),
        (HEADER + "CA,any,0,100,2026,x\n", "'0' is not a limit"),
        (HEADER + "CA,any,10,100,,x\n", "as_of is empty"),
        (HEADER + "CA,any,10,100,2026,x\nca,,5,50,2026,x\n", "line 3: CA .* twice"),
        pytest.param(HEADER + "\n" * 1_000_000, "too large", id="huge"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load_limits(saved(tmp_path, text))
