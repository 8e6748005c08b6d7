"""The shapes in which scrapers, shops and spreadsheets save a menu."""

import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support import SHARED, needs_shared

FIG, PLUM = {"name": "Fig", "brand": "Oak", "price": 9}, {"name": "Plum", "brand": "Elm", "price": 8.125}


def rows(imported, columns):
    return list(zip(*(imported[column] for column in columns.split()), strict=True))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([FIG, PLUM], indent=2),
        json.dumps({"total": 2, "data": {"filters": [{"name": "x"}] * 3, "hits": [FIG, PLUM]}}),
        json.dumps({"name": "My export", "items": [FIG, PLUM]}, indent=1),
        json.dumps({"page": 1, "results": [FIG]}) + "\n" + json.dumps({"page": 2, "results": [PLUM]}),
        json.dumps([FIG]) + json.dumps([PLUM]),
        json.dumps({"a1": FIG, "b2": PLUM}),
        json.dumps({key: {"0": FIG[key], "1": PLUM[key]} for key in FIG}),
        json.dumps({"columns": list(FIG), "index": [0, 1], "data": [list(FIG.values()), list(PLUM.values())]}),
        json.dumps([list(FIG), list(FIG.values()), list(PLUM.values())]),
        json.dumps({"edges": [{"node": FIG}, {"node": PLUM}]}),
        "\n".join(json.dumps({key: [value] for key, value in each.items()}) for each in (FIG, PLUM)),
        json.dumps(
            [each | {"name": ["\n", each["name"]], "brand": {"id": 1, "name": each["brand"]}} for each in (FIG, PLUM)]
        ),
        "name,brand,price\n['Fig'],\"{'id': 1, 'name': 'Oak'}\",['$9']\nPlum,Elm,8.125\n",
        '"name" "brand" "price"\n"1" "Fig" "Oak" 9\n"2" "Plum" "Elm" 8.125\n',
        'name,brand,price\n="Fig",="Oak",="9"\n="Plum",="Elm",="8.125"\n',
    ],
)
def test_one_menu_in_many_shapes(load, text):
    assert rows(load(text, suffix=".txt"), "name brand price") == [("Fig", "Oak", 9), ("Plum", "Elm", 8.125)]


OPTIONS = [{"title": "1g", "price": 10}, {"title": "7g", "price": 50, "compare_at_price": 60}]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"name": "Fig", "price": 10, "size": "1g", "variants": OPTIONS}, {"name": "Pipe", "price": 5}]),
        "name,price,variants[0].size,variants[0].price,variants[1].size,variants[1].price,variants[1].special_price\n"
        "Fig,10,1g,10,7g,60,50\nPipe,5,,,,,\n",
        "name,price,Price (1g),Price (7g),Sale Price (7g),Price (28g)\nFig,,10,60,50,0\nPipe,5,,,,\n",
        "name,size1,price1,size2,price2,sale price 2\nFig,1g,10,7g,60,50\nPipe,,5,,,\n",
    ],
)
def test_each_price_option_is_a_row(load, text):
    expected = [("Fig", "1g", 10, None), ("Fig", "7g", 60, 50), ("Pipe", None, 5, None)]
    assert rows(load(text, suffix=".txt"), "name size price sale_price") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Strain,Gram,1/8,Ounce\nFig,$10,$30,-\n",
        "Strain,Price,,\n,1g,1/8 oz,1 oz\nFig,10,30,\n",
        '{"name": "Fig", "prices": {"gram": 10, "eighth": 30, "ounce": null}}',
        '{"name": "Fig", "options": ["1g", "1/8 oz"], "prices": [10, 30]}',
    ],
)
def test_a_price_for_each_size(load, text):
    assert rows(load(text, suffix=".txt"), "name size price") == [("Fig", "1g", 10), ("Fig", "1/8 oz", 30)]


def test_a_price_per_gram_is_no_option(load):
    assert rows(load("name,size,price,price_per_gram,price per oz\nFig,7g,70,10,280\n"), "size price") == [("7g", 70)]


def test_stores_that_hold_their_products(load, tmp_path):
    stores = [
        {"name": name, "city": "Elko", "products": [FIG | {"variants": OPTIONS[:1]}]} for name in ("North", "South")
    ]
    pq.write_table(pa.Table.from_pylist(stores), tmp_path / "a.parquet")
    for imported in load(json.dumps({"stores": stores}), suffix=".json"), load(tmp_path / "a.parquet"):
        assert rows(imported, "dispensary_name name price") == [("North", "Fig", 10), ("South", "Fig", 10)]


@pytest.mark.parametrize(
    "header",
    [
        "Store,Product,THC,,Price,\nName,Name,%,mg,Regular,Sale",
        "Store,Item,THC,THC,Price,Price\n,,(%),(mg),regular,sale",
        "Spring menu,2025,,,,\nStore,Item,THC %,THC mg,Price,Sale",
        "Where,What,Lab,,Price,\nStore,Item,THC %,THC mg,Regular,Sale",
    ],
)
def test_headers_of_two_rows(load, header):
    imported = load(f"{header}\nNorth,Fig,20,,30,25\nNorth,Mint,,100,9,\n")
    assert rows(imported, "dispensary_name name thc thc_unit price sale_price") == [
        ("North", "Fig", 20, "percent", 30, 25),
        ("North", "Mint", 100, "mg", 9, None),
    ]


def test_merged_cells(load, tmp_path):
    book = openpyxl.Workbook()
    for row in ["Products"], ["Item", "Price"], [None, "Regular", "Sale"], ["Vapes"], ["Fig", 30, 25], [None, 50]:
        book.active.append(row)
    for cells in "A1:C1", "A2:A3", "B2:C2", "A4:C4", "A5:A6":
        book.active.merge_cells(cells)
    book.active["B5"].number_format = "#,##0.00 [$€-407]"
    book.save(tmp_path / "a.xlsx")
    assert rows(load(tmp_path / "a.xlsx"), "name category price sale_price currency") == [
        ("Fig", "Vapes", 30, 25, "EUR"),
        ("Fig", "Vapes", 50, None, None),
    ]


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Vendor,Type,Option1 Value,Option2 Value,Variant Grams,"
        "Variant Price,Variant Compare At Price,Image Src",
        "URL handle,Title,Vendor,Type,Option1 value,Option2 value,Weight value (grams),"
        "Price,Compare-at price,Product image URL",
    ],
)
def test_shopify_export(load, header):
    lines = ["ice,,,,Lime,6mg,50,11,,", "ice,Ice,Oak,E-liquid,Fig,3mg,50,9,12,", "ice,,,,,,,,,https://a.example/2.png"]
    imported = load("\n".join([header, *lines, "coil,Coil,Elm,Parts,Default Title,,5,4,0.00,"]))
    assert rows(imported, "menu_item_id name brand variant size price sale_price") == [
        ("ice", "Ice", "Oak", "Lime / 6mg", None, 11, None),
        ("ice", "Ice", "Oak", "Fig / 3mg", None, 12, 9),
        ("coil", "Coil", "Elm", None, None, 4, None),
    ]
    assert "picture" in imported.rejects[0]["reason"]


def test_woocommerce_export(load):
    imported = load(
        "ID,Type,SKU,Name,Description,In stock?,Weight (g),"
        "Sale price,Regular price,Categories,Parent,Attribute 1 value(s)\n"
        '4,variable,ICE,Ice,Cold.,1,,,,E-liquid,,"3mg, 6mg"\n'
        "5,variation,,Ice - 3mg,,1,40,8,10,,id:4,3mg\n"
        "6,variation,,Ice - 6mg,,0,40,,11,,ICE,6mg\n"
        "7,simple,,Coil,,1,5,,4,Parts,,\n"
    )
    assert rows(imported, "menu_item_id variant_id name variant category size price sale_price in_stock") == [
        ("4", "5", "Ice", "3mg", "E-liquid", None, 10, 8, True),
        ("4", "6", "Ice", "6mg", "E-liquid", None, 11, None, False),
        ("7", "7", "Coil", None, "Parts", None, 4, None, True),
    ]


@needs_shared
def test_a_real_shopify_export_keeps_every_variant(load):
    imported = load(SHARED / "shops" / "shopify" / "admin_export_uk_vape.csv")
    assert len(set(imported["listing_id"])) == 131
    assert not any(imported.table[column].null_count for column in ("name", "brand", "price"))
    assert set(imported["size"]) == {None}
