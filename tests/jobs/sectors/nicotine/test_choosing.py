import pandas as pd
import pytest

from mapreduce_jobs.process import process_run
from mapreduce_jobs.runtime.launcher import Launch
from mapreduce_jobs.steps.row_sectors import ELSEWHERE, survey_stores, with_sectors
from tests.jobs.sectors.nicotine.support import read_cases
from tests.jobs.support import listings, raw_run, table_bytes
from tests.support import leafly

SILENT, KIT, FLOWER = {"name": "Mango"}, {"name": "Corvid Pod Kit"}, {"name": "Pine Haze Flower"}


def chosen(*rows, batch=100):
    table = listings(*rows)
    stores = survey_stores(
        lambda columns: [table.select(columns).slice(at, batch) for at in range(0, len(rows), batch)]
    )
    return "".join(name[0] for name in with_sectors(table, stores.sectors)["sector"].to_pylist())


@pytest.mark.parametrize("case", read_cases("sector_cases.csv"), ids=lambda case: case["name"])
def test_a_rows_own_words_outrank_its_store(case):
    sectors = [
        with_sectors(listings(case), {ELSEWHERE: usual})["sector"][0].as_py() for usual in ("cannabis", "nicotine")
    ]
    assert sectors == [case["in_dispensary"], case["in_vape_shop"]]


@pytest.mark.parametrize("batch", [1, 2, 100])
@pytest.mark.parametrize("place", ["dispensary_id", "source_file"])
def test_a_silent_row_follows_its_store_or_file_however_the_input_is_divided(place, batch):
    vapes = [row | {place: "vapes"} for row in (SILENT, KIT, KIT, FLOWER)]
    buds = [row | {place: "buds"} for row in (SILENT, KIT, FLOWER, FLOWER)]
    assert chosen(*vapes, *buds, batch=batch) == "nnnc" + "cccc"


def test_a_store_that_says_nothing_follows_the_whole_input():
    assert chosen(KIT | {"dispensary_id": "1"}, SILENT | {"dispensary_id": "2"}) == "nn"
    assert chosen(SILENT) == "c"


def test_descriptions_speak_for_a_store_whose_names_do_not():
    assert chosen(SILENT, SILENT | {"description": "Nicotine strength: 6mg"}) == "nn"


def test_a_sector_column_is_obeyed_in_any_case():
    assert (
        chosen(FLOWER | {"sector": " Nicotine"}, {"name": "ZYN", "sector": "CANNABIS"}, FLOWER | {"sector": "x"})
        == "ncc"
    )


@pytest.mark.slow
def test_the_option_is_remembered_until_it_is_undone(tmp_path):
    (tmp_path / "menu.csv").write_text("name,price\nMango 6mg,5\nCBD Gummies 100mg,9\n")

    def sectors(*arguments):
        leafly("process", *arguments)
        return pd.read_parquet(tmp_path / "run/tables/products.parquet").sort_values("price")["sector"].tolist()

    assert sectors(tmp_path / "menu.csv", "--out", tmp_path / "run", "--sector", "nicotine") == ["nicotine", "cannabis"]
    assert sectors(tmp_path / "run") == ["nicotine", "cannabis"]
    assert sectors(tmp_path / "run", "--sector", "auto") == ["cannabis", "cannabis"]


@pytest.mark.slow
def test_the_tables_are_the_same_on_another_runner(tmp_path):
    cases = read_cases("cases.csv") + read_cases("sector_cases.csv")
    rows = listings(*(case | {"dispensary_id": str(at // 20), "price": 9.0} for at, case in enumerate(cases)))
    one, other = (raw_run(tmp_path / name, rows.slice(0, 90), rows.slice(90)) for name in ("one", "other"))
    process_run(one, "inline", Launch([], cores=1))
    process_run(other, "local", Launch([], cores=2))
    assert table_bytes(one.tables) == table_bytes(other.tables)


@pytest.mark.parametrize(
    "row",
    [
        {"name": "Regent Robusto"},
        {"name": "Regent Windsor", "variant": "Box of 25"},
        {"name": "Regent Windsor 6 x 52"},
        {"name": "Regent Windsor", "attributes": '{"Ring Gauge": "52"}'},
        {"name": "Regent Navy Flake"},
        {"name": "Regent Evening 50g Tin"},
        {"name": "Fjord Mint Extra Strong"},
        {"name": "Fjord Mint", "attributes": '{"nicotineContent": "8"}'},
    ],
    ids=str,
)
def test_cigar_pipe_and_pouch_shops_show_themselves(row):
    assert chosen(SILENT, row) == "nn"
