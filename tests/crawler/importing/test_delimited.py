import pytest

from leafly_crawler.errors import InputError
from leafly_crawler.importing.tables.rows import MAX_CELL_CHARACTERS

CLEAN = 'name,price,zip\nRosé Haze,1232.5,02134\n"Mints, 10pk",8,89101\n'


@pytest.mark.parametrize(
    "saved",
    [
        "name;price;zip\nRosé Haze;1.232,50;02134\nMints, 10pk;8;89101\n",
        'name,price,zip\nRosé Haze,"$1,232.50",2134\n"Mints, 10pk",$8.00,89101',
        "name\tprice\tzip\rRosé Haze\t1232.5\t02134\rMints, 10pk\t8\t89101\r",
        '\ufeff"Product Name ", Price ($), ZIP Code\r\nRosé Haze, 1232.5, 02134\r\n"Mints, 10pk", 8, 89101\r\n',
        'Menu; March,,\n\nname,price,zip,\nRosé Haze,1232.5,02134,\n,,,\n\n"Mints, 10pk",8,89101,\n,,,\n',
        "sep=|\nZIP|PRICE|NAME\n02134|1 232,5|Rosé Haze\n89101|8|Mints, 10pk\n",
        CLEAN + "Total,1240.5,\n",
        CLEAN + "name,price,zip\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_rows(load, saved):
    clean = load(CLEAN)
    assert (clean["price"], clean["zip"]) == ([1232.5, 8], ["02134", "89101"])
    assert load(saved).table.drop("source_file") == clean.table.drop("source_file")


def test_a_lone_description_column_keeps_its_commas(load):
    imported = load('Description\nSweet, piney; 3.5g\n"Two\nlines"\n')
    assert imported["description"] == ["Sweet, piney; 3.5g", "Two\nlines"]
    assert imported["description_origin"] == ["file", "file"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(load, encoding):
    with pytest.raises(InputError, match="--encoding"):
        load(CLEAN.encode(encoding))
    assert load(CLEAN.encode(encoding), encoding=encoding)["name"] == load(CLEAN)["name"]


def test_the_hint_is_never_the_encoding_that_failed(load):
    saved = "name\rÇa Va ç\r".encode("mac_roman")
    with pytest.raises(InputError, match="--encoding mac-roman") as refusal:
        load(saved, encoding="windows-1252")
    assert "cp1252" not in str(refusal.value)
    assert load(saved, encoding="mac-roman")["name"] == ["Ça Va ç"]


def test_bad_rows_are_rejected_one_by_one(load):
    most = "é" * MAX_CELL_CHARACTERS
    imported = load(f"name,description\nlongest,{most}\nlonger,{most}!\nextra,one,two\nshort\n")
    assert imported["name"] == ["longest"]
    assert sorted((r["source"][-5:], r["reason"]) for r in imported.rejects) == [
        ("row 3", "the description cell is over 100,000 characters"),
        ("row 4", "the row has 3 cells and the header 2"),
        ("row 5", "the row has 1 cell and the header 2"),
    ]
    assert [imported.manifest["counts"][count] for count in ("rows_fetched", "rows_rejected")] == [4, 3]


def test_quotes_inside_a_cell_do_not_swallow_rows(load):
    assert load('name\tprice\n"Gelato" 3.5g\t30\n6" pipe\t9\nMints\t8\n')["price"] == [30, 9, 8]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("name,price\n", {}, "no rows"),
        ("Thing,price\na,1\n", {}, "no name or description column. Found: 'Thing', 'price'"),
        ("name,Price,price\na,1,2\n", {}, "two columns for price"),
        ('name,price\na,1\n"b,2\nc,3\n', {}, "line 3.*not closed"),
        ('name,price\n"a,1\nb,2\n"c",3\n', {}, "line 2.*not closed"),
        (CLEAN, {"encoding": "klingon"}, "not a text encoding"),
        (CLEAN, {"columns": {"colour": "zip"}}, "colour is not one of"),
        (CLEAN, {"columns": {"brand": "Maker"}}, "no such header"),
        (CLEAN, {"decimal": "x"}, "--decimal"),
        (CLEAN, {"suffix": ".xlsx"}, "not an xlsx"),
        (CLEAN, {"suffix": ".parquet"}, "not Parquet"),
        (CLEAN, {"suffix": ".jsonl"}, "not JSON Lines"),
        ('[\n{"name": "a"},\n{"name": "b', {"suffix": ".json"}, "not whole JSON: line 3"),
        ("PAR1 and no more", {"suffix": ".parquet"}, "Cannot read"),
        ("Lime Haze,$30\nFig,$9\n", {}, "--column name=1"),
        ("name,address,lat\nNorth,1 Elm St,36.1\n", {}, "a list of stores"),
        (CLEAN, {"units": {"price": "oz"}}, "--unit price=oz"),
    ],
)
def test_a_refusal_names_its_cause_and_leaves_no_folder(load, tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        load(content, out=tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
