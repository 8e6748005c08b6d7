"""What counts, and how often."""

import pandas as pd
import pytest

from tests.summaries.support import summaries

FLOWER = {"form": "flower", "dispensary_id": "a"}


def measure(rows, name, table="summary_by_form"):
    return summaries(rows)[table].query("measure == @name")


def test_delta_9_beside_thca_does_not_read_as_hemp():
    rows = [
        FLOWER | {"thc_pct": 0.5, "thca_pct": 28.0, "total_thc_pct": 25.0, "thc_basis": "delta9"},
        FLOWER | {"thc_pct": 0.5, "thca_pct": 28.0, "thc_basis": "delta9"},
        FLOWER | {"thc_pct": 21.0, "thc_basis": "unknown"},
    ]
    assert measure(rows, "thc_percent")[["n", "n_missing", "mean"]].values.tolist() == [[2, 1, 23]]


def test_infused_flower_stays_apart_even_when_it_does_not_say_so():
    rows = [
        FLOWER | {"thc_pct": 20.0, "is_infused": False},
        FLOWER | {"thc_pct": 50.0, "is_infused": True},
        FLOWER | {"thc_pct": 60.0, "is_infused": False, "flags": ["size_conflict", "probably_infused"]},
    ]
    assert measure(rows, "thc_percent")[["form", "mean"]].values.tolist() == [["flower", 20], ["infused flower", 55]]


def test_percent_and_milligrams_never_mix():
    rows = [
        FLOWER | {"thc_pct": 20.0, "thc_mg_package": 700.0},
        {"form": "edible", "thc_pct": 40.0, "thc_mg_package": 40.0},
    ]
    assert measure(rows, "thc_percent").form.tolist() == ["flower"]
    assert measure(rows, "thc_mg_package").form.tolist() == ["edible"]


@pytest.mark.parametrize(
    ("shared", "n"),
    [
        ({"menu_item_id": "1"}, 2),
        ({"menu_item_id": "1", "dispensary_id": None}, 2),
        ({"name": "Blue Dream"}, 2),
        ({"name": "Blue Dream", "dispensary_id": None}, 4),
        ({}, 4),
    ],
)
def test_price_options_count_once_where_the_rows_show_that_they_are_one_product(shared, n):
    rows = [FLOWER | shared | {"thc_pct": 30.0}] * 3 + [FLOWER | {"thc_pct": 10.0}]
    assert measure(rows, "thc_percent")[["n", "mean"]].values.tolist() == [[n, {2: 20, 4: 25}[n]]]


def test_two_stores_may_use_one_item_id():
    rows = [FLOWER | {"dispensary_id": store, "menu_item_id": "1", "thc_pct": 20.0} for store in "ab"]
    assert measure(rows, "thc_percent")[["n", "stores"]].values.tolist() == [[2, 2]]


def test_a_table_without_sale_prices_has_no_share_on_sale():
    assert measure([FLOWER | {"price": 10.0}], "on_sale").empty
    crawled = FLOWER | {"price": 10.0, "variant_id": "1", "url": "http://127.0.0.1/menu"}
    assert measure([crawled], "on_sale")["mean"].tolist() == [0]


def test_spellings_of_a_brand_or_city_are_one_group_under_the_commonest():
    spellings = [("Grön", "Las Vegas", "vape"), ("Grön", "Las Vegas", "vape"), ("GRON.", "LAS VEGAS", "edible")]
    rows = [{"brand": brand, "city": city, "form": form, "price": 9.0} for brand, city, form in spellings]
    assert summaries(rows)["brands"].values.tolist() == [["Grön", 3, 3, 0, "cannabis"]]
    assert measure(rows, "price", "summary_by_city").city.tolist() == ["Las Vegas"] * 2


def test_a_store_with_two_spellings_of_its_name_is_one_store():
    rows = [FLOWER | {"dispensary_name": name, "price": 9.0} for name in ("Oasis", "Oasis", "OASIS LLC", None)]
    assert measure(rows, "price", "summary_by_store")[["dispensary_name", "n"]].values.tolist() == [["Oasis", 4]]


def test_rows_with_no_store_city_or_brand_are_only_in_the_tables_that_need_none():
    filled = {name for name, table in summaries([{"form": "edible", "brand": "-"}]).items() if len(table)}
    assert filled == {"summary_by_form", "prevalence", "above_dose_limits"}


@pytest.mark.parametrize("rows", [[], [{"form": "accessory", "price": 5.0, "brand": "Raw", "dispensary_id": "a"}]])
def test_nothing_to_summarise(rows):
    assert all(table.empty for table in summaries(rows).values())


def test_a_blurb_does_not_take_a_claim_from_one_products_name():
    rows = [
        {"form": "edible", "description": "Made with care.", "claims": claims} for claims in (["sleep"], [], [], [])
    ]
    sleep = summaries(rows)["prevalence"].query("form == 'all' and term == 'sleep'").iloc[0]
    assert (sleep.share_of_listings, sleep.descriptions, sleep.descriptions_with) == (0.25, 1, 0)


@pytest.mark.parametrize(
    ("state", "is_medical", "above"),
    [("CA", True, 1), ("NV", None, 1), ("NV", True, None), ("OK", False, None), (None, None, 1), (None, True, None)],
)
def test_a_dose_is_compared_only_with_a_limit_that_applies(state, is_medical, above):
    rows = [{"form": "edible", "state": state, "is_medical": is_medical, "thc_mg_package": mg} for mg in (100.0, 200.0)]
    package = summaries(rows)["above_dose_limits"].query("per == 'package'").iloc[0]
    assert package.n == 2
    assert package.n_above == above if above else pd.isna(package.n_above) and pd.isna(package.share_above)
    assert ("yardstick" in str(package.source)) == (state is None and not is_medical)
