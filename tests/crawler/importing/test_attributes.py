"""A table's other columns, and the labels and values within its cells."""

import json

import pyarrow.parquet as pq
import pytest

from leafly_crawler.cli.importing import Importing
from leafly_crawler.errors import InputError
from leafly_crawler.storage.run import Run


def stated(imported):
    return [json.loads(cell) if cell else None for cell in imported["attributes"]]


def test_other_columns_are_stated_and_still_carried(load):
    prose = "A long story. " * 20
    imported = load(
        "name,price,Nicotine Strength,Note,Story,SKU,Shelf photo,net_g\n"
        f'Dune Pod,9,50mg,"a ""tall"" \\ é\nbox",{prose},A1,https://a.example/1.png,3\n'
        "Reef Pod,9,,N/A,,A2,,\n"
    )
    assert stated(imported) == [{"Nicotine Strength": "50mg", "Note": 'a "tall" \\ é\nbox'}, None]
    assert imported["Nicotine Strength"] == ["50mg", None]


@pytest.mark.parametrize(
    "nested",
    [
        {"attributes": {"Strength": "6mg", "Puffs": 600}},
        {"attributes": [{"name": "Strength", "options": ["6mg"]}, {"name": "Puffs", "options": [600]}]},
        {"attributes": [{"name": "Strength", "terms": [{"name": "6mg"}]}], "Puffs": 600},
        {"specs": [{"label": "Strength", "value": "6mg"}, {"label": "Puffs", "value": 600}]},
        {"table": [{"key": "Strength", "value": "6mg"}, {"key": "Puffs", "value": "600"}]},
        {"product_specs": [["Strength", "6mg"], ["Puffs", 600]]},
        {"features": ["Strength: 6mg", "Puffs: 600", "Draws well"]},
        {"attributes": "Strength: 6mg | Puffs: 600 | Weight: 0.2 kg | Quantity: 14"},
        {"attributes": "{'Strength': '6mg', 'Puffs': 600}"},
        {"Attribute 1 name": "Strength", "Attribute 1 value(s)": "6mg", "Puffs": 600},
        {"specs/0/name": "Strength", "specs/0/value": "6mg", "specs/1/name": "Puffs", "specs/1/value": 600},
    ],
)
def test_labels_and_values_in_any_spelling(load, nested):
    imported = load(json.dumps([{"name": "Dune Pod", "price": 9} | nested]), suffix=".json")
    assert (imported["name"], stated(imported)) == (["Dune Pod"], [{"Strength": "6mg", "Puffs": "600"}])


def test_a_users_own_attributes_column_loses_nothing(load):
    imported = load('name,price,attributes\nDune Pod,9,"{soft, blue"\n')
    assert (imported["attributes_in_file"], stated(imported)) == (["{soft, blue"], [{"attributes": "{soft, blue"}])


def test_our_own_export_keeps_its_attributes_and_gains_none(load):
    imported = load(
        "listing_id,name,source_category,puffs,attributes\n"
        '1,Dune Pod,Pods,600,"{""name"": ""x"", ""Strength"": 6}"\n2,Reef Pod,Pods,600,edited\n3,Bay Pod,Pods,600,\n'
    )
    assert stated(imported) == [{"name": "x", "Strength": "6"}, {"attributes": "edited"}, None]


@pytest.mark.parametrize(
    "table",
    [
        "name,price,Weight\nDune Haze,30,120",
        "name,price,Weight (kg)\nDune Haze,30,0.2",
        "name,price,quantity\nDune Haze,30,14",
        "name,price,Qty\nDune Haze,30,14 in stock",
        "Name,Regular price,Categories,Published,Weight (oz)\nDune Haze,30,Flower,,5",
    ],
)
def test_a_parcels_weight_and_stock_are_no_facts(load, table):
    imported = load(table)
    assert (imported["size"], imported["attributes"]) == ([None], [None])


def test_shopify_options_take_their_names_from_the_first_row(load):
    imported = load(
        "Handle,Title,Option1 Name,Option1 Value,Variant Price,Variant Grams,Puffs (product.metafields.custom.puffs)\n"
        "dune,Dune Pod,Strength,20mg,9,80,600\ndune,,,10mg,9,80,\ncase,Case,Title,Default Title,5,80,\n"
    )
    assert stated(imported) == [{"Strength": "20mg", "Puffs": "600"}, {"Strength": "10mg", "Puffs": "600"}, None]


def test_a_woocommerce_variation_has_its_own_value_and_its_products_others(load):
    imported = load(
        "ID,Type,Name,Regular price,Parent,"
        "Attribute 1 name,Attribute 1 value(s),Attribute 2 name,Attribute 2 value(s)\n"
        '1,variable,Dune,,,Bottle,30ml,Strength,"3mg, 6mg"\n2,variation,Dune - 6mg,9,id:1,Strength,6mg,,\n'
    )
    assert list(stated(imported)[0].items()) == [("Strength", "6mg"), ("Bottle", "30ml")]


def test_an_options_own_value_stands_before_its_products(load):
    options = [{"sku": "a", "price": 9, "attributes": [{"name": "Strength", "option": "3mg"}]}, {"price": 8}]
    imported = load(json.dumps([{"name": "Dune", "Strength": "6mg", "variations": options}]), suffix=".json")
    assert (imported["variant"], stated(imported)) == (["3mg", None], [{"Strength": "3mg"}, {"Strength": "6mg"}])


def test_an_option_has_the_one_of_its_products_values_that_it_names(load):
    product = {"name": "Dune", "options": [{"name": "Strength", "values": ["3mg", "6mg"]}]}
    product["variants"] = [{"title": "3mg", "price": 9}, {"title": "6mg", "price": 9}]
    assert stated(load(json.dumps([product]), suffix=".json")) == [{"Strength": "3mg"}, {"Strength": "6mg"}]


VAPES = "name,category,price,Colour,Hit,Blurb,More\nDune Nic Salt 30ml,E-Liquid,9,Red,20,Cool.,Sweet.\n"


def test_a_chosen_extracted_column_is_the_first_attribute(load):
    imported = load(VAPES, columns={"nicotine_mg_ml": "Hit"})
    assert list(stated(imported)[0].items())[:2] == [("nicotine_mg_ml", "20"), ("Colour", "Red")]
    assert (imported["Hit"], imported["listing_id"]) == (["20"], load(VAPES)["listing_id"])
    with pytest.raises(InputError, match=r"price_per_ml is not one of .*puffs"):
        load(VAPES, columns={"price_per_ml": "Hit"})


def test_an_options_key_is_chosen_by_its_own_name(load):
    product = {"name": "Dune", "variants": [{"hit": 3, "price": 9}, {"hit": 6, "price": 9}]}
    imported = load(json.dumps([product]), suffix=".json", columns={"nicotine_mg_ml": "hit"})
    assert stated(imported) == [{"nicotine_mg_ml": "3"}, {"nicotine_mg_ml": "6"}]


def test_descriptions_are_joined_in_the_order_given(tmp_path):
    (path := tmp_path / "menu.csv").write_text(VAPES + "Reef,E-Liquid,9,,,Mild.,\nBay,E-Liquid,9,,,,\n")
    Importing(column=["description=More", "description=Blurb"]).read([path], run := Run(tmp_path / "run"))
    assert pq.read_table(run.raw_products)["description"].to_pylist() == ["Sweet.\nCool.", "Mild.", None]


def test_a_column_that_is_left_empty_is_no_fact(load):
    assert load("name,price,THC,Puffs\nDune,9,20%,600", columns={"thc": "", "puffs": ""})["attributes"] == [None]


def test_the_account_fits_the_sector(load):
    known = load("name,category,price,Strength,Shelf\nDune Nic Salt 30ml,E-Liquid,9,2%,Top\n").how_read
    assert "Read as stated facts: Strength." in known
    assert "thc" not in known
    unknown = load("name,category,price,Vape strength,volume_ml\nDune Nic Salt,E-Liquid,9,2%,30\n").how_read
    assert "--column nicotine_mg_ml='Vape strength'" in unknown
    assert "--column volume_ml=volume_ml" in unknown
    assert "thc" not in unknown
    assert "--column thc='Bud strength'" in load("name,category,price,Bud strength\nDune,Flower,9,22%\n").how_read


def counted(header, cells, names=()):
    names = names or [f"Dune Gummies No. {n}" for n in range(len(cells))]
    return f"name,price,{header}\n" + "".join(f"{name},15,{cell}\n" for name, cell in zip(names, cells, strict=True))


@pytest.mark.parametrize(
    ("header", "cells", "names"),
    [
        ("Count", [52, 14], ["Mango Gummies 100mg THC", "Pink Kush 3.5g"]),
        ("Quantity", ["12 units"], ["Joint 1g"]),
        ("Pieces", [10, 20, 10, 5, 0], ()),
        ("Units", [1, 2, 3, 4, 5, 2], ()),
        ("Count", [100] * 6, ()),
        ("Cans", [14, 37, 52, 3, 8], ()),
        ("Count", [10, 20, 5, 10, 20], ["A 2pk", "B 10 Pack", "C", "D", "E"]),
    ],
)
def test_a_count_that_may_be_stock_is_no_fact(load, header, cells, names):
    imported = load(counted(header, cells, names))
    assert imported["attributes"] == imported["size"] == [None] * len(cells)
    assert imported["Quantity_in_file" if header == "Quantity" else header] == list(map(str, cells))
    assert f"--column pack_count={header}" in imported.warnings
    chosen = load(counted(header, cells, names), columns={"pack_count": header})
    assert stated(chosen)[0] == {"pack_count": str(cells[0])}


@pytest.mark.parametrize(
    ("header", "cells", "names"),
    [
        ("Count", [7, 14, 9], ["A 7pk", "B Pack of 14", "C"]),
        ("Pieces", [10, 20, 10, 5, 1], ()),
        ("Count", ["14 pack"], ()),
        ("Pack count", [14], ()),
        ("Pouches per can", [14], ()),
    ],
)
def test_packs_are_facts_unless_the_count_is_left_empty(load, header, cells, names):
    imported = load(counted(header, cells, names))
    assert (stated(imported), imported.warnings) == ([{header: str(cell)} for cell in cells], "")
    assert load(counted(header, cells, names), columns={"pack_count": ""})["attributes"] == [None] * len(cells)


def test_stock_among_sizes_is_no_size(load):
    assert load(counted("Quantity", ["3.5g", "1g", "12 units"]))["size"] == ["3.5g", "1g", None]


def test_a_nested_count_is_of_its_parent(load):
    product = {"name": "Dune", "price": 9, "inventory": {"count": 10}, "specs": {"Count": 14}}
    assert stated(load(json.dumps([product]), suffix=".json")) == [{"Count": "14"}]
