"""Only products are products, and headers are believed only as far as their values bear them out."""

import pytest

from leafly_crawler.errors import InputError

HEADER = "name,brand,price,size\n"
ROWS = "Total Eclipse,Oak,30,3.5g\nAverage Joe,,20,1g\n"


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        *[
            (f"{label},,50,", "a total")
            for label in ("TOTALS:", "Sub-total", "Vapes subtotal", "Oak Total", "Total for North", "Avg. price", "Sum")
        ],
        *[(f"{label},,50,", "a total") for label in ("2 products", "Total inventory value", "Max")],
        ("Report generated 2025-02-01,,,", "a note"),
        ("* prices include tax,,,", "a note"),
        ("Thank you for shopping with us,,,", "a note"),
        ('\ufeff"name","brand","price","size"', "repeats the header"),
        ("NAME,BRAND,PRICE,SIZE", "repeats the header"),
        ("Fig,Oak,7g", "3 cells"),
        ("None,nan,#N/A,NULL", "no name"),
    ],
)
def test_a_row_that_is_no_product_is_set_aside(load, extra, reason):
    imported = load(f"{HEADER}{ROWS}{extra}\n")
    assert imported["name"] == ["Total Eclipse", "Average Joe"]
    (reject,) = imported.rejects
    assert reason in reject["reason"] and reject["source"].endswith("row 4")


def test_a_product_with_only_a_name_is_kept(load):
    assert load(f"{HEADER}Fig Haze,,,\n{ROWS}Plum Haze,,,\n").rejects == []


def test_rows_follow_the_header_above_them(load):
    imported = load(f"{HEADER}{ROWS}price,size,name,brand\n9,1g,Fig,Elm\nItem,THC mg,Price\nMints,100,12\n")
    assert list(zip(imported["name"], imported["price"], strict=True))[2:] == [("Fig", 9), ("Mints", 12)]
    assert (imported["thc_unit"][3], imported["dispensary_id"]) == ("mg", [None] * 4)


def test_headings_hold_for_the_rows_below(load):
    lines = [
        "Store: North",
        "Flower",
        "Strain,THC,Price",
        "a,20%,30",
        "Indica,,",
        "b,21%,30",
        "Pre-Rolls (2)",
        "c,9%,8",
    ]
    imported = load("\n".join([*lines, "Goodies,,", "d,1%,2", "SMOKEWARE,,", "e,1%,5"]))
    assert imported["name"] == list("abcde")
    assert imported["category"] == ["Flower", "Flower", "Pre-Rolls", None, "SMOKEWARE"]
    assert imported["strain_type"] == [None, "indica", None, None, None]
    assert imported["dispensary_name"] == ["North"] * 5


def test_a_heading_lasts_through_a_long_section(load):
    assert set(load("name,price,size\nEdibles,,\n" + "a,1,1g\n" * 9000)["category"]) == {"Edibles"}


def test_marks_for_missing_values_are_missing_in_any_column(load):
    imported = load("name,brand,price,batch,region\na,null,#N/A,nan,NA\n")
    assert [imported[column] for column in ("brand", "price", "batch", "region")] == [[None], [None], [None], ["NA"]]
    assert imported.warnings == ""


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("name,type\na,Cartridge\n", {"category": "Cartridge", "type": "Cartridge"}),
        ("name,type\na,Sativa\n", {"category": None, "strain_type": "Sativa"}),
        ("name,type\na,simple\n", {"category": None, "strain_type": None}),
        ("name,category,kind\na,Hybrid,Flower\n", {"category": "Flower", "strain_type": "Hybrid"}),
        ("Product,Strain\nFlower,Fig\n", {"name": "Fig", "category": "Flower"}),
        (
            "Names,Brands,Categories,Prices\na,Oak,Snacks,3\n",
            {"name": "a", "brand": "Oak", "category": "Snacks", "price": 3},
        ),
        ("Name,Product\nNorth,Fig\nNorth,Plum\n", {"name": "Fig", "Name_in_file": "North"}),
        ("name,Price (incl. VAT),sale\na,9,1\n", {"price": 9, "sale_price": None}),
        ("name,menu_type\na,Recreational\n", {"is_medical": False}),
        ("name,is_medical\na,medical\n", {"is_medical": True}),
        ("name,availability\na,Sold out\n", {"in_stock": False}),
        ("name,price_level,total_price,brand_id\na,$$,90,7\n", {"price": None, "brand": None}),
        ("name,thc_pct,form\na,21,vape\n", {"thc": None, "category": None, "thc_pct_in_file": "21"}),
        ("name,Date\na,3/4/2025\n", {"fetched_at": None, "Date": "3/4/2025"}),
        ("name,store,license #\na,North,C-1\n", {"license_number": "C-1"}),
        (
            "name,platform,source_file,source,sector,currency,in_stock,variant,state\na,iOS,x.png,web,retail,new,14,B,draft\n",
            {"platform": "table", "platform_in_file": "iOS", "source_file_in_file": "x.png", "source": "web"}
            | dict.fromkeys(("sector", "currency", "in_stock", "variant", "state"))
            | {"sector_in_file": "retail", "currency_in_file": "new", "in_stock_in_file": "14", "variant_in_file": "B"},
        ),
    ],
)
def test_values_settle_what_a_header_means(load, content, expected):
    imported = load(content)
    assert {column: imported[column][0] for column in expected} == expected


def test_the_user_is_told_how_the_file_was_read(load):
    lines = load("Title,Maker,Our Cost,THC\na,Oak,$3,20%\nb,,$4,ask\n").how_read.splitlines()
    words = [" ".join(line.split()) for line in lines]
    assert words[2:5] == ["name Title 100%", "brand Maker 50%", "thc THC 50%"]
    assert words[5] == "price not found; try --column price='Our Cost'"
    assert words[6].startswith("Not found: category, size, cbd")


@pytest.mark.parametrize("header", ["", "Was,Wieviel\n", "0,1\n"])
def test_columns_can_be_named_by_position(load, header):
    columns = {"name": "0", "price": "1"} if header == "0,1\n" else {"name": "1", "price": "2"}
    imported = load(header + "Fig,$9\nPlum,$8\n", columns=columns)
    assert (imported["name"], imported["price"]) == (["Fig", "Plum"], [9, 8])


def test_a_chosen_header_need_not_be_in_every_file(load):
    assert load("name,Cost\na,1\n", "name,price\nb,2\n", columns={"price": "Cost"})["price"] == [1, 2]


def test_markup_is_no_table(load):
    with pytest.raises(InputError, match=r"XML|page"):
        load('<?xml version="1.0"?>\n<style>a,name{}</style>\n', suffix=".xls")


def test_a_row_of_data_is_not_taken_for_the_header(load):
    with pytest.raises(InputError, match="Found: 'row', 'field'"):
        load("row,field,origin,found,rule\n1,form,word,jar,a\n2,thc,name,20%,b\n3,form,word,jar,a\n")
