"""A row is read beside its product's other options, and in its shop."""

import json
import random
from collections import defaultdict

import pyarrow as pa
import pytest

from leafly_crawler.provenance import cautions
from mapreduce_jobs.process import process_run
from mapreduce_jobs.runtime.engine.flow import Flow, JobPlan
from mapreduce_jobs.runtime.launcher import Launch
from mapreduce_jobs.steps.corrections import listing_mark
from mapreduce_jobs.steps.products import PRODUCTS
from mapreduce_jobs.steps.row_sectors import survey_stores
from tests.jobs.support import listings, raw_run

CULTIVARS = ("Alder", "Birch", "Cedar", "Damson", "Elder", "Fir")


def through(stages, table, plan):
    """The stages' tables, through the same shuffles as in a job."""
    flow = Flow(stages, plan)
    batches = [*flow.start(table), *flow.flush()]
    for step in range(len(flow.steps) + 1):
        by_key = defaultdict(list)
        for key, batch in batches:
            by_key[key].append(batch)
        batches = []
        for key, own in sorted(by_key.items()):
            batches += flow.reduce(step, key, own) if flow.reads(step, key) else [(key, batch) for batch in own]
        batches += flow.flush()
    made = defaultdict(list)
    for key, batch in batches:
        made[key.partition(":")[0]].append(batch)
    return {name: pa.concat_tables(parts) for name, parts in made.items()}


def planned(table, cuts=(), **more):
    stores = survey_stores(lambda _: [table])
    return JobPlan(
        len(cuts) + 1, [], usual_sectors=stores.sectors, shop_kinds=stores.kinds, text_boundaries=cuts, **more
    )


def read(*rows, **more):
    """The products in the rows' order, each with its `evidence` by column."""
    table = listings(*rows)
    made = through(["clean", "features", "lend"], table, planned(table, **more))
    products = {row["listing_id"]: row | {"evidence": {}} for row in made["products"].to_pylist()}
    for line in made["evidence"].to_pylist():
        products[line["listing_id"]]["evidence"][line["column"]] = line
    return [products[key] for key in table["listing_id"].to_pylist()]


def options(name, prices, **shared):
    return [{"name": name, "variant": title, "price": price} | shared for title, price in prices.items()]


def shelf(words, names=CULTIVARS, **shared):
    return [
        {"name": f"{name} {words}".strip(), "dispensary_id": "a", "category": "House Range"} | shared for name in names
    ]


def test_a_cultivar_is_flower_at_every_weight():
    rows = read(*options("Quince Harbor", {"1g": 8, "7g": 42, "10g": 55}))
    assert [(row["form"], row["price_per_g"]) for row in rows] == [("flower", 8), ("flower", 6), ("flower", 5.5)]
    assert rows[0]["evidence"]["form"]["rule"] == "form_from_options"
    assert set(rows[0]) == {*PRODUCTS.names, "evidence"} - {"product_id", "match_method", "match_score"}


def test_a_word_that_one_size_shows_to_be_a_cultivars_is_so_at_every_size():
    assert [row["form"] for row in read(*options("Quince Sugar", {"1g": 8, "3.5g": 25}))] == ["flower"] * 2


def test_an_option_that_names_its_own_form_keeps_it_and_does_not_lend_it():
    rows = read(*options("Quince Harbor", {"Pre-roll": 6, "1g": 8, "7g": 42}))
    assert [row["form"] for row in rows] == ["preroll", "flower", "flower"]


@pytest.mark.parametrize("apart", ["dispensary_id", "brand", "menu_item_id", "category"])
def test_namesakes_are_no_options(apart):
    small, large = options("Quince Harbor", {"1g": 8, "7g": 42})
    assert read(small | {apart: "x"}, large | {apart: "y"})[0]["form"] == "other"


def test_a_product_with_no_form_is_read_under_that_of_the_shops_like_listings():
    row = read(*shelf("", ["Quince Harbor"], size="1g", price=20), *shelf("Shatter", size="1g"))[0]
    assert (row["form"], row["net_g"], row["price_per_g"]) == ("concentrate", 1, 20)
    assert row["evidence"]["form"]["matched"].startswith("6 of the shop's 6 listings")


@pytest.mark.parametrize(
    "others",
    [
        shelf("Shatter", CULTIVARS[:4], size="1g"),
        shelf("Shatter", size="1g") + shelf("Cartridge", CULTIVARS[:1], size="1g"),
        shelf("Shatter", size="2g"),
        shelf("Shatter", size="1g", thc=80),
        shelf("Shatter", size="1g", category="Back Room"),
        shelf("Shatter", size="1g", dispensary_id="b"),
    ],
    ids=["few", "mixed", "size", "potency", "category", "store"],
)
def test_a_shop_lends_nothing_unless_enough_like_listings_agree(others):
    assert read(*shelf("", ["Quince Harbor"], size="1g"), *others)[0]["form"] == "other"


def test_a_tobacconist_lends_its_form_too():
    row = read(*shelf("", ["Quince Reserve"], variant="Box of 20"), *shelf("Cigars", variant="Box of 20"))[0]
    assert (row["sector"], row["form"], row["pack_count"]) == ("nicotine", "tobacco", 20)


def is_doubted(row):
    return "larger_costs_less" in row["flags"]


def test_where_a_larger_size_costs_less_neither_keeps_a_unit_price():
    rows = read(*options("Quince Flower", {"1g": 9, "3.5g": 60, "7g": 50, "28g": 140}, sale_price=8))
    assert [is_doubted(row) for row in rows] == [False, True, True, False]
    assert [row["price_per_g"] for row in rows] == [9, None, None, 5]
    assert rows[1]["net_g"] == 3.5 and rows[1]["sale_price_per_g"] is None
    assert ["price_per_g" in row["evidence"] for row in rows] == [True, False, False, True]


def test_bottles_are_compared_too():
    rows = read(*options("Quince E-Liquid 6mg Nicotine", {"30ml": 19, "60ml": 15}))
    assert [(is_doubted(row), row["price_per_ml"]) for row in rows] == [(True, None)] * 2


@pytest.mark.parametrize(
    "rows",
    [
        options("Quince Flower", {"3.5g": 30, "7g": 30}),
        options("Quince Flower", {"3.5g Indoor": 40, "7g Outdoor": 30}),
        options("Quince Flower", {"3.5g": 40}) + options("Quince Flower", {"7g": 35}, is_medical=True),
        options("Quince Flower", {"3.5g": 30}) + options("Quince Flower", {"7g": 50}, sale_price=25),
        options("Quince Flower", {"3.5g": 30, "7g": 0.01}),
        options("Quince Flower", {"3.5g": 20, "7g": 35}) + options("Quince Flower", {"3.5g": 40}),
        options("Quince E-Liquid 30ml Nicotine", {"3mg": 15, "12mg": 14}),
    ],
    ids=["equal", "grade", "market", "sale", "placeholder", "several sellers", "strength"],
)
def test_options_that_differ_in_something_else_are_not_faulted(rows):
    assert not any(map(is_doubted, read(*rows)))


def test_a_corrected_weight_gives_both_options_their_unit_price_back():
    corrections = {"0": {listing_mark("Quince Flower", None): {"net_g": 14.0}}}
    files = {"corrections": json.dumps(corrections).encode().hex()}
    rows = read(*options("Quince Flower", {"3.5g": 70, "7g": 42}), files=files)
    assert [(is_doubted(row), row["price_per_g"]) for row in rows] == [(False, 5), (False, 6)]


@pytest.mark.parametrize(
    ("others", "kind"),
    [
        (shelf("Flower 3.5g"), "dispensary"),
        (shelf("", platform="dutchie"), "dispensary"),
        (shelf("", thc=22), "dispensary"),
        (shelf("Flower 3.5g", platform="shopify"), "dispensary"),
        (shelf("Flower 3.5g", CULTIVARS[:2]) + shelf("Hemp Wraps"), "dispensary"),
        (shelf("Cartridge 85% THC") + shelf("Delta-8 Gummies", CULTIVARS[:3]), "dispensary"),
        (shelf("CBD Tincture"), "other"),
        (shelf("Flower 3.5g") + shelf("Delta-8 Gummies", CULTIVARS[:3]), "other"),
        (shelf("Flower 3.5g") + shelf("Nicotine Pouches"), "other"),
    ],
)
def test_a_store_is_judged_by_all_that_it_sells(others, kind):
    row, *_, elsewhere = read(*shelf("Gummies 250mg", ["Quince"]), *others, {"name": "Teapot", "dispensary_id": "b"})
    assert (row["shop_kind"], elsewhere["shop_kind"]) == (kind, None)


def test_order_buckets_and_separate_jobs_change_nothing():
    rows = [
        *options("Quince Harbor", {"1g": 8, "7g": 42, "10g": 40}),
        *options("Yew Harbor", {"1g": 8}, description="<p>Grown by the sea.</p>"),
        *options("Yew Harbor", {"7g": 42}, description="Grown by the sea."),
        *shelf("", ["Quince Harbor", "Yew Harbor"], size="1g"),
        *shelf("Shatter", size="1g"),
    ]
    table = listings(*rows)
    whole = through(["clean", "features", "lend"], table, planned(table))
    shuffled = table.take(random.Random(1).sample(range(len(table)), len(table)))
    plan = planned(table, cuts=["B", "D", "R"])
    assert through(["clean", "features", "lend"], shuffled, plan) == whole
    assert through(["features", "lend"], through(["clean"], shuffled, plan)["products"], plan) == whole


@pytest.mark.parametrize(
    ("name", "sector", "is_said"), [("Teapot", None, True), ("Teapot", "nicotine", False), ("Kief", None, False)]
)
def test_a_run_in_which_no_row_shows_its_sector_says_so(tmp_path, name, sector, is_said):
    run = raw_run(tmp_path, listings({"name": name}, {"name": "Saucer"}))
    process_run(run, "inline", Launch([], cores=1, sector=sector))
    assert any("--sector" in line for line in cautions(run.read_manifest())) == is_said


@pytest.mark.parametrize(("category", "form"), [("Deals", "other"), ("NEW ARRIVALS!", "other"), ("Top", "concentrate")])
def test_a_promotion_lends_no_form(category, form):
    shelf = {"dispensary_id": "a", "category": category, "variant": "1g"}
    sure = [shelf | {"name": f"{cultivar} Shatter"} for cultivar in CULTIVARS]
    assert read(*sure, shelf | {"name": "Tide Pool"})[-1]["form"] == form


def test_a_stated_pack_multiplies_the_pouches_in_a_can():
    (pouches,) = read({"name": "Fjord Citrus Nicotine Pouches 4mg", "attributes": '{"Count": "20", "Pack": "5"}'})
    assert pouches["pack_count"] == 100
