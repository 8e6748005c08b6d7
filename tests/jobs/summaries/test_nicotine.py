import pytest

from tests.jobs.summaries.support import summaries

LIQUID = {"sector": "nicotine", "form": "e_liquid", "dispensary_id": "a"}


def test_strengths_count_alike_as_rows_or_as_a_list():
    as_rows = [LIQUID | {"name": "Plum", "nicotine_mg_ml_offered": [mg], "liquid_ml": 60.0} for mg in (0, 3, 6, 6)]
    as_list = LIQUID | {"name": "Plum", "dispensary_id": "b", "nicotine_mg_ml_offered": [0, 3, 6], "liquid_ml": 30.0}
    table = summaries([*as_rows, as_list, LIQUID | {"name": "Lime"}])["summary_by_store"].set_index("measure")
    assert table.loc["nicotine_mg_ml", ["n", "n_missing", "mean"]].values.tolist() == [[3, 1, 3], [3, 0, 3]]
    assert table.loc["liquid_ml", ["n", "mean"]].values.tolist() == [[1, 60], [1, 30]]


def test_each_strength_on_offer_has_its_share_of_the_choices():
    rows = [LIQUID | {"nicotine_mg_ml_offered": offered} for offered in ([0, 3], [3, 6], [])]
    choices = summaries(rows)["choices"]
    assert choices[["value", "n_at", "n", "share"]].values.tolist() == [
        [0, 1, 4, 0.25],
        [3, 2, 4, 0.5],
        [6, 1, 4, 0.25],
    ]


def test_shares_of_strengths_are_among_the_products_that_state_one():
    rows = [LIQUID | {"nicotine_mg_ml_offered": offered} for offered in ([0, 20], [25, 50], [35], [], None)]
    shares = summaries(rows)["prevalence"].query("form == 'all' and kind.str.startswith('offered')").set_index("kind")
    assert set(shares["products"]) == {3}
    assert shares["products_with"].to_dict() == {
        "offered_nicotine_free": 1,
        "offered_above_20_mg_ml": 2,
        "offered_50_mg_ml_or_more": 1,
    }


def test_each_form_has_the_measures_that_suit_it():
    rows = [LIQUID | {"form": form} for form in ("disposable", "oral", "device", "accessory")]
    tables = summaries(rows)
    per_package = {"nicotine_mg_package", "price", "price_per_100mg_nicotine"}
    assert tables["summary_by_form"].groupby("form")["measure"].agg(set).to_dict() == {
        "disposable": {"nicotine_mg_ml", "liquid_ml", "puffs", "price_per_ml", *per_package},
        "oral": {"nicotine_mg_piece", *per_package},
        "device": {"price"},
    }
    assert tables["above_dose_limits"].empty
    assert tables["summary_by_size"].empty


@pytest.mark.parametrize(
    ("kind", "term", "having"),
    [
        ("flavors", "any", 5),
        ("flavors", "tobacco", 2),
        ("non_tobacco_flavor", "any", 3),
        ("non_tobacco_non_menthol_flavor", "any", 3),
        ("cooling_without_menthol", "any", 1),
        ("is_synthetic", "any", 0),
    ],
)
def test_shares(kind, term, having):
    flavors = [["tobacco"], ["tobacco", "sweet"], ["unflavored"], ["fruit", "cooling"], ["menthol", "cooling"], None]
    rows = [LIQUID | {"flavors": classes} for classes in flavors] + [LIQUID | {"form": "device"}]
    row = summaries(rows)["prevalence"].set_index(["kind", "form", "term"]).loc[kind, "all", term]
    assert (row.listings, row.listings_with) == (6, having)
