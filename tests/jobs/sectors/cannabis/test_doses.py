"""Stated facts, what milligrams are of, doses in prose, and words that only look like claims or flavors."""

import json

import pyarrow as pa
import pytest

from mapreduce_jobs.sectors.common.siblings import SHOP_KIND
from mapreduce_jobs.steps.features import add_features
from tests.jobs.sectors.cannabis.support import WORDS, cleaned, extract

DOSES = ("thc_mg_package", "thc_mg_piece", "cbd_mg_package")


def doses(**listing):
    product = extract(**listing)
    return tuple(product[column] for column in DOSES)


@pytest.mark.parametrize(
    ("name", "facts", "expected"),
    [
        ("Reed Gummies", {"THC (mg)": "200"}, (200, None, None)),
        ("Reed Gummies", {"THC": "200"}, (200, None, None)),
        ("Reed Gummies 8pk", {"THC per piece": "25"}, (200, 25, None)),
        ("Reed Gummies", {"THC per piece": "5", "THC per package": "60 mg"}, (60, 5, None)),
        ("Reed Gummies", {"Total THC": "80mg", "CBD": "160mg"}, (80, None, 160)),
        ("Reed Gummies", {"thc_mg_package": "40"}, (40, None, None)),
        ("Reed CBD Tincture", {"Strength": "900mg"}, (None, None, 900)),
        ("Reed CBD Tincture 30ml", {"CBD (mg/mL)": "20"}, (None, None, 600)),
        ("Reed CBD Tincture", {"Strength": "900mg, 1800mg"}, (None, None, None)),
        ("Reed Delta 8 Gummies", {"THC": "500mg"}, (None, None, None)),
        ("Reed Gummies", {"THC": "0.2%"}, (None, None, None)),
        ("Reed Gummies 300mg THC", {"THC per package": "200"}, (None, None, None)),
    ],
)
def test_a_label_gives_its_value_a_meaning_and_a_unit(name, facts, expected):
    assert doses(name=name, attributes=json.dumps(facts)) == expected


@pytest.mark.parametrize(
    ("facts", "column", "expected"),
    [
        ({"THC": "25%"}, "thc_pct", 25),
        ({"THC %": "21.5"}, "thc_pct", 21.5),
        ({"THC": "22"}, "thc_pct", 22),
        ({"THC (mg/g)": "245"}, "thc_pct", 24.5),
        ({"THC (%)": "18-24"}, "thc_pct_high", 24),
        ({"Potency": "25%"}, "thc_pct", 25),
        ({"Total THC": "26.1%"}, "total_thc_pct", 26.1),
        ({"THCA": "29%"}, "thca_pct", 29),
        ({"THC": "0%"}, "thc_pct", None),
        ({"THC": "High"}, "thc_pct", None),
    ],
)
def test_a_stated_potency(facts, column, expected):
    assert extract(name="Reed Haze Flower 7g", attributes=json.dumps(facts))[column] == expected


@pytest.mark.parametrize(("shop", "expected"), [("dispensary", [300, 300, 300, 300]), (None, [None, 300, 300, None])])
def test_bare_milligrams_are_thc_at_a_dispensary_or_where_the_product_is_sold_as_thc(shop, expected):
    names = ["Reed Gummies 300mg", "Reed Delta 9 Gummies 300mg", "Reed Gummies 300mg", "Night Blend THC Gummies 300mg"]
    categories = ["Edibles", "Edibles", "THC Gummies", "Edibles"]
    listings = cleaned([{"name": name, "category": category} for name, category in zip(names, categories, strict=True)])
    products, _ = add_features(listings.append_column(SHOP_KIND, pa.array([shop] * 4, pa.string())), WORDS)
    assert products["thc_mg_package"].to_pylist() == expected


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        ({"name": "Reed Gummies 400mg", "description": "20 gummies. 10mg THC and 10mg CBD each."}, (200, 10, 200)),
        ({"name": "Reed Sours 20mg THC/gummy Larch"}, (None, 20, None)),
        ({"name": "Reed THC Shot 100mg", "variant": "6 Pack"}, (600, 100, None)),
        ({"name": "Reed THC Gummies 300mg", "variant": "3 Pack"}, (None, None, None)),
        ({"name": "Reed THC Tincture", "variant": "1 x 600mg"}, (600, None, None)),
        ({"name": "Reed CBG Tincture 900mg", "category": "CBD"}, (None, None, None)),
        ({"name": "Reed Delta 9 THC-P Gummies 900mg"}, (None, None, None)),
    ],
    ids=str,
)
def test_what_a_names_milligrams_are_of(listing, expected):
    assert doses(**listing) == expected


def test_a_stated_fact_outranks_prose():
    flower = extract(name="Reed Flower", description="THC: 17%", attributes='{"THC": "23%"}')
    assert (flower["thc_pct"], flower["flags"]) == (23, ["source_overruled"])
    for facts in ('{"THC": "300mg"}', '{"THC per package": "300"}'):
        assert doses(name="Reed Brownie", description="It has 120mg of THC.", attributes=facts)[0] == 300


@pytest.mark.parametrize(
    "listing",
    [
        {"name": "Reed THCA Gummies 2500mg"},
        {"name": "Reed Gummies 2500mg", "category": "THCA Edibles"},
        {"name": "Reed Gummies 900mg", "category": "Delta 8", "description": "Each gummy has 30mg THC."},
        {"name": "Reed Delta 11 Gummies 900mg"},
        {"name": "Reed Delta Eight Gummies 900mg"},
        {"name": "Reed THC-H Gummies 900mg"},
        {"name": "Reed THC Blend Gummies 900mg"},
        {"name": "Reed THC Gummies 900mg", "description": "Made with HHC and THC-P."},
        {"name": "Reed Cubensis Capsules 300mg"},
    ],
    ids=str,
)
def test_bare_milligrams_of_something_else_are_not_thc(listing):
    assert doses(**listing) == (None, None, None)


@pytest.mark.parametrize(
    "description",
    [
        "Huit carrés de 5 mg de THC chacun.",
        "Snap off a corner for a gentle 5mg THC.",
        "Newcomers notice 5mg THC within the hour.",
        "Give 2mg CBD per 10 lbs.",
        "One trial used 600mg CBD daily.",
    ],
)
def test_prose_that_is_read_in_part_gives_no_dose(description):
    product = extract(name="Reed Chocolate Bar", description=description)
    assert [product[column] for column in DOSES] == [None] * 3
    assert "ambiguous_dose" in product["flags"]


@pytest.mark.parametrize(
    "listing",
    [
        {"name": "Reed Haze Flower (Sativa 80%)"},
        {"name": "Reed Haze Flower, Save 20%"},
        {"name": "Reed THCA Flower 27%"},
        {"name": "Reed CBD Flower", "description": "It stays within the lawful 0.3% THC."},
    ],
    ids=str,
)
def test_a_percentage_of_something_else_is_not_thc(listing):
    assert extract(**listing)["thc_pct"] is None


@pytest.mark.parametrize(
    ("listing", "claims"),
    [
        ({"name": "Painkiller Flower 7g"}, []),
        ({"name": "Insomnia Cartridge 1g"}, []),
        ({"name": "Reed Flower 7g", "description": "A cross of Migraine Kush and Haze."}, []),
        ({"name": "Pain Relief Cartridge 1g"}, ["pain"]),
        ({"name": "Sleep Cartridge 1g"}, ["sleep"]),
        ({"name": "Reed Headache Balm"}, ["pain"]),
    ],
    ids=str,
)
def test_a_cultivars_name_is_no_claim(listing, claims):
    assert extract(**listing)["claims"] == claims


@pytest.mark.parametrize(
    "listing",
    [
        {"description": "The pectin is drawn from apples."},
        {"description": "We use coconut-derived MCT."},
        {"description": "Colored with cherry juice."},
        {"description": "Additional Flavors: Lime, Coffee"},
        {"description": "You may also like our cinnamon chews."},
        {"description": "Tangy lime or cool mint flavor.", "variant": "Mint"},
        {"name": "Maple Creek Mint Gummies"},
    ],
    ids=str,
)
def test_sources_makers_and_other_flavors_give_no_flavor(listing):
    assert extract(**{"name": "Mint Gummies"} | listing)["flavors"] == ["mint"]


SERVED = {"Servings": "30", "CBD per serving": "50mg"}


@pytest.mark.parametrize(
    ("name", "listing", "facts", "expected"),
    [
        ("CBD Gummies Berry 60ct", {}, SERVED, (1500, 25)),
        ("CBD Gummies 60ct", {"variant": "Berry"}, SERVED, (1500, 25)),
        ("CBD Gummies 60ct 1500mg", {}, SERVED, (1500, 25)),
        ("CBD Gummies", {"size": "60ct"}, SERVED, (1500, 25)),
        ("CBD Capsules", {}, SERVED | {"Count": "60"}, (1500, 25)),
        ("CBD Gummies 60ct", {}, {"Serving size": "2 gummies (8g)", "CBD per serving": "50mg"}, (1500, 25)),
        ("CBD Gummies 60ct", {"description": "30 servings. 50mg CBD per serving."}, {}, (1500, 25)),
        ("CBD Gummies 30ct", {}, SERVED, (1500, 50)),
        ("CBD Gummies 30ct", {}, SERVED | {"Serving size": "4 g"}, (1500, 50)),
        ("CBD Gummies", {"variant": "120ct"}, SERVED, (None, None)),
        ("CBD Oil", {"variant": "2 Pack"}, SERVED, (None, None)),
        ("CBD Seltzer 4pk", {}, {"Servings": "2", "CBD per serving": "10mg"}, (None, None)),
    ],
    ids=str,
)
def test_a_serving_is_no_piece_where_their_numbers_differ(name, listing, facts, expected):
    product = extract(name=name, attributes=json.dumps(facts), **listing)
    assert (product["cbd_mg_package"], product["cbd_mg_piece"]) == expected


@pytest.mark.parametrize(
    ("name", "variant", "facts", "expected"),
    [
        ("CBD Oil 30ml", "2 Pack", {"Strength": "1000mg"}, (None, None)),
        ("CBD Oil 30ml", "2 Pack", {"Pack size": "2 Pack", "CBD": "1000mg"}, (None, None)),
        ("CBD Oil 30ml", "2 Pack", {"CBD per bottle": "1000mg"}, (None, None)),
        ("CBD Oil 30ml", "2 Pack", {"CBD (mg/mL)": "20"}, (None, None)),
        ("CBD Oil", "2 Pack", {"Size": "1000mg"}, (None, None)),
        ("CBD Gummies", "2 Pack", {"Count": "30", "CBD per gummy": "25mg"}, (None, 25)),
        ("CBD Gummies", "30ct", {"CBD per package": "750mg", "CBD per gummy": "25mg"}, (750, 25)),
        ("CBD Gummies", "30ct / 750mg", {"Strength": "750mg"}, (750, 25)),
    ],
    ids=str,
)
def test_a_products_milligrams_are_not_shared_among_an_options_packages(name, variant, facts, expected):
    product = extract(name=name, variant=variant, attributes=json.dumps(facts))
    assert (product["cbd_mg_package"], product["cbd_mg_piece"]) == expected


@pytest.mark.parametrize(
    ("name", "facts", "expected"),
    [
        ("CBD Tincture 30ml", {"Dosage": "25mg"}, None),
        ("CBD Tincture 30ml", {"Dose (mg)": "25"}, None),
        ("CBD Tincture 30ml", {"Dose": "25mg CBD"}, None),
        ("CBD Tincture 30ml", {"Dosage": "25mg", "Strength": "750mg"}, 750),
        ("CBD Gummies 30ct", {"Dosage": "50mg per day"}, None),
        ("CBD Gummies 30ct", {"Dosage": "25mg per gummy"}, 750),
    ],
    ids=str,
)
def test_a_dose_alone_is_no_total(name, facts, expected):
    assert extract(name=name, attributes=json.dumps(facts))["cbd_mg_package"] == expected


def test_a_potency_field_is_not_shared_among_an_options_packages():
    product = extract(name="CBD Oil 30ml", variant="2 Pack", cbd=1000, cbd_unit="mg")
    assert (product["cbd_mg_package"], product["cbd_mg_piece"]) == (None, None)


@pytest.mark.parametrize(("description", "package"), [("Dosage: 25mg", None), ("Contains 25mg", 25)])
def test_a_described_dosage_is_not_what_the_bottle_holds(description, package):
    assert extract(name="CBD Tincture 30ml", description=description)["cbd_mg_package"] == package
