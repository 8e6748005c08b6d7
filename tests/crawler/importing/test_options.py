"""Prices by size, pack or strength become rows, however they are spelt."""

import csv
import io
import json

import openpyxl
import pytest

BY_SIZE = [("3.5g", 30), ("7g", 55)]
BY_PACK = [("1 pack", 4), ("10 pack", 35)]
BY_STRENGTH = [("3mg", 9), ("6mg", 10)]
SPELLINGS = [
    ({"price3_5g": {"regular": 30, "sale": None}, "price7g": {"regular": 55}}, BY_SIZE),
    ({"prices": {"3.5": 30, "7": 55}}, BY_SIZE),
    ({"sizes": {"3.5g": 30, "7g": 55}}, BY_SIZE),
    ({"sizes": {"3.5g": {"price": 30, "stock": 2}, "7g": {"price": 55, "stock": 1}}}, BY_SIZE),
    ({"sizes": [{"weight": "3.5g", "price": 30}, {"weight": "7g", "price": 55}]}, BY_SIZE),
    ({"choices": [{"name": "3.5g", "price": 30}, {"name": "7g", "price": 55}]}, BY_SIZE),
    ({"prices": [["3.5g", 30], ["7g", 55]]}, BY_SIZE),
    ({"options": ["3.5g - $30", "7g - $55"]}, BY_SIZE),
    ({"price": "3.5g: $30.00 | 7g: $55.00"}, BY_SIZE),
    ({"price": "$30/3.5g, $55/7g"}, BY_SIZE),
    ({"sizes": ["3.5g", "7g"], "prices": [30, 55]}, BY_SIZE),
    ({"prices": {"pack1": 4, "pack10": 35}}, BY_PACK),
    ({"price_1_pack": 4, "10-Pack Price": 35}, BY_PACK),
    ({"pack_sizes": [1, 10], "prices": [4, 35]}, BY_PACK),
    ({"prices": {"Single": 9, "Box of 25": 200}}, [("single", 9), ("box of 25", 200)]),
    ({"strengths": ["3mg", "6mg"], "prices": [9, 10]}, BY_STRENGTH),
    ({"nicotine": "3mg|6mg", "price": "9|10"}, BY_STRENGTH),
    ({"grid": [{"nic": "3mg", "availability": 5, "unit price": 9}, {"nic": "6mg", "unit price": 10}]}, BY_STRENGTH),
]


def as_csv(*records):
    file = io.StringIO()
    writer = csv.DictWriter(file, records[0])
    writer.writeheader()
    writer.writerows(records)
    return file.getvalue()


def options(imported):
    return list(zip(imported["variant"], imported["price"], strict=True))


@pytest.mark.parametrize(("spelt", "expected"), SPELLINGS)
def test_in_json(load, spelt, expected):
    imported = load(json.dumps([{"name": "Dune"} | spelt]), suffix=".json")
    assert (options(imported), imported["name"]) == (expected, ["Dune", "Dune"])


@pytest.mark.parametrize(("spelt", "expected"), SPELLINGS)
def test_in_cells_as_python_prints_them(load, spelt, expected):
    assert options(load(as_csv({"name": "Dune"} | spelt))) == expected


def test_a_sizes_sale_and_former_prices(load):
    imported = load("name,price7g/regular,price7g/sale,price28g/regular\nDune,50,40,150\n")
    assert (imported["price"], imported["sale_price"]) == ([50, 150], [40, None])
    imported = load("name,price_7g,old_price_7g,price_28g\nDune,40,50,150\n")
    assert (imported["price"], imported["sale_price"]) == ([50, 150], [40, None])


def test_a_row_with_one_price_keeps_it_among_rows_with_several(load):
    imported = load("name,price\nDune,3.5g: $30; 7g: $55\nLighter,2\n")
    assert options(imported) == [*BY_SIZE, (None, 2)]


def test_each_option_has_its_own_attributes(load):
    listed = [{"flavor": "Fig", "nic": "3mg", "price": 9}, {"flavor": "Yam", "nic": "6mg", "price": 9}]
    imported = load(as_csv({"name": "Dune", "table": json.dumps(listed)}, {"name": "Reef", "table": "[]"}))
    assert imported["variant"] == ["Fig / 3mg", "Yam / 6mg", None]
    assert imported["attributes"] == ['{"flavor": "Fig", "nic": "3mg"}', '{"flavor": "Yam", "nic": "6mg"}', None]


def test_a_flattened_variant_has_only_its_own_inner_list(load):
    record = {"name": "Dune"}
    for n, strength in enumerate(["3mg", "6mg"]):
        inner = f"variants/{n}/options/0"
        record |= {f"variants/{n}/price": 9, f"{inner}/name": "Strength", f"{inner}/value": strength}
    assert load(as_csv(record))["attributes"] == ['{"Strength": "3mg"}', '{"Strength": "6mg"}']


@pytest.mark.parametrize(
    "other",
    [
        {"price_history": [{"price": 8}, {"price": 7}]},
        {"seen": [{"date": "2025-01-02", "price": 8}, {"date": "2025-01-03", "price": 7}]},
        {"bought_with": [{"name": "Lighter", "price": 2}, {"name": "Tray", "price": 7}]},
    ],
)
def test_other_lists_of_prices_are_no_options(load, other):
    record = {"name": "Dune", "price": 9} | other
    assert options(load(json.dumps([record]), suffix=".json")) == options(load(as_csv(record))) == [(None, 9)]


def test_sheets_named_for_sizes_are_no_stores(load, tmp_path):
    book = openpyxl.Workbook()
    for title in "Eighths", "Halves", "Flower 28g":
        sheet = book.create_sheet(title)
        sheet.append(["Strain", "Price"])
        sheet.append(["Dune", 20])
    book.save(path := tmp_path / "menu.xlsx")
    imported = load(path)
    assert (imported["size"], imported["category"]) == (["1/8 oz", "1/2 oz", "28g"], [None, None, "Flower"])
    assert (imported.stores, load(path, sheet="Halves")["size"]) == ([], ["1/2 oz"])


def test_names_that_are_addresses(load):
    imported = load("link,name,price\nDune Salt 30ml,https://a.example/dune,9\n")
    assert (imported["name"], imported["url"]) == (["Dune Salt 30ml"], ["https://a.example/dune"])
    assert "holds addresses, not names" in load("name,price\nhttps://a.example/dune,9\n").warnings


def test_a_price_in_wide_digits_is_an_offer(load):
    assert options(load("name,price_pack1,price_pack10\nDune,\uff14,35\n")) == BY_PACK


def test_headers_of_prices_by_pack_show_which_row_is_the_header(load):
    assert options(load("Details,Figures,\nname,price_pack1,price_pack10\nDune,4,35\n")) == BY_PACK


@pytest.mark.parametrize("header", ["price", "Prices", "Shelf price"])
@pytest.mark.parametrize(
    "unread", ["3.5g: $30; 7g: $55; Bulk: $500", "1 can: $5.29; 5 cans: $4.99", "3.5g: $10; 7g: $9"]
)
def test_an_unread_list_costs_no_other_row_its_prices(load, header, unread):
    imported = load(f"name,{header}\nDune,{unread}\nReef,3.5g: $30; 7g: $55\n")
    assert (imported["price"], imported["size"]) == ([None, 30, 55], [None, "3.5g", "7g"])
    assert imported["price_unread"] == [unread, None, None]
    assert "kept in price_unread" in imported.warnings


def test_a_mostly_unread_column_keeps_its_prices(load):
    imported = load("name,Shelf price\nDune,2 for $50\nReef,$10/g\nBay,$30\n")
    assert (imported["price"], imported["price_unread"]) == ([None, None, 30], ["2 for $50", "$10/g", None])
