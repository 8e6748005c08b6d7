"""`leafly process --areas`"""

import io

import pandas as pd
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.study.areas.outlines import read_outlines
from tests.crawler.storage.formats.released import released_run
from tests.crawler.study.areas.support import geojson, square
from tests.crawler.study.coverage.support import call, processed, rows_of

MENUS = """store_id,store_name,city,state,latitude,longitude,name,price
a,Juniper,Reno,NV,39.5,-119.8,Flower 3.5g THC 20%,30
a,Juniper,Reno,NV,39.5,-119.8,Gummies 100mg,12
b,Sage,Reno,NV,39.6,-119.7,Flower 7g THC 26%,55
c,Pinyon,Elko,NV,40.8,-115.7,Flower 1g,9
d,Yucca,Wells,NV,40.9,-115.1,Flower 1g,14
e,Aspen,Ely,NV,39.2,-114.8,Flower 1g,99
f,Birch,Ely,NV,,,Flower 1g,99
"""
COUNTIES = [
    ({"GEOID": "32031", "NAME": "Washoe"}, square(-120, 39)),
    ({"GEOID": "32007", "NAME": "Elko"}, square(-116, 40)),
    ({"GEOID": "01001", "NAME": "Autauga"}, square(-87, 32)),
]
PLACED = {"a": "32031", "b": "32031", "c": "32007", "d": "32007", "e": None, "f": None}


def with_areas(folder):
    return processed(folder, MENUS, "--areas", geojson(folder / "counties.geojson", *COUNTIES))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return with_areas(tmp_path_factory.mktemp("areas"))


def placed(run):
    return {store["dispensary_id"]: store.get("area_id") for store in rows_of(run, "dispensaries")}


def test_each_store_is_in_its_area(run):
    assert placed(run) == PLACED
    counts = [(row["area_id"], row["stores"], row["listings"]) for row in rows_of(run, "areas")]
    assert counts == [("01001", 0, 0), ("32007", 2, 2), ("32031", 2, 3)]


def test_an_area_of_one_city_has_that_citys_summary(run):
    def rows(table, column, value):
        place = ("area_id", "area_name", "state", "city")
        chosen = [row for row in rows_of(run, table) if row[column] == value]
        return [{name: cell for name, cell in row.items() if name not in place} for row in chosen]

    assert rows("summary_by_area", "area_name", "Washoe") == rows("summary_by_city", "city", "Reno") != []


def test_an_area_of_two_cities_pools_them(run):
    (row,) = (r for r in rows_of(run, "summary_by_area") if (r["area_id"], r["measure"]) == ("32007", "price"))
    prices = pd.read_csv(io.StringIO(MENUS)).query("city in ('Elko', 'Wells')")["price"]
    assert (row["stores"], row["median"], row["sd"]) == (2, prices.median(), pytest.approx(prices.std()))


def test_the_map_gets_the_outlines_near_the_stores(run):
    outlines = {outline.name: outline.rings for outline in read_outlines(run)}
    assert outlines.keys() == {"Elko", "Washoe"}
    assert set(outlines["Elko"][0]) == set(map(tuple, square(-116, 40)))


def test_areas_outlive_their_file_and_their_loss_is_told(tmp_path):
    run = with_areas(tmp_path)
    (tmp_path / "counties.geojson").unlink()
    printed = call("process", run.path)
    assert "4 of 6 stores lie in 2 of the 3 areas of counties.geojson" in printed
    assert "outside every area: 1" in printed
    assert placed(run) == PLACED

    (run.path / "areas/boundaries.parquet").unlink()
    assert "Give --areas again" in call("process", run.path)
    assert (run.has_table("summary_by_area"), read_outlines(run), set(placed(run).values())) == (False, [], {None})


def test_a_bad_file_is_refused_before_any_work(tmp_path):
    with pytest.raises(InputError, match="projected"):
        processed(tmp_path, MENUS, "--areas", geojson(tmp_path / "utm.json", ({}, square(258_000, 4_377_000))))
    assert not (tmp_path / "run").exists()


def test_rows_that_name_no_store(tmp_path):
    run = processed(tmp_path, "name,price\nFlower 1g,9\n", "--areas", geojson(tmp_path / "a.json", *COUNTIES))
    assert (rows_of(run, "summary_by_area"), read_outlines(run)) == ([], [])


def test_a_run_of_format_1(tmp_path):
    run = released_run("crawled", tmp_path)
    assert read_outlines(run) == []
    call("process", run.path, "--areas", geojson(tmp_path / "a.json", ({"GEOID": "32"}, square(-121, 34, 9))))
    assert set(placed(run).values()) == {"32"}
