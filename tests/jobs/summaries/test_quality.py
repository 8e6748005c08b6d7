import pandas as pd
import pytest

from tests.jobs.summaries.support import random_products, summaries, summary_tables


def menu(store, n=20, **values):
    flower = {"form": "flower", "net_g": 1.0, "price": 10.0, "price_per_g": 10.0, "currency": "USD"}
    return [flower | {"dispensary_id": store, "name": f"{values} {at}"} | values for at in range(n)]


def quality(*menus):
    return summaries([row for rows in menus for row in rows])["quality_by_store"].set_index("dispensary_id")


def reasons(*menus):
    table = quality(*menus)
    assert table["stands_out"].equals(table["reasons"].notna())
    return table["reasons"].dropna().to_dict()


def test_each_share_has_its_own_listings():
    row = quality(
        menu("a", 4),
        menu("a", 2, net_g=None, flags=["ambiguous_weight"]),
        menu("a", 2, form="edible", net_g=None, cbd_mg_package=50.0, flags=["thc_assumed"]),
        menu("a", 2, form="other", net_g=None),
        menu("a", 9, form="accessory"),
    ).loc["a"]
    assert row[["listings", "share_other", "share_missing_size", "share_flagged"]].tolist() == [10, 0.2, 0.25, 0.2]


def test_a_sector_says_what_a_size_is():
    nicotine = {"sector": "nicotine", "net_g": None}
    row = quality(
        menu("a", 1, form="disposable", puffs=600, **nicotine),
        menu("a", 3, form="oral", **nicotine),
        menu("a", 5, form="device", **nicotine),
    ).loc["a"]
    assert row[["listings_sizable", "listings_missing_size"]].tolist() == [4, 3]
    assert pd.isna(quality(menu("a", form="other")).loc["a", "share_missing_size"])


@pytest.mark.parametrize(
    ("values", "enough", "words"),
    [
        ({"form": "other"}, 5, "5 of 20 listings have the form other"),
        ({"net_g": None}, 10, "10 of 20 sizes are missing"),
        ({"flags": ["size_conflict"]}, 10, "10 of 20 listings are flagged"),
    ],
)
def test_a_share_stands_out_from_its_limit_up_and_with_enough_rows(values, enough, words):
    at_limit = menu("a", enough, **values) + menu("a", 20 - enough)
    below = menu("b", enough - 1, **values) + menu("b", 21 - enough)
    assert reasons(at_limit, below, menu("small", 19, **values)) == {"a": words}


def test_a_median_stands_out_either_way_and_a_large_store_does_not_set_the_runs():
    usual = [menu(store) for store in "abc"]
    odd = menu("dear", 500, price_per_g=30.0), menu("cheap", price_per_g=2.0), menu("few", 19, price_per_g=90.0)
    assert reasons(*usual, *odd) == {
        "dear": "the median price_per_g of flower is 30.00 against 10.00",
        "cheap": "the median price_per_g of flower is 2.00 against 10.00",
    }
    assert reasons(menu("a"), menu("b", price_per_g=1.0)) == {}


@pytest.mark.parametrize("terms", [{"currency": "JPY"}, {"tax_basis": "included"}, {"is_medical": True}])
def test_prices_are_compared_on_the_same_terms_and_strengths_on_any(terms):
    usual = [menu(store, thc_pct=21.0) for store in "abc"]
    assert reasons(*usual, menu("d", price_per_g=900.0, thc_pct=2.0, **terms)) == {
        "d": "the median thc_percent of flower is 2.00 against 21.00"
    }


def test_larger_packages_are_no_reason():
    edibles = [menu(store, form="edible", thc_mg_package=mg) for store, mg in {"a": 100, "b": 100, "c": 900}.items()]
    assert reasons(*edibles) == {}


def test_the_table_does_not_depend_on_how_the_rows_are_dealt():
    products = random_products(1500)
    whole = summary_tables(products)["quality_by_store"]
    assert len(whole) == 6
    assert summary_tables(products, batch_rows=500, reducers=3)["quality_by_store"] == whole
