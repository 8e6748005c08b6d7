"""Tables as pandas, Stata, pivot tables and shops' own exports leave them."""

import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables import grids


def rows(imported, *columns):
    return list(zip(*(imported[column] for column in columns), strict=True))


@pytest.mark.parametrize(
    "header",
    [
        "Name,Med Price,Rec Price,Rec Sale Price",
        "name,priceMed,priceRec,specialPriceRec",
        "Name,Price (medical),Price (adult-use),Sale price (adult-use)",
        "Name,Price,,Sale price\n,Med,Rec,Rec",
    ],
)
def test_a_price_for_each_market_is_a_row_for_each(load, header):
    imported = load(f"{header}\nFig,30,35,28\nPlum,,20,\n")
    assert rows(imported, "name", "is_medical", "price", "sale_price") == [
        ("Fig", True, 30, None),
        ("Fig", False, 35, 28),
        ("Plum", False, 20, None),
    ]


def test_markets_and_sizes_combine_and_one_markets_price_alone_is_not_taken(load):
    imported = load("name,Med 1g,Med 7g,Rec 1g\nFig,9,50,10\n")
    assert rows(imported, "is_medical", "size", "price") == [(True, "1g", 9), (True, "7g", 50), (False, "1g", 10)]
    assert rows(load("name,Price,Rec. price\nFig,9,12\n"), "is_medical", "price") == [(None, 9)]


@pytest.mark.parametrize(
    "cells",
    [
        {"sizes": "1g|7g", "prices": "10|55"},
        {"size": ["1g", "7g"], "price": [10, 55]},
        {"variants": [{"size": "1g", "price": 10, "sale_price": None}, {"size": "7g", "price": 55}]},
        {"prices": {"1g": 10, "7g": 55, "14g": None}},
    ],
)
def test_a_cell_with_several_prices_is_a_row_for_each(load, cells):
    imported = load(pd.DataFrame([{"name": "Fig"} | cells]).to_csv(index=False))
    assert rows(imported, "name", "size", "price") == [("Fig", "1g", 10), ("Fig", "7g", 55)]


def test_prices_with_no_size_for_each_are_not_split(load):
    assert rows(load("name,size,price\nFig,1g,60|45\n"), "price", "price_unread") == [(None, "60|45")]


def test_json_with_a_list_for_each_column(load):
    imported = load(json.dumps({"name": ["Fig", "Plum"], "price": [3, 4]}), suffix=".json")
    assert rows(imported, "name", "price") == [("Fig", 3), ("Plum", 4)]


def test_ids_that_pandas_made_decimal_are_whole(load):
    assert rows(load("name,store_id,zip\nFig,7.0,2134.0\n"), "dispensary_id", "zip") == [("7", "02134")]


def test_statas_missing_values_and_dates(load):
    imported = load("name,brand,price,date\nFig,.,.a,02jan2025\nPlum,Acme,4,02jan2025\n")
    assert rows(imported, "brand", "price") == [(None, None), ("Acme", 4)] and not imported.warnings
    assert imported["fetched_at"][0] == datetime(2025, 1, 2, tzinfo=UTC)


def test_a_stata_file_gives_its_labels_and_figures(load, tmp_path):
    columns = {"name": ["Fig"], "price": pd.array([23.1], "float32"), "category": pd.Categorical(["Flower"])}
    pd.DataFrame(columns).to_stata(tmp_path / "menu.dta", write_index=False)
    assert rows(load(tmp_path / "menu.dta"), "name", "price", "category") == [("Fig", 23.1, "Flower")]
    with pytest.raises(InputError, match="Export it as CSV"):
        load(b"not Stata's" * 20, suffix=".dta")


def test_a_store_that_heads_its_group_holds_for_it_and_a_gap_stays_one(load, monkeypatch):
    monkeypatch.setattr(grids, "BATCH_ROWS", 4)
    grouped = load("Store,Name,Price\nElm,a,1\n,b,2\nOak,c,3\n,d,4\n,e,5\n")
    assert grouped["dispensary_id"] == ["Elm", "Elm", "Oak", "Oak", "Oak"] and "value above" in grouped.warnings
    assert load("Store,Name,Price\nElm,a,1\n,b,2\nElm,c,3\n,d,4\n")["dispensary_id"] == ["Elm", None, "Elm", None]


def test_first_rows_do_not_mislead(load, monkeypatch):
    monkeypatch.setattr(grids, "BATCH_ROWS", 2)
    imported = load("name,type,cost_note,quantity,vendor\na,,,1g,\nb,,,7g,\nc,Flower,x,14,Acme\nd,,\n")
    assert rows(imported, "category", "brand", "size")[1:] == [(None, None, "7g"), ("Flower", "Acme", None)]
    assert len(imported.rejects) == 1


def test_a_market_column_may_say_both_and_a_licence_number_has_a_digit(load):
    imported = load("name,menu_type,license\na,Medical,MED\nb,both,REC\n")
    assert rows(imported, "is_medical", "license") == [(True, "MED"), (None, "REC")]


def test_a_scheduled_sale_in_a_shops_export_may_be_over(load):
    imported = load(
        "ID,Type,Name,Parent,Regular price,Sale price,Date sale price ends,Weight (kg)\n"
        "1,simple,Fig,,5,3,2020-02-01,0.1\n2,simple,Plum,,5,4,,0.1\n"
    )
    assert rows(imported, "sale_price", "Scheduled sale price") == [(None, "3"), (4, None)]
    assert "Weight" not in imported.how_read


def test_a_store_id_that_two_files_share_is_not_joined_silently(load):
    files = "store_id,name,price\n7,Fig,3\n", "store_id,name,price\n7,Plum,3\n"
    assert "--column dispensary_id=" in load(*files).warnings
    assert len(load(*files, columns={"dispensary_id": ""}).stores) == 2


def test_a_history_of_labelled_sizes_is_not_pooled_as_one_menu(load):
    imported = load("name,label,price,saved_at\nFig,1 g,9,2025-01-01\nFig,1 g,8,2025-01-08\nFig,1 oz,90,2025-01-08\n")
    assert imported["size"] == ["1 g", "1 g", "1 oz"] and "1 older rows" in imported.warnings
    assert load("name,label\nFig,New\n")["size"] == [None]


def test_a_menu_that_was_saved_twice_on_one_day_is_still_a_history(load):
    times = "2025-01-01T09:00", "2025-01-01T17:00", "2025-01-08T09:00"
    imported = load("name,price,run,scraped_at\n" + "".join(f"Fig,9,{n},{time}\n" for n, time in enumerate(times)))
    assert len(set(imported["listing_id"])) == 1 and "2 older rows" in imported.warnings


def test_a_date_with_its_year_last_is_no_part_of_a_stores_name(load_folder):
    imported = load_folder(
        {f"{name}-2025.csv": "name,price\nFig,3\n" for name in ("elm_01-15", "elm_01-22", "oak_01-22")}
    )
    assert imported["dispensary_id"] == ["elm", "elm", "oak"] and imported["fetched_at"][0].day == 15


@pytest.mark.parametrize(
    "table",
    [
        "Product,Pricing,,is_medical\n,List,Promo,\nFig,30,25,Medical Only\n",
        "Product,Our Price,is_medical\nFig,$25 (was $30),medical use\n",
    ],
)
def test_other_words_for_a_sale_and_a_market(load, table):
    assert rows(load(table), "price", "sale_price", "is_medical") == [(30, 25, True)]
