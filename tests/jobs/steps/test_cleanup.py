from datetime import UTC, datetime
from itertools import permutations

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mapreduce_jobs.steps.cleanup import clean_listings
from mapreduce_jobs.steps.plain_text import plain_column, plain_text
from mapreduce_jobs.steps.products import CLEAN_FLAGS
from mapreduce_jobs.steps.rejects import split_duplicates, split_unusable
from tests.jobs.support import listings

BLURB = "Our family has grown with care on the same hillside for three generations, and it shows."


def cleaned(**row):
    return clean_listings(listings({"name": "Pine Haze"} | row)).to_pylist()[0]


@pytest.mark.parametrize(
    ("served", "plain"),
    [
        ("Live Sugarâ„¢ â€“ Â½ oz", "Live Sugar™ – ½ oz"),
        ("Glowâ„¢ is small batch.Â", "Glow™ is small batch."),
        ("Crème brûlée, Piña, Ângela", "Crème brûlée, Piña, Ângela"),
        ("<p>2mg of THC</p><p>4mg of CBN</p>", "2mg of THC\n4mg of CBN"),
        ("<b>2mg THC</b><b>4mg CBN</b>", "2mg THC 4mg CBN"),
        ("Tastes of <em>lemon</em>, pine", "Tastes of lemon, pine"),
        ("&lt;0.3% THC and &gt;20% CBD", "<0.3% THC and >20% CBD"),
        ("<0.3% THC <Indoor> >20% CBD", "<0.3% THC <Indoor> >20% CBD"),
        ("&lt;p&gt;Salt &amp;amp; lime&lt;/p&gt;", "Salt & lime"),
        ("<style>p {margin: 5%}</style>Smooth<!-- 90% THC -->", "Smooth"),
        ('<a href="https://lab.example/a?x=1&copy=2">Lab result</a>', "Lab result (https://lab.example/a?x=1&copy=2)"),
        ("one\u00a0 two\u200b\tthree\r\n\r\nfour 🍋", "one two three\nfour 🍋"),
        (" <p> </p> ", None),
    ],
)
def test_text_becomes_plain(served, plain):
    assert plain_text(served) == plain


@given(st.lists(st.none() | st.text() | st.text("ab <>/p&;\n\t#1Â’é\u0301")), st.booleans())
def test_skipping_plain_text_changes_nothing(texts, one_line):
    column = pa.chunked_array([texts], pa.string())
    expected = [None if text is None else plain_text(text, one_line=one_line) for text in texts]
    assert plain_column(column, one_line=one_line).to_pylist() == expected


def test_categories_units_and_states_get_one_spelling():
    row = cleaned(category="Pre-Rolls", thc_unit="%", cbd_unit="MG", thca_unit="ppm", state="new mexico")
    assert (row["category"], row["source_category"]) == ("preroll", "Pre-Rolls")
    assert (row["thc_unit"], row["cbd_unit"], row["thca_unit"], row["state"]) == ("percent", "mg", "ppm", "NM")


@pytest.mark.parametrize(
    ("price", "sale", "kept_sale", "flags"),
    [
        (30, 22.5, 22.5, []),
        (30, 0, None, []),
        (30, 30, None, []),
        (None, None, None, []),
        (0.01, None, None, ["placeholder_price"]),
        (0, None, None, ["placeholder_price"]),
        (9999, None, None, ["placeholder_price"]),
        (30, 0.01, None, ["placeholder_sale_price"]),
        (0, 20, None, ["placeholder_price", "sale_above_price"]),
    ],
)
def test_prices_that_are_not_offers_are_flagged(price, sale, kept_sale, flags):
    row = cleaned(price=price, sale_price=sale)
    assert (row["price"], row["sale_price"], row["flags"]) == (price, kept_sale, flags)
    assert set(flags) <= set(CLEAN_FLAGS)


def test_a_number_that_is_not_finite_is_null():
    row = cleaned(price=float("inf"), thc=float("nan"))
    assert (row["price"], row["thc"]) == (None, None)


@pytest.mark.parametrize(
    ("names", "categories", "stores", "origin"),
    [(12, 2, 1, "brand_blurb"), (25, 1, 1, "brand_blurb"), (12, 1, 1, "menu"), (40, 2, 40, "menu")],
)
def test_a_text_on_many_products_of_one_store_is_a_blurb(names, categories, stores, origin):
    shared = {"description": BLURB, "description_origin": "menu"}
    rows = [
        shared
        | {"name": f"Product {n}", "category": ["Flower", "Edible"][n % categories], "dispensary_id": f"{n % stores}"}
        for n in range(names)
    ]
    assert set(clean_listings(listings(*rows))["description_origin"].to_pylist()) == {origin}


def test_the_newest_copy_wins_in_any_order():
    times = [None, datetime(2026, 1, 1, tzinfo=UTC), datetime(2026, 1, 2, tzinfo=UTC)]
    copies = [{"listing_id": "a", "price": 30 - n, "fetched_at": time} for n, time in enumerate(times)]
    for order in permutations([*copies, {"listing_id": "b", "price": 1}]):
        kept, dropped = split_duplicates(listings(*order), "listing_id")
        assert sorted(kept["price"].to_pylist()) == [1, 28]
        assert sorted(dropped["price"].to_pylist()) == [29, 30]


def test_a_tie_is_not_settled_by_order():
    copies = [{"listing_id": "a", "deal_days": [day]} for day in ("monday", "friday")]
    first, second = (split_duplicates(listings(*order), "listing_id")[0] for order in permutations(copies))
    assert first == second


def test_a_row_without_text_or_id_is_rejected_whole():
    usable, rejects = split_unusable(
        listings({"name": " ", "price": 12}, {"description": "Only this"}, {"listing_id": None, "name": "Lost"})
    )
    assert usable["description"].to_pylist() == ["Only this"]
    assert rejects["reason"].to_pylist() == ["no name and no description", "no listing_id"]
    assert '"price": 12' in rejects["record"][0].as_py()


def test_spellings_of_a_text_that_meet_by_chance_do_not_add_up_to_a_blurb():
    rows = [{"name": f"Product {n}", "description": BLURB + " " * (n % 2)} for n in range(30)]
    assert set(clean_listings(listings(*rows))["description_origin"].to_pylist()) == {None}


def test_a_short_text_that_many_products_share_is_their_own():
    rows = [
        {"name": f"Cultivar {n}", "description": "0.5g each, 2-pack", "description_origin": "menu"} for n in range(30)
    ]
    assert set(clean_listings(listings(*rows))["description_origin"].to_pylist()) == {"menu"}
