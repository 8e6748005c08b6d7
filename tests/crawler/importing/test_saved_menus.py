"""Pages become menus: whose they are, whether they are whole, and of which day."""

import json
from datetime import UTC, datetime

import pyarrow.parquet as pq
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.importing.account import summary
from leafly_crawler.provenance import cautions, date_of
from tests.crawler.importing.replies import dutchie, menus, outcomes, sweed, weedmaps
from tests.support import SHARED, leafly, needs_shared, write_table

STORE = {"id": 7, "wmid": 1, "slug": "mesa", "name": "Mesa", "state": "New Mexico", "city": "Taos"}


@pytest.mark.parametrize(
    ("pages", "expected"),
    [
        ([weedmaps(range(10), 15), weedmaps(range(10, 15), 15, page=2)], ("complete", 15, 15)),
        ([weedmaps(range(10), 15)], ("incomplete", 10, 15)),
        ([weedmaps(range(10), 20), json.dumps(weedmaps(range(10), 20), indent=1)], ("incomplete", 10, 20)),
        ([weedmaps(range(10), 15), weedmaps(range(11, 15), 14, page=2)], ("incomplete", 14, 15)),
        ([weedmaps(range(10), 10), weedmaps([], 10, page=2)], ("complete", 10, 10)),
        ([weedmaps(range(10), 15), weedmaps(range(10, 15), 0)["data"]], ("complete", 15, 15)),
        ([weedmaps(range(10), 15)["data"]], ("imported", 10, None)),
        ([dutchie(range(10), 25), dutchie(range(10, 18), 25), dutchie(range(18, 25), 25)], ("complete", 25, 25)),
        ([dutchie(range(10), 10, "Flower"), dutchie(range(10, 14), 4, "Edible")], ("incomplete", 14, None)),
        ([dutchie(range(10), 10, "Flower"), dutchie(range(10, 14), 9, "Edible")], ("incomplete", 14, 19)),
        ([dutchie(range(10), 20, "Flower"), dutchie(range(10, 20), 19, "Edible")], ("incomplete", 20, 39)),
        ([dutchie(range(10), 10), dutchie(range(2), 4)], ("complete", 10, 10)),
        ([weedmaps(range(10), 12), weedmaps(range(2, 12), 12)], ("incomplete", 12, 12)),
        ([weedmaps(range(10), 10), weedmaps(range(10), 10, price=35)], ("incomplete", 10, 10)),
    ],
    ids=[
        *("two pages", "a first page", "a page saved twice", "a total that moved", "a page past the end"),
        *("a page without its envelope", "no total", "a short page that is not the last", "whole categories"),
        *("a category cut short", "categories of like size", "the menu and part of it"),
        *("undated days that add up by chance", "undated days with other prices"),
    ],
)
def test_a_menu_is_complete_only_when_its_pages_reach_its_total(load_folder, pages, expected):
    imported = load_folder({f"page{n}.json": page for n, page in enumerate(pages, 1)})
    assert list(menus(imported).values()) == [expected]
    assert len(set(imported["listing_id"])) == expected[1]
    assert any("Incomplete menus: 1 of 1" in each for each in cautions(imported.run.read_manifest())) == (
        expected[0] == "incomplete"
    )


def test_a_copy_of_a_file_is_read_once(load_folder):
    imported = load_folder({"a.json": sweed(range(3), 6), "b.json": sweed(range(3), 6)})
    assert outcomes(imported) == {"a.json": "read", "b.json": "skipped"}
    assert menus(imported) == {"sweed:a": ("incomplete", 3, 6)}


def test_captures_days_apart_are_not_one_menu(load_folder):
    imported = load_folder(
        {"2024-05-01/a.json": weedmaps(range(10), 15), "2024-05-09/a.json": weedmaps(range(10, 15), 15, page=2)}
    )
    assert menus(imported) == {"weedmaps:7": ("incomplete", 5, 15)}
    assert set(imported["fetched_at"]) == {datetime(2024, 5, 9, tzinfo=UTC)}
    assert [reject["reason"] for reject in imported.rejects] == ["the store has a later capture"] * 10
    assert imported.manifest["counts"]["rows_fetched"] == 15 and "leafly panel" in imported.warnings
    assert date_of(imported.run.read_manifest()) == "collected on 9 May 2024"


def test_an_undated_file_has_no_collection_date(load_folder):
    imported = load_folder({"a.json": weedmaps([1], 1)})
    assert imported["fetched_at"] == [None] and imported.manifest["collected_from"] is None
    assert date_of(imported.run.read_manifest()).startswith("imported on")


def test_a_date_is_not_claimed_for_rows_that_have_none(load_folder):
    imported = load_folder({"a_2024-05-09.json": weedmaps([1], 1), "b.json": dutchie([1, 2], 2)})
    assert (
        date_of(imported.run.read_manifest())
        == "collected on 9 May 2024 for 1 of 3 rows, and on unknown dates for the rest"
    )


@pytest.mark.parametrize(
    ("path", "page", "store"),
    [
        ("north/page_2.json", 2, "north"),
        ("north/2024-05-01/products (1).json.gz", None, "north"),
        ("north-p2.json", None, "north"),
        ("north_2.json", 2, "north"),
        ("store_2.json", 1, "store_2"),
        ("north/0.json", 1, "north"),
        ("menus/54128.json", None, "54128"),
        ("north/edibles.json", 1, "north"),
        ("north_flower_20240501T0930.json", 1, "north"),
        ("north_1714521600.json", 1, "north"),
        ("north 05-21-2024.json", 1, "north"),
    ],
)
def test_a_path_names_its_store(load_folder, path, page, store):
    assert list(menus(load_folder({path: sweed([1], 9, page)}))) == [f"sweed:{store}"]


def test_a_reply_that_names_no_store_belongs_to_its_file_or_folder(load_folder):
    imported = load_folder(
        {
            "ohio/main/page1.json": sweed([1, 2], 3),
            "ohio/main/page2.json": sweed([3], 3, page=2),
            "utah/main.json": sweed([1], 1),
            "utah/side.json": sweed([2], 5),
            "closed.json": weedmaps([], 0),
        }
    )
    assert menus(imported) == {
        "sweed:ohio/main": ("complete", 3, 3),
        "sweed:utah/main": ("complete", 1, 1),
        "sweed:side": ("incomplete", 1, 5),
        "weedmaps:closed": ("no_menu", 0, 0),
    }


def test_a_store_is_described_by_any_file(load_folder):
    imported = load_folder({"a.json": weedmaps([1], 1), "z.json": [STORE, STORE | {"id": 8, "slug": "other"}]})
    row = imported.table.to_pylist()[0]
    assert (row["dispensary_name"], row["city"], row["state"], row["currency"]) == ("Mesa", "Taos", "NM", "USD")
    assert (row["platform"], row["source_file"], row["listing_id"]) == ("weedmaps", "in/a.json", "weedmaps:7-1-eighth")
    assert menus(imported)["weedmaps:8"] == ("pending", None, None)


def test_stores_of_different_sources_never_collide(load_folder):
    item = {"menuItemId": 1, "id": 1, "name": "Fog", "productCategory": "Flower", "price": 5, "dispensaryId": 7}
    table = "dispensary_id,name,price\n7,Haze,10\n"
    imported = load_folder({"a.json": weedmaps([1], 1), "b.json": dutchie([1], 1), "c.json": [item], "d.csv": table})
    assert set(imported["dispensary_id"]) == set(menus(imported)) == {"weedmaps:7", "dutchie:7", "7", "table:7"}
    assert imported.manifest["platforms"] == {"table": 1, "weedmaps": 1, "dutchie": 1, "leafly": 1}


def test_withheld_products_keep_a_menu_incomplete_in_json_lines_too(load_folder):
    whole = {"object_id": "1", "search_attributes": {"store_id": 3, "name": "Fog", "kind": "flower"}}
    whole["search_attributes"] |= {"available_weights": ["gram"], "price_gram": 9}
    lines = [json.dumps(whole), json.dumps({"object_id": "2", "product_id": 2}), '{"object_id": "3", "pro']
    imported = load_folder({"items.jsonl": "\n".join(lines)})
    assert menus(imported) == {"jane:3": ("incomplete", 1, 2)} and imported["price"] == [9]
    assert outcomes(imported) == {"items.jsonl": "partly_read"} and "line 3" in imported.warnings


@pytest.mark.parametrize("names", ["ab", "ba"])
def test_a_variation_is_joined_to_its_product_in_any_order(load_folder, names):
    def prices(paid, regular):
        return {"price": paid, "regular_price": regular, "currency_minor_unit": 2, "currency_code": "GBP"}

    shop = {"permalink": "https://shop.test/p"}
    product = shop | {"id": 1, "name": "Mint Salt", "prices": prices("400", "500"), "variations": [{"id": 11}]}
    product["attributes"] = [{"name": "Bottle", "terms": [{"name": "10ml"}]}]
    own = shop | {
        "id": 11,
        "variation": "Strength: 10mg",
        "parent": 1,
        "type": "variation",
        "name": "Mint Salt - 10mg",
        "prices": prices("600", "600"),
    }
    orphan = own | {"id": 21, "parent": 2, "name": "Lime Salt"}
    imported = load_folder({f"{names[0]}.json": [product], f"{names[1]}.json": [own, orphan]})
    assert list(zip(imported["name"], imported["price"], imported["sale_price"], strict=True)) == [
        ("Mint Salt", 6, None),
        ("Lime Salt", 6, None),
    ]
    assert imported["attributes"][0] == '{"Strength": "10mg", "Bottle": "10ml"}'


def test_a_runs_own_table_keeps_its_platforms_and_its_incomplete_menus(load_folder, load):
    first = load_folder({"a.json": weedmaps([1, 2], 5), "b.json": dutchie([1], 1)})
    write_table(first.run, first.run.tables / "products.parquet", first.table)
    write_table(first.run, first.run.tables / "dispensaries.parquet", pq.read_table(first.run.raw_dispensaries))
    again = load(first.run.tables / "products.parquet")
    assert again["platform"] == first["platform"] and menus(again) == menus(first)


def test_set_fills_only_what_the_files_leave_empty(load_folder):
    files = {"a.json": sweed([1], 1), "b.csv": "name,price,state,sector\nHaze,10,OR,cannabis\nMint,5,,\n"}
    stated = {"state": "new mexico", "Date": "2024-05-01", "currency": "cad", "market": "Medical", "store": "Mesa"}
    imported = load_folder(files, values=stated | {"sector": "nicotine", "zip": "87571"})
    assert imported["state"] == ["OR", "NM", "NM"] and imported["sector"] == ["cannabis", "nicotine", "nicotine"]
    assert imported["currency"] == ["CAD"] * 3 and imported["is_medical"] == [True] * 3
    assert imported["dispensary_id"] == ["Mesa", "Mesa", "sweed:Mesa"]
    assert {(store["name"], store["state"], store["zip"]) for store in imported.stores} == {("Mesa", "NM", "87571")}
    assert date_of(imported.run.read_manifest()) == "collected on 1 May 2024"


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"curency": "USD"}, "Did you mean currency"),
        ({"date": "01/02/2024"}, "year first"),
        ({"currency": "$"}, "three-letter"),
        ({"market": "both"}, "medical or recreational"),
        ({"state": ""}, "must be"),
        ({"price": "nan"}, "a number"),
    ],
)
def test_a_wrong_set_is_refused(load_folder, values, message):
    with pytest.raises(InputError, match=message):
        load_folder({"a.json": sweed([1], 1)}, values=values)


def test_the_caller_says_which_sectors_and_computed_columns_there_are(load):
    table, told = "name,sector,leaf_g,thc_pct\na,Tea,5,20\nb,,6,21\n", {"sectors": ["tea"], "computed": ["leaf_g"]}
    imported = load(table, values={"sector": "tea"}, rules=None, **told)
    assert (imported["sector"], imported["leaf_g_in_file"], imported["thc"]) == (["tea"] * 2, ["5", "6"], [20, 21])
    with pytest.raises(InputError, match="must be tea"):
        load(table, values={"sector": "coffee"}, **told)


def test_status_says_what_was_read(load_folder):
    imported = load_folder({"a.json": weedmaps([1], 4), "README.md": "Notes"})
    text = summary(imported.run.read_manifest(), imported.run.path)
    assert "weedmaps:7: the saved pages hold 1 of 4 products" in text and "Skipped in/README.md" in text


@needs_shared
@pytest.mark.slow
def test_the_captures_end_in_a_report(tmp_path):
    done = leafly("run", SHARED / "platforms", "--out", tmp_path, "--runner", "inline", "--set", "currency=USD")
    assert "Incomplete menus: 8 of" in done.stdout and "Incomplete menus" in (tmp_path / "report.html").read_text()
