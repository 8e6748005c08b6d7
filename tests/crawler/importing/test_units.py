"""A number is read with its unit, wherever that stands, or not at all."""

import pytest

from leafly_crawler.importing.tables.cells import money, potency


def said(readings, column):
    return dict(readings.beside) | ({column: readings.american} if readings.has_value else {})


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("$18 each", {"price": 18}),
        ("£4.50", {"price": 4.5, "currency": "GBP"}),
        ("NZ$ 12", {"price": 12, "currency": "NZD"}),
        ("12.00 CAD", {"price": 12, "currency": "CAD"}),
        ("Price: $7", {"price": 7}),
        ("50¢", {"price": 0.5}),
        ("$12⁵⁰", {"price": 12.5}),
        ("$40 / 7g", {"price": 40, "size": "7g"}),
        ("3.5g - $22", {"price": 22, "size": "3.5g"}),
        ("$22 (1/8 oz)", {"price": 22, "size": "1/8 oz"}),
        ("$20.00\n$14.00", {"price": 20, "sale_price": 14}),
        ("Sale price $14 Regular price $20", {"price": 20, "sale_price": 14}),
        ("$20.00 Original price was: $20.00.$14.00Current price is: $14.00.", {"price": 20, "sale_price": 14}),
        ("$9 to $30", {"price_low": 9, "price_high": 30}),
        ("From $8.50", {"price_low": 8.5}),
        *[(cell, {}) for cell in ("$14 $20", "$9/g", "$9 per gram", "3 for $20", "3/$20", "$5 off", "Save $5")],
        *[(cell, {}) for cell in ("20%", "$30 20", "€5 £4", "20 14", "$30/$20/$9")],
    ],
)
def test_prices(cell, expected):
    assert said(money(cell), "price") == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Total THC: 21.2%", {"thc": 21.2, "thc_unit": "percent"}),
        ("100mg THC", {"thc": 100, "thc_unit": "mg"}),
        ("CBD 1% | THC 19%", {"thc": 19, "thc_unit": "percent"}),
        ("1% CBD, 19% THC", {"thc": 19, "thc_unit": "percent"}),
        ("15 to 20 %", {"thc_low": 15, "thc_high": 20, "thc_unit": "percent"}),
        ("< 2 mg", {"thc_high": 2, "thc_unit": "mg"}),
        *[(cell, {}) for cell in ("THCA 25%", "CBD: 4%", "10mg each", "1:1", "20% - 5mg", "22-18%", ">20%")],
    ],
)
def test_potencies(cell, expected):
    assert said(potency(cell, "thc"), "thc") == expected


@pytest.mark.parametrize(
    ("content", "sizes"),
    [
        ("name,weight,unit\na,1,oz\nb,2,g\n", ["1 oz", "2 g"]),
        ("name,size,UOM\na,1,ounce\nb,2,each\n", ["1 ounce", "2 each"]),
        ("name,Weight (oz)\na,1\nb,0.5\n", ["1 oz", "0.5 oz"]),
        ("name,weight_grams\na,1\nb,2\n", ["1 g", "2 g"]),
        ("name,Size\n,oz\na,1\nb,2\n", ["1 oz", "2 oz"]),
        ("name,Qty,Unit\na,1,oz\nb,14,each\n", ["1 oz", None]),
        ("name,quantity\na,3.5g\nb,1/8 oz\n", ["3.5g", "1/8 oz"]),
        ("name,weight\na,3.5\nb,1\n", ["3.5", "1"]),
        ("name,Unit\na,3.5g\nb,each\n", ["3.5g", "each"]),
        ("name,quantity\na,14\nb,7\n", [None, None]),
        ("name,Qty,Unit\na,14,each\nb,7,each\n", [None, None]),
        ("name,weight\na,1\nb,0.5\n", [None, None]),
        ("name,Weight (kg)\na,0.1\nb,0.2\n", [None, None]),
        ("name,Weight (g),Width,Height\na,40,1,1\nb,55,1,1\n", [None, None]),
        ("name,Weight (g)\na 3.5g,28\nb 1g,14\n", [None, None]),
        ("name,size\na,0.125\nb,1\n", [None, None]),
        ("name,size\na,Jan-08\nb,7g\n", [None, "7g"]),
    ],
)
def test_sizes(load, content, sizes):
    imported = load(content)
    assert (imported["size"], imported["quantity"]) == (sizes, [None, None])
    assert sizes[0] or imported.warnings


@pytest.mark.parametrize(
    ("content", "units", "price", "currency"),
    [
        ("name,price_cents\na,1250\n", {}, 12.5, None),
        ("name,priceInCents\na,1250\n", {}, 12.5, None),
        ("name,price\na,1250\n", {"price": "cents"}, 12.5, None),
        ("name,prices.price,prices.currency_minor_unit,prices.currency_code\na,1250,2,GBP\n", {}, 12.5, "GBP"),
        ("name,Price CAD\na,12\n", {}, 12, "CAD"),
        ("name,price,currency\na,12,eur\n", {}, 12, "EUR"),
        ('name,price\na,"12,50 €"\n', {}, 12.5, "EUR"),
        ("name,Price ($)\na,12\n", {}, 12, None),
    ],
)
def test_cents_and_currencies(load, content, units, price, currency):
    imported = load(content, units=units)
    assert (imported["price"], imported["currency"], imported.warnings) == ([price], [currency], "")


def test_a_column_of_cents_is_flagged_until_its_unit_is_stated(load):
    content = "name,price,sale_price\na,2800,2000\nb,600,\nc,,\n"
    imported = load(content)
    assert imported["import_flags"] == [["implausible_price"], ["implausible_price"], None]
    assert "--unit price=cents" in imported.warnings
    assert load(content, units={"price": "cents"})["sale_price"] == [20, None, None]
    assert "import_flags" not in load(content, units={"price": "dollars"}).table.column_names


def test_fractions_are_asked_about_and_hemp_is_not(load):
    content = "name,thc,cbd\na,0.214,0.01\nb,0.8,\n"
    imported = load(content)
    assert (imported["thc"], imported["cbd"]) == ([None, None], [None, None])
    assert "--unit thc=fraction --unit cbd=fraction" in imported.warnings
    stated = load(content, units={"thc": "fraction", "cbd": "fraction"})
    assert (stated["thc"], stated["cbd"], stated["thc_unit"]) == ([21.4, 80], [1, None], ["percent"] * 2)
    mixed = load("name,thc\na,0.2\nb,100\n", units={"thc": "fraction"})
    assert (mixed["thc"], mixed["thc_unit"]) == ([20, 100], ["percent", None])
    assert load("name,thc,cbd\na,0.2,14\n")["thc"] == [0.2]


def test_each_unit_column_belongs_to_the_figures_beside_it(load):
    imported = load("name,THC,Unit,CBD,Unit,Size,Unit\na,100,mg,2,%,1,oz\n")
    assert [imported[column] for column in ("thc_unit", "cbd_unit", "size")] == [["mg"], ["%"], ["1 oz"]]


def test_what_is_paid_beside_a_higher_regular_price_is_a_sale(load):
    imported = load("name,price,regular_price\na,20,25\nb,20,20\nc,20,\nd,,25\n")
    assert (imported["price"], imported["sale_price"]) == ([25, 20, 20, 25], [20, None, None, None])
