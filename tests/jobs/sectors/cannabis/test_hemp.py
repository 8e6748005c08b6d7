"""Hemp's figures, and a THC that is named only to be denied, give no THC."""

import pyarrow as pa
import pytest

from mapreduce_jobs.sectors.common.siblings import SHOP_KIND
from mapreduce_jobs.steps.features import add_features
from mapreduce_jobs.steps.row_sectors import survey_stores
from tests.jobs.sectors.cannabis.support import WORDS, cleaned
from tests.jobs.support import listings

POTENCY = '{"Potency": "17%"}'
DENIALS = ["Zero THC", "Non-THC", "No THC", "THC-Free", "without THC", "0% THC", "0mg THC", "(<0.3% THC)", "THC <0.3%"]


def in_shop(kind, **listing):
    table = cleaned([listing]).append_column(SHOP_KIND, pa.array([kind]))
    return add_features(table, WORDS)[0].to_pylist()[0]


@pytest.mark.parametrize(
    "listing",
    [
        {"name": "Hemp Flower Lifter 7g"},
        {"name": "White Whale CBG Flower"},
        {"name": "Lifter 7g", "category": "CBD Flower"},
        {"name": "Lifter 7g", "category": "Hemp Flower"},
        {"name": "Lifter 7g", "category": "THCA Flower"},
        {"name": "Lifter Flower 7g", "brand": "Ridge Hemp Co"},
        {"name": "Lifter CBD Flower 7g", "description": "For those who avoid THC."},
        {"name": "Lifter Flower 7g", "description": "Less than 0.3% THC."},
    ],
    ids=str,
)
def test_hemps_potency_is_not_thc(listing):
    assert in_shop("dispensary", **listing, attributes=POTENCY)["thc_pct"] is None
    assert in_shop("dispensary", **listing | {"name": listing["name"] + " - 17.2%"})["thc_pct"] is None


@pytest.mark.parametrize(
    ("shop", "name", "expected"),
    [("dispensary", "Alien Dog Flower 7g", 17), ("other", "Lifter Flower 7g", None), ("other", "THC Flower 7g", 17)],
)
def test_a_bare_potency_is_thc_at_a_dispensary_or_where_the_product_is_sold_as_thc(shop, name, expected):
    assert in_shop(shop, name=name, attributes=POTENCY)["thc_pct"] == expected


@pytest.mark.parametrize("shop", ["dispensary", "other"])
@pytest.mark.parametrize("denial", DENIALS)
def test_a_denial_of_thc_gives_no_dose_of_it(shop, denial):
    for listing in (
        {"name": f"{denial} Gummies 750mg"},
        {"name": f"Gummies {denial} 750mg"},
        {"name": f"Gummies 750mg {denial}"},
        {"name": "Gummies 300mg", "category": f"{denial} Gummies"},
    ):
        assert not in_shop(shop, **listing)["thc_mg_package"], listing


@pytest.mark.parametrize("shop", ["dispensary", "other"])
@pytest.mark.parametrize(
    ("name", "thc", "cbd"),
    [
        ("Zero THC Gummies 750mg", None, None),
        ("Non-THC Gummies 750mg", None, None),
        ("Full Spectrum Oil 1000mg (<0.3% THC)", None, None),
        ("CBD Tincture 1000mg (<0.3% THC)", None, 1000),
        ("Delta 9 Gummies 100mg (<0.3% THC)", 100, None),
        ("Gummies 100mg THC (0.2% THC)", 100, None),
        ("Zero Sugar THC Gummies 100mg", 100, None),
    ],
)
def test_milligrams_are_of_what_is_not_denied(shop, name, thc, cbd):
    product = in_shop(shop, name=name)
    assert (product["thc_mg_package"], product["cbd_mg_package"]) == (thc, cbd)


@pytest.mark.parametrize(
    ("shop", "name", "expected"),
    [
        ("other", "Live Resin Gummies 7000mg 20ct", (None, None)),
        ("other", "Live Resin Gummies 7000mg", (None, None)),
        ("other", "Live Resin Gummies 20ct, 350mg each", (None, None)),
        ("other", "Live Resin Gummies 20ct, 10mg each", (200, 10)),
        ("dispensary", "Live Resin Gummies 1000mg 10ct", (1000, 100)),
    ],
)
def test_outside_a_dispensary_a_category_labels_only_what_hemp_could_hold(shop, name, expected):
    product = in_shop(shop, name=name, category="THC Gummies")
    assert (product["thc_mg_package"], product["thc_mg_piece"]) == expected


@pytest.mark.parametrize(
    ("words", "is_dispensary"),
    [(denial, False) for denial in DENIALS] + [("10mg THC", True), ("5.0mg THC", True), ("24% THC 0.3% CBD", True)],
)
def test_denials_count_against_a_dispensary(words, is_dispensary):
    names = [f"CBD Oil 500mg {words}", f"CBD Gummies 300mg {words}", "Relief Cream 1000mg", "Sleep Gummies 750mg 30ct"]
    table = listings(*({"name": name, "dispensary_id": "a", "platform": "shopify"} for name in names))
    assert (survey_stores(lambda _: [table]).kinds["a"] == "dispensary") == is_dispensary
