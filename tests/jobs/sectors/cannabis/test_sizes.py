"""Weights in options' titles, in names and in stated facts."""

import json

import pytest

from tests.jobs.sectors.cannabis.support import extract, extract_all

TITLES = {
    1: "1; gram; 1-gram; Per Gram; 1 gram ($9/g)",
    3.5: "3-5; 3-5-grams; 3_5_g; 1-8-oz; 1-8th; 3-5g-1-8oz; Half Quarter; Indica / 3.5g",
    7: "7; 7-0-grams; 1-4-oz; Quarter; 2 x 1/8; 2-x-3-5g; 2 eighths",
    14: "half-o; half-ounce; 1-2-oz-14g; 0-5-oz; half-zip; Half\u2011Ounce",
    28: "28g-1oz; 1-oz-28-grams; zip; 4 x 7g; Ounce (4x7g); $90 Ounce; 28g ($3.10/gram); HHC-O 28g; 28g (7g bags)",
    56: "56g (2 ounces); two-ounces; 2 x Ounce; 1/8 lb",
    112: "QP; quarter-pound; 1-4-lb; QP (4oz); 1/4 P; 1/4 lb (28g bags); 1/4 Pound (4 x 28g)",
    224: "HP; Half a Pound; 0.5 lbs; 8-oz-1-2-lb",
    448: "pound; 1-lb; Whole Pound; 1 LB (16oz)",
}
UNCLEAR = "2-3g; 7/14g; 2 to 3g; 1-2g; 2 1/2 oz; an ounce and a half; 1 oz + 3.5g free; 14g + 14g; 2 - 28g bags"


def weights(titles, **listing):
    products, _ = extract_all([{"name": "Harbor Haze", "variant": title} | listing for title in titles.split("; ")])
    return {row["variant"]: (row["net_g"], "ambiguous_weight" in row["flags"]) for row in products}


@pytest.mark.parametrize("category", ["Flower", "Hash"])
@pytest.mark.parametrize("grams", TITLES)
def test_an_options_title_gives_its_weight(grams, category):
    found = weights(TITLES[grams], category=category)
    assert found == dict.fromkeys(found, (grams, False))


def test_a_weight_beside_an_unexplained_figure_is_null_and_flagged():
    found = weights(UNCLEAR, category="Flower", description="Comes in a 3.5g jar.")
    assert found.pop("1 oz + 3.5g free") == (3.5, False)  # the description settles which of the two it is
    assert found == dict.fromkeys(found, (None, True))


@pytest.mark.parametrize(
    ("name", "grams"),
    [
        ("Harbor Haze - $4.10/gram", None),
        ("Harbor Haze $90 an ounce", None),
        ("Harbor Haze - Pound", 448),
        ("Harbor Pound Cake", None),
        ("Harbor Pound", None),
        ("Harbor Haze QP", 112),
        ("1/4 Pound Cake", 7),
        ("9 lb Harbor 7g", 7),
        ("Harbor Haze (HP)", None),
        ("3 Quarter Harbor | 1g", 1),
        ("Harbor 41-1g", 1),
        ("Harbor 33 1/2 oz", 14),
        ("harbor-haze-3-5g", 3.5),
        ("harbor-haze-5g", None),
    ],
)
def test_a_weight_in_a_name(name, grams):
    assert extract(name=name, category="Flower")["net_g"] == grams


def test_a_names_weight_may_be_of_each_piece_that_an_option_counts():
    assert weights("2 Pack", name="Harbor Haze 3.5g", category="Flower") == {"2 Pack": (None, True)}


def test_half_of_a_concentrate_is_half_an_ounce_only_for_hash():
    options = [extract(name=f"Harbor {kind}", category=kind, variant="Half") for kind in ("Hash", "Shatter")]
    assert [option["net_g"] for option in options] == [14, None]


@pytest.mark.parametrize(
    ("facts", "variant", "column", "value"),
    [
        ({"Net weight (g)": "4.2"}, None, "net_g", 4.2),
        ({"net_g": "2"}, None, "net_g", 2),
        ({"Size": "quarter-ounce"}, None, "net_g", 7),
        ({"Weight (oz)": "1"}, "1", "net_g", 28),
        ({"Weight": "3.5g, 7g"}, "7g", "net_g", 7),
        ({"Weight (oz)": "6"}, None, "net_g", None),
        ({"Weight (kg)": "0.2"}, None, "net_g", None),
        ({"Quantity": "12"}, None, "net_g", None),
        ({"Pieces per pack": "4"}, None, "pack_count", 4),
    ],
)
def test_a_stated_size(facts, variant, column, value):
    assert (
        extract(name="Harbor Haze", category="Flower", variant=variant, attributes=json.dumps(facts))[column] == value
    )


def test_stated_servings_outrank_prose():
    facts = json.dumps({"Servings per container": "20"})
    row = extract(name="Plum Bar", category="Edibles", description="Break it into 10 servings.", attributes=facts)
    assert row["pack_count"] == 20


@pytest.mark.parametrize(
    ("name", "variant", "facts", "column", "value"),
    [
        ("Live Resin Cart", "3 Pack", {"Net Weight": "1g"}, "net_g", None),
        ("Harbor Haze Flower", "2 Pack", {"Net Weight": "3.5g"}, "net_g", None),
        ("Harbor Haze Prerolls 5pk 2.5g", "2 Pack", {}, "net_g", None),
        ("Live Resin Cart 1g", "3 Pack", {"Net Weight": "3g"}, "net_g", 3),
        ("Live Resin Cart", "3 Pack / 3g", {"Net Weight": "3g"}, "net_g", 3),
        ("Harbor Haze Prerolls 5pk", "5 Pack", {"Net Weight": "2.5g"}, "net_g", 2.5),
        ("CBD Oil", "2 Pack", {"Volume": "30ml"}, "volume_ml", None),
    ],
    ids=str,
)
def test_a_products_size_may_be_of_each_piece_that_an_option_counts(name, variant, facts, column, value):
    assert extract(name=name, variant=variant, attributes=json.dumps(facts))[column] == value
