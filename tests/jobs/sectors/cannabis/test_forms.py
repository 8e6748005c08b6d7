"""Forms as mail-order, hemp and smoke shops write them."""

import json

import pytest

from tests.jobs.sectors.cannabis.support import extract, extract_all

SHARED_SHELF = "THCA: Flower, Carts & Vapes"

# The category, the name, the price option and the form.
CASES = [
    # A category of several forms decides nothing, and rules out the others.
    (SHARED_SHELF, "Otter THCA Flower 7g", None, "flower"),
    (SHARED_SHELF, "Otter THCA Disposable 3g", None, "vape"),
    (SHARED_SHELF, "Otter THCA Diamonds 2g", None, "concentrate"),
    (SHARED_SHELF, "Otter Reserve", "3.5g", "flower"),
    ("Tinctures/Topicals", "Otter CBD Drops", None, "tincture"),
    ("Tinctures/Topicals", "Otter CBD Cream", None, "topical"),
    ("Tinctures/Topicals", "Otter Calm 500mg", None, "other"),
    ("Vapes & Accessories", "Tide Pool Vape Pen", None, "vape"),
    ("Vapes & Concentrates", "Tide Pool Pen", None, "vape"),
    ("Flower & Pre-Rolls", "Tide Pool", None, "flower"),
    ("Oil", "Otter CBD 500mg", None, "tincture"),
    ("Oil", "Tide Pool 1g", None, "concentrate"),
    ("Oil", "Cotton Candy 500mg CBD", None, "tincture"),
    ("Capsules and Oils", "Tide Pool Oil 2ml", None, "concentrate"),
    (None, "Otter Hemp Flower Oil 30ml", None, "tincture"),
    # Tags come in any order, among promotions and makers.
    ("Sale, Vapes & Cartridges, Concentrates", "Tide Pool", None, "vape"),
    ("Concentrates, Sale, Vapes & Cartridges", "Tide Pool", None, "vape"),
    ("Candies, Edibles, Otter Extracts", "Plum Melts 80mg (Otter Extracts)", None, "edible"),
    ("Accessories, Extracts", "Otter Slim Vape", None, "accessory"),
    ("Accessories, Edibles", "Otter THC Capsules", None, "capsule"),
    # Grades, strain types and lineage point to flower, where nothing else gives a form.
    ("AAAA", "Chocolate Tide", "1g", "flower"),
    ("Indica, Sale", "Tide Pool", None, "flower"),
    ("Cannabis", "Tide Mist", "1g", "flower"),
    ("Hybrid", "Gummy Bears", "1g", "flower"),
    ("Indica", "Plum Cooler", "1 oz", "flower"),
    ("Sativa", "Plum Spritzer Smalls", "2 oz", "flower"),
    ("Sativa", "Plum Spritzer 10mg", "2 oz", "beverage"),
    (None, "Tide Pool 70% Sativa", "1g", "flower"),
    ("Indica", "Tide Pool Kief", "3.5g", "concentrate"),
    ("Sativa", "Plum Bunnies 100mg", None, "edible"),
    # Words that are about something else.
    (None, "Tide Pool (Gelato x Seltzer)", "7g", "flower"),
    (None, "Tide Pool (Joints x 2)", None, "preroll"),
    (None, "Hash Harbor", "3.5g", "flower"),
    ("Flower", "Lemon Hash", "1g", "flower"),
    ("Drinks", "Liquid Joint", None, "beverage"),
    # The head noun outranks its modifiers.
    (None, "Harbor Gold Hash", "28g", "concentrate"),
    (None, "Hash - Harbor Gold", None, "concentrate"),
    (None, "Lime Rosin Caramels", None, "edible"),
    (None, "Live Resin Cookies 1g", None, "concentrate"),
    (None, "Tide Pool Distillate Pen", None, "vape"),
    (None, "Otter CBD E-Liquid 30ml 500mg", None, "vape"),
    (None, "Otter CBD Honey", None, "edible"),
    (None, "Otter THCA Wedding Cake", None, "other"),
    # Hardware is an accessory unless something shows oil in it.
    ("Vaping", "Otter Pocket Vaporizer", None, "accessory"),
    ("Vaping", "Otter Dual Coil", None, "accessory"),
    ("Vaping", "Otter CBD Vaporizer", None, "vape"),
    ("Vaping", "Tide Pool Indica Vaporizer", None, "vape"),
    ("Vaping", "Tide Pool Vaporizer", "0.5g", "vape"),
    # Other drugs.
    ("Magic Mushrooms", "Golden Tide", "3.5g", "other"),
    ("Edibles, Mushrooms", "Moon Gummies 3000mg", None, "other"),
    ("Edibles", "Amanita Gummies 500mg", None, "other"),
    ("Edibles", "Amanita Gummies 10mg THC", None, "edible"),
    ("Edibles & Mushrooms", "Peach Gummies 100mg", None, "edible"),
    ("Flower", "Mushroom Cake 3.5g", None, "flower"),
    ("Gear", "Amanita Gummies 500mg", None, "other"),
    (None, "Amanita Hand Pipe", None, "accessory"),
]


@pytest.fixture(scope="module")
def forms():
    """Each case is a shop of its own, so that it has no siblings to learn from."""
    listings = [
        {"category": category, "name": name, "variant": variant, "dispensary_id": str(number)}
        for number, (category, name, variant, _) in enumerate(CASES)
    ]
    return [product["form"] for product in extract_all(listings)[0]]


@pytest.mark.parametrize("number", range(len(CASES)), ids=[f"{case[0]}: {case[1]}" for case in CASES])
def test_form(number, forms):
    assert forms[number] == CASES[number][-1]


@pytest.mark.parametrize(
    ("category", "stated", "form"),
    [(None, "Shatter", "concentrate"), ("Edibles", "Drink", "beverage"), ("Vapes", "Indica", "vape")],
)
def test_a_stated_type_counts_like_a_category(category, stated, form):
    assert extract(name="Tide Pool", category=category, attributes=json.dumps({"Type": stated}))["form"] == form


def test_a_category_of_infused_flower_says_that_it_is_infused():
    assert extract(name="Tide Pool 3.5g", category="Flower", subcategory="Infused Flower")["is_infused"]


@pytest.mark.parametrize(
    ("listing", "rule"),
    [
        ({"name": "Tide Pool", "category": "Flower"}, "form_term"),
        ({"name": "Tide Pool Shatter"}, "form_term"),
        ({"name": "Tide Pool Sugar 1g"}, "form_hinted"),
        ({"name": "Tide Pool", "category": "AAA"}, "form_from_figures"),
        ({"name": "Tide Pool", "category": "Tinctures & Topicals"}, "form_unknown"),
    ],
)
def test_the_evidence_tells_how_sure_a_form_is(listing, rule):
    assert [line["rule"] for line in extract_all([listing])[1] if line["column"] == "form"] == [rule]


@pytest.mark.parametrize(
    ("name", "form"), [("Otter Vapes Tide Pool Shatter 1g", "concentrate"), ("Otter Vapes Live Resin Vape 1g", "vape")]
)
def test_a_word_of_the_brand_gives_way(name, form):
    assert extract(name=name, brand="Otter Vapes")["form"] == form


def test_a_cultivars_description_makes_no_flower_of_what_is_too_strong():
    listing = {"name": "Tide Pool 1g", "description": "A classic strain.", "thc_unit": "percent"}
    assert [extract(**listing, thc=thc)["form"] for thc in (22, 88)] == ["flower", "other"]
